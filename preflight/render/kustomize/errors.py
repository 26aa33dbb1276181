"""The one reader of Kustomize's errors: their cause, what they name, and roughly where that is written."""

from __future__ import annotations

import posixpath
import re
from pathlib import Path

from preflight.argocd.failures import Cause, Failed
from preflight.argocd.repo_server.manifests import decode_file
from preflight.documents.errors import LEFT_OUT
from preflight.documents.nodes import Node
from preflight.model.files import Location
from preflight.render.kustomize.bundle import Bundle
from preflight.render.tool_errors import error_text

_POINTER = r"""\\?["']?(/[^\s"'\\]*?)\\?["']?[: ]"""
# The first that fits counts. Its groups are the failure's `names`.
_CAUSES = {
    "must specify --enable-helm": Cause.HELM_NOT_ENABLED,
    r'invalid Kustomization: json: unknown field \\?"([^"\\]+)': Cause.KUSTOMIZATION_FIELD,
    r"Kustomization: json: cannot unmarshal (\w+).* field \w*\.(\S+) of type ([\w.\[\]]+)": Cause.KUSTOMIZATION_TYPE,
    "invalid Kustomization": Cause.KUSTOMIZATION_SYNTAX,
    r"file under (\S+):(?:\s|\\n)+(kind|apiVersion) (?:for \w+ )?should be ([\w./]+)": Cause.KUSTOMIZATION_HEAD,
    r"Found multiple kustomization files under: ([^\s'\\]+)": Cause.KUSTOMIZATION_TWICE,
    r"kustomization\.yaml is empty": Cause.KUSTOMIZATION_EMPTY,
    r'mapping key \\?"?(.*?)\\?"? already defined': Cause.RESOURCE_KEY_TWICE,
    "unable to parse SM or JSON patch|illegally qualifies": Cause.PATCH_UNREADABLE,
    "MalformedYAMLError|yaml: invalid map key": Cause.RESOURCE_SYNTAX,
    r"missing (?:metadata\.name|kind|Resource metadata).*must build at directory: '([^']+)'": Cause.RESOURCE_INCOMPLETE,
    r"security; file '([^']+)' is not in or below (?!.*recursed)": Cause.LOAD_RESTRICTED,
    r"already registered id: (\w+)\.\S*?/([^\s']+)\.[^.\s']+": Cause.RESOURCE_TWICE,
    r"no matches for Id (\w+)\.\S*?/([^\s;]+)\.[^.\s;]+": Cause.PATCH_WITHOUT_OBJECT,
    rf"(?:missing (?:from )?(?:path|key):|for path:|testing value) {_POINTER}": Cause.PATCH_OPERATION,
    "must specify a target": Cause.PATCH_NEEDS_TARGET,
    "Multiple Strategic-Merge Patches": Cause.PATCHES_WITH_TARGET,
    r'Kind:\\?"(\w+).* does not exist; cannot merge': Cause.MERGE_WITHOUT_OBJECT,
    "behavior must be merge or replace": Cause.MERGE_NEEDED,
    "invalid literal source": Cause.LITERAL_SYNTAX,
    "illegally repeats the key": Cause.LITERAL_TWICE,
    r"resource with name (\S+) does not match a config": Cause.REPLICAS_WITHOUT_OBJECT,
    "nothing selected by|multiple matches for selector": Cause.REPLACEMENT_WITHOUT_OBJECT,
    "fieldPath `([^`]*)` is missing": Cause.REPLACEMENT_SOURCE_FIELD,
    r'unable to find (?:or create )?field \\?"([^"]*?)\\?"': Cause.REPLACEMENT_TARGET_FIELD,
    "expected kind != 'Component'": Cause.BASE_IS_COMPONENT,
    "expected kind 'Component'": Cause.BASE_IS_NO_COMPONENT,
    "cycle detected": Cause.BASE_CYCLE,
    "unable to find one of 'kustomization.* in directory '([^']+)'": Cause.KUSTOMIZATION_MISSING,
    "Missing kustomization file": Cause.KUSTOMIZATION_MISSING,
    "namespace transformation produces ID conflict": Cause.NAMESPACE_CONFLICT,
    r"lstat ([^\s:]+): no such file or directory['\"]*\s*$": Cause.RESOURCE_MISSING,
    "no such file or directory": Cause.RESOURCE_MISSING,
}


def cleaned(stderr: bytes, scratch: Path) -> bytes:
    """Without what differs from run to run, and without whole objects, which may be Secrets."""
    for top in (scratch.resolve(), scratch):
        stderr = stderr.replace(bytes(top) + b"/repository/", b"").replace(bytes(top) + b"/repository", b".")
        stderr = stderr.replace(bytes(top) + b"/", b"")
    stderr = re.sub(rb"(?s): unable to run: '.*", b"", stderr)
    return re.sub(rb"(?<=ID conflict: ).*|(?<=from generator &\{)0x[^}]*", LEFT_OUT.encode(), stderr)


def kustomize_failure(stderr: bytes, bundle: Bundle, top: Location) -> Failed:
    error = stderr.decode(errors="replace")
    matches = ((cause, re.search(words, error)) for words, cause in _CAUSES.items())
    cause, names = next(((cause, match.groups()) for cause, match in matches if match), (Cause.KUSTOMIZE_FAILS, ()))
    failed = Failed(cause, error_text(stderr), _place_of(error, bundle) or top)
    failed.failure = failed.failure._replace(names=tuple(names))
    return failed


def _place_of(error: str, bundle: Bundle) -> Node | Location | None:
    """The line in a file that does not parse, or else the entry that the error names last."""
    if broken := re.search(r"yaml: line (\d+): .* in File: ([^\s']+)", error):
        files = (file for path, file in bundle.read.items() if path.endswith(f"/{posixpath.normpath(broken[2])}"))
        if file := next(files, None):
            return file.at(min(int(broken[1]), file.line_count))
    if "yaml: invalid map key" in error:
        release = bundle.job.environment.release
        causes = (decode_file(file, "any.yaml", release).cause for file in bundle.read.values())
        if cause := next((cause for cause in causes if cause and "invalid map key" in str(cause)), None):
            return cause.location
    if unknown := re.search(r'unknown field "([^"]+)"', error):
        nodes = (node for _, kustomization in bundle.kustomizations for _, node in kustomization.walk())
        if key := next(filter(None, (node.key_at(unknown[1]) for node in nodes)), None):
            return key
    places = {reference: error.rfind(reference.target) for reference in bundle.named_at if len(reference.target) > 2}
    named = [reference for reference, position in places.items() if position >= 0]
    return max(named, key=lambda one: (places[one] + len(one.target), len(one.target))).node if named else None
