"""Text that Helm passes over without an error, though no `---` precedes it."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.analysis.values_file import ValuesFile
from preflight.model.findings import Finding, Severity
from preflight.rules.values.later_documents_ignored import SEPARATOR, first_content


def check(values: ValuesFile) -> Iterator[Finding]:
    file = values.file
    for start, end in () if values.is_manifest else values.reading.unread:
        content = first_content(file.text, start, end)
        if content is not None and not SEPARATOR.match(file.text, start, end):
            yield Finding(
                Severity.WARNING,
                file.at(file.line_of(content), "ignored from here on"),
                f"{values.helm} silently drops this text",
                fix=_fix(values, start),
                subject="dropped text",
            )


def _fix(values: ValuesFile, start: int) -> str:
    file, documents = values.file, [document for document in values.reading.documents if document.start < start]
    if file.text.endswith("...", 0, start) or file.text.startswith("...", start):
        return "remove the `...` above it, which ends the document"
    if documents and documents[-1].flow:
        return "move it inside the braces above it, which hold the whole document"
    if documents and (first := documents[-1].location()).column > 1:
        return f"remove the indentation of line {first.line}: the document ends at a line that is indented less"
    return "end the file with a newline"
