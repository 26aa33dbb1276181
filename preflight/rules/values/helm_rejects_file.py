"""A values file that Helm cannot read."""

from __future__ import annotations

import re
from collections.abc import Iterator

from preflight.analysis.values_file import ValuesFile
from preflight.documents.errors import DecodeError
from preflight.model.findings import Finding, Severity
from preflight.rules.values.invisible_in_key import INVISIBLE

_TEMPLATE = re.compile(r"\{\{|\{%")
_FIXES = {
    "cannot start any token": "indent with spaces, not tabs, and quote a value that starts with @, ` or %",
    "tab character": "indent with spaces, not tabs",
    "mapping values are not allowed": "check this line's indentation, and quote a value that holds `: `",
    "did not find expected key": "line this key up with its siblings, and close any quote that is open above it",
    "did not find expected '-'": "line this item up with the others of its list",
    "could not find expected ':'": "write `key: value` with a space after the colon, or start the line with #",
    "unexpected end of stream": "close the quote",
    "did not find expected ','": "close the bracket, and quote items that hold commas, brackets or ?",
    "unknown escape character": "use single quotes, in which a backslash is only a backslash",
    "invalid map key": "quote the value: YAML reads {{ as a map inside a map",
    "unknown anchor": "define the anchor above its first use, or quote a value that starts with *",
    "UTF-": "save the file as UTF-8",
    "control characters": "remove the control character, and save the file as UTF-8",
    "cannot unmarshal": "a values file must be a map of keys to values",
    "unsupported value": "quote it: JSON has no infinity and no NaN",
}


def check(values: ValuesFile) -> Iterator[Finding]:
    error, use = values.reading.error, values.use
    if error is None or values.is_manifest or use.is_inline:
        return
    is_template = _TEMPLATE.search(error.location.text) and not (use.is_named or use.is_chart_default)
    finding = Finding(
        Severity.ERROR,
        error.location,
        f"{values.helm} cannot read this values file",
        tool_error=str(error),
        tool=values.helm,
        fix=_fix(error),
        subject=re.sub(r"line \d+: ", "", str(error)),
    )
    for rendered in use.given_to_helm:
        yield finding._replace(app=rendered.key)
    if is_template and not use.given_to_helm:
        yield finding._replace(severity=Severity.NOTE, notes=("it seems to be a template for another tool",))
    elif not use.given_to_helm:
        yield finding


def _fix(error: DecodeError) -> str | None:
    file, line = error.location.file, error.location.line
    if error.location.text.startswith("```"):
        return "remove the Markdown fence"
    if error.location.text.startswith(("<<<<<<<", "=======", ">>>>>>>")):
        return "resolve the merge conflict"
    for near in (line, max(1, line - 1)):
        if character := INVISIBLE.search(file.line_text(near)):
            return f"line {near} has the invisible character U+{ord(character[0]):04X}, which is no space to YAML"
    return next((fix for words, fix in _FIXES.items() if words in str(error)), None)
