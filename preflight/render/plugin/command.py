"""Runs the command that the user gave for a plugin, as the cmp-server would.

It may read any file of the tree, the network or the clock. So it depends on the whole tree, and nothing is kept.
"""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Mapping
from pathlib import Path

from preflight.argocd.failures import Cause, Failed
from preflight.documents import nodes
from preflight.documents.errors import LEFT_OUT
from preflight.files.tree import Kind, Tree
from preflight.model.errors import GapReason, Unchecked
from preflight.render.job import Job, Plan
from preflight.render.kustomize.origins import KustomizeOutput
from preflight.render.tool_errors import error_text
from preflight.system.processes import Finished

_CANNOT_START = (126, 127)
_NO_PROGRAM = re.compile(r"(?m)^.*(?:sh: .*: (?:command )?not found|executable file not found in \$PATH).*$")
_HELM_IN_HELMFILE = re.compile(rb"(?s)\nSTDERR:\n(.+?)\nCOMBINED OUTPUT:")
# The plugin's container may have the network and the logins that this machine lacks.
_NOT_THE_REPOSITORYS_FAULT = {
    GapReason.UNREACHABLE: re.compile(r"dial tcp|no such host|TLS handshake|x509: |Could not resolve host"),
    GapReason.CREDENTIALS: re.compile(r"401 Unauthorized|403 Forbidden|could not read Username|Error getting data key"),
}


def plan_command(job: Job, command: str, variables: Mapping[str, str]) -> Plan:
    job.depends_on(job.tree, "")
    job.require_known(variables)
    return Plan(None, lambda: _objects(job, command, variables))


def _objects(job: Job, command: str, variables: Mapping[str, str]) -> list[nodes.Mapping]:
    tree, spec = job.tree, job.source.spec
    at = spec.get("plugin", "name") or spec.key_at("plugin") or spec
    with job.tools.scratch() as scratch:
        copy = scratch / "repository"
        _copy(tree, copy, job.edits)
        own = {name: os.environ[name] for name in ("PATH", "HOME") if name in os.environ}
        own |= {"TMPDIR": str(scratch), "KUBECONFIG": str(scratch / "no-kubeconfig")}
        done = job.tools.run_command(command, copy / job.source.folder, own | dict(variables))
    _require_success(done._replace(stderr=_cleaned(done.stderr, scratch, copy)), at)
    paths = (path for path in tree.walk(job.source.folder) if path.endswith((".yaml", ".yml", ".json")))
    inputs = list(filter(None, map(tree.read_if_possible, paths)))
    return job.decode(KustomizeOutput(done.stdout, at.location(), inputs).file)


def _cleaned(stderr: bytes, scratch: Path, copy: Path) -> bytes:
    """The same on every run. Of helmfile's account of a run of Helm, only what Helm said."""
    said = stderr.replace(bytes(copy) + b"/", b"").replace(bytes(copy), b".")
    said = re.sub(re.escape(bytes(scratch)) + rb"[\w./-]*", b"<tmp>", said)
    inner = _HELM_IN_HELMFILE.search(said)
    return re.sub(rb"(?m)^  ", b"", inner[1]) if inner else said


def _require_success(done: Finished, at: nodes.Node) -> None:
    said = done.stderr.decode(errors="replace")
    # A pipe hides the exit code of all but its last program.
    if not done.code and (done.stdout.strip() or not _NO_PROGRAM.search(said)):
        return
    if (missing := _NO_PROGRAM.search(said)) or done.code in _CANNOT_START:
        why = error_text((missing[0] if missing else said).encode())
        raise Unchecked(f"the command of --plugin cannot be started: {why}", GapReason.PLUGIN)
    for reason, signs in _NOT_THE_REPOSITORYS_FAULT.items():
        if sign := signs.search(said):
            raise Unchecked(f"the command of --plugin lacks a server or a login here ({sign[0].strip(': ')})", reason)
    # The command is left out, since it may hold a password.
    error = f"error generating manifests: `{LEFT_OUT}` failed exit status {done.code}: {error_text(done.stderr)}"
    raise Failed(Cause.PLUGIN_FAILS, error.removesuffix(": "), at)


def _copy(tree: Tree, folder: Path, edits: Mapping[str, bytes]) -> None:
    """Without `.git` and what git ignores. A link that leaves the tree has failed the source by now."""
    try:
        for parent in {"", *(path.rpartition("/")[0] for path in tree.files)}:
            (folder / parent).mkdir(parents=True, exist_ok=True)
        for path in tree.files:
            original, target = Path(tree.on_disk(path)), folder / path
            if edits and (data := edits.get(tree.shown(path))) is not None:
                target.write_bytes(data)
            elif tree.kind(path) is Kind.LINK:
                target.symlink_to(tree.link_target(path))
            elif original.is_file():
                shutil.copy(original, target)
    except OSError as error:
        raise Unchecked(f"cannot copy the files for a plugin: {error.strerror}", GapReason.MACHINE) from error
