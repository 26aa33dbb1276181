"""YAML that is written inside a string of another YAML file."""

from __future__ import annotations

from preflight.documents.nodes import Scalar
from preflight.model.files import Location, SourceFile


def embedded_file(scalar: Scalar) -> SourceFile:
    """The string as a file whose locations lead to the outer file: line by line for `|`, else to the string."""

    def origin(line: int) -> Location:
        if scalar.style != "|":
            return scalar.location()
        return scalar.file.at(min(scalar.line + line, scalar.file.line_of(scalar.end - 1)))

    return SourceFile(scalar.file.path, scalar.text.encode(errors="surrogateescape"), origin=origin)
