"""An ApplicationSet that the API server refuses, or from which the controller generates nothing."""

from __future__ import annotations

import re
from collections.abc import Iterator

from preflight.analysis.applicationset_wording import HELM_OBJECTS
from preflight.argocd.applicationsets.functions import functions
from preflight.argocd.releases import find_release
from preflight.documents.nodes import dotted
from preflight.documents.parse import CONVERTING
from preflight.model.files import Location
from preflight.model.findings import Finding, Severity
from preflight.snapshot.expansions import Expansion

_ESCAPE = "if these braces are meant for Helm or another tool, escape them: {{ `{{ ... }}` }}"
_REFERENCE = re.compile(r"(?<![\w)])(\$\w*|)((?:\.\w+)+)")
# `dig` fails on a map of strings.
_STRING_MAPS = (["values"], ["metadata", "labels"], ["metadata", "annotations"])
_FIXES = {
    r'function "(include|tpl|required|lookup)" not defined': rf"`\1` is Helm's; {_ESCAPE}",
    r'function "(env|expandenv|getHostByName)" not defined': r"there is no `\1`; a parameter is {{ .\1 }}",
    r'function "(\w+)" not defined': rf"with goTemplate, a parameter is written {{{{ .\1 }}}}; {_ESCAPE}",
    r"undefined variable": _ESCAPE,
    r"bad character U\+002D": 'reach a key that holds a dash with `index`: {{ index .values "my-key" }}',
    r"bad character U\+005B": "with goTemplate, path[0] is written {{ index .path.segments 0 }}",
    r"unexpected (EOF|\{\{(end|else)\}\})": "each string is a template of its own: blocks belong in `templatePatch`",
    r'no entry for key "(Values|Release|Chart|Capabilities)"': _ESCAPE,
    r'no entry for key "(.*)"': r"supply `\1` in every set of parameters",
    r"map\[string\]string": 'read labels, annotations and `values` with {{ index MAP "key" }}',
    r"error parsing value as string": "put the value in quotes, or set `goTemplate: true` for lists and maps",
    r"found duplicate key (\S+\.)?path": "set `pathParamPrefix` on one of the two git generators",
    r"found duplicate key (\S+)": r"rename `\1` in one of the two generators",
    r"more than two generators": "nest a matrix in the matrix",
    r"generated no parameters": "name one generator here; matrix and merge can be nested only once",
    r'Duplicate key was .*"\w+\.[^"]*":null': "with goTemplate, a merge key must be a top-level parameter",
    r"Duplicate key was": "choose mergeKeys that tell each generator's entries apart",
    r"struct RawExtension": "the patch cannot merge into this key of `valuesObject`: keep it in only one of the two",
    r"SetMapIndex": "an element's or a file's map cannot be merged into a generator's `values` or labels: rename it",
    r"unrecognized option": "write missingkey=error, missingkey=zero or missingkey=default",
    r"selector operator": "write In, NotIn, Exists or DoesNotExist",
    r"ApplicationSet is empty": "give the git generator `directories` or `files`",
}


def check(expansion: Expansion) -> Iterator[Finding]:
    name = expansion.name
    refusals = [problem for problem in expansion.problems if problem.refused and expansion.failure]
    for problem in refusals:
        yield Finding(
            Severity.ERROR,
            problem.location,
            f'The API server refuses ApplicationSet "{name}"',
            tool_error=problem.error,
            tool="Kubernetes",
            fix=problem.suggestion,
            subject=f"{name} {dotted(problem.path)}",
        )
    if (failure := expansion.failure) and not refusals:
        yield Finding(
            Severity.ERROR,
            failure.location,
            f'ApplicationSet "{name}" fails, so none of its Applications is created or updated',
            related=(failure.node.location("with these parameters"),) if failure.node else (),
            tool_error=failure.error,
            tool=f"Argo CD {expansion.environment.release}",
            fix=_fix(failure.error, failure.location),
            subject=name,
        )


def _fix(error: str, at: Location) -> str | None:
    if error.startswith(CONVERTING) and "{{" in at.text:
        return "put the value in quotes, since YAML reads {{ as a map; blocks such as `if` belong in `templatePatch`"
    undefined = re.search(r'function "(\w+)" not defined', error)
    if undefined and undefined[1] in functions(find_release()):
        return f"`{undefined[1]}` needs a later Argo CD"
    missing = re.search(r'no entry for key "(\w+)"', error)
    if missing and missing[1] not in HELM_OBJECTS and (fix := _as_optional(missing[1], at)):
        return fix
    return next((match.expand(fix) for pattern, fix in _FIXES.items() if (match := re.search(pattern, error))), None)


def _as_optional(missing: str, at: Location) -> str | None:
    """Only a field that the template can do without is read as empty: an empty folder or name is another fault."""
    references = _REFERENCE.finditer(at.text, max(at.column - 1, 0))
    if not (found := next((one for one in references if missing in one[2].split(".")), None)):
        return None
    reference, receiver, path = found[0], found[1], found[2].split(".")[1:]
    before, after = at.text[: found.start()], at.text[found.end() :]
    outside, _, opening = before.rpartition("{{")
    quote = "`" if outside.count('"') % 2 else '"'
    keys = " ".join(f"{quote}{key}{quote}" for key in path)
    is_handled = re.search(r"\b(?:default|if|with|coalesce|empty|or)\b", f"{opening} {after.partition('}}')[0]}")
    if path[:-1] in _STRING_MAPS and path[-1] == missing:
        call = f"index {reference.rpartition('.')[0]} {quote}{missing}{quote}"
        call += "" if is_handled else f" | default {quote}DEFAULT{quote}"
    else:
        call = f"dig {keys} {quote}{'' if is_handled else 'DEFAULT'}{quote} {receiver or '.'}"
    call = f"({call})" if opening.strip("- ") else call
    return f"supply `{'.'.join(path)}` in every set of parameters, or write  {call}  in place of  {reference}"
