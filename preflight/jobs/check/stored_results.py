"""A check's result as JSON, with the files that its findings quote and edit."""

from __future__ import annotations

import base64
from enum import Enum
from pathlib import Path
from typing import Any

from preflight.model.files import Edit, Location, SourceFile
from preflight.model.findings import Finding, Severity
from preflight.model.results import ApplicationResult, CheckResult, FileResult, Status, Verdict

_TYPES: dict[str, Any] = {
    kind.__name__: kind
    for kind in (ApplicationResult, CheckResult, Edit, FileResult, Finding, Location, Severity, Status, Verdict)
}


class NotStorable(Exception):
    pass


def store_result(result: CheckResult) -> dict[str, Any]:
    files: dict[SourceFile, int] = {}

    def stored(value: object) -> Any:
        name = type(value).__name__
        if isinstance(value, SourceFile) and value.origin is None:
            return ["SourceFile", files.setdefault(value, len(files))]
        if isinstance(value, tuple) and (name in _TYPES or name == "tuple"):
            return [name, *map(stored, value)]
        if isinstance(value, Enum) and name in _TYPES:
            return [name, value.value]
        if value is None or type(value) in (str, int, bool):
            return value
        raise NotStorable(name)

    value = stored(result)
    listed = [(file.path, base64.b64encode(file.data).decode(), file.local and str(file.local)) for file in files]
    return {"value": value, "files": listed}


def load_result(record: dict[str, Any]) -> CheckResult:
    files = [
        SourceFile(path, base64.b64decode(data), local=local and Path(local)) for path, data, local in record["files"]
    ]

    def loaded(value: Any) -> Any:
        if not isinstance(value, list):
            return value
        name, *parts = value
        if name == "SourceFile":
            return files[parts[0]]
        return tuple(map(loaded, parts)) if name == "tuple" else _TYPES[name](*map(loaded, parts))

    result: CheckResult = loaded(record["value"])
    return result
