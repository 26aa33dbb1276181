"""A file of accepted findings."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable
from pathlib import Path

from preflight.files.tree import read_file
from preflight.model.errors import PreflightError
from preflight.model.findings import Finding, Severity
from preflight.system.writing import write_atomically

FORMAT_VERSION = 1


def apply_baseline(findings: Iterable[Finding], path: Path) -> tuple[list[Finding], int]:
    """The findings that the baseline lacks or holds at a lower severity, and how many others there were."""
    accepted = _read(path)
    found = list(findings)

    def is_accepted(finding: Finding) -> bool:
        names = (finding.fingerprint, finding.other_fingerprint, finding.ownerless_fingerprint)
        levels = (accepted.get(name) for name in names if name)
        return any(level and level.rank <= finding.severity.rank for level in levels)

    kept = [finding for finding in found if not is_accepted(finding)]
    return kept, len(found) - len(kept)


def write_baseline(findings: Iterable[Finding], path: Path) -> None:
    """Replace the baseline in one step. Entries hold no line numbers, so the file changes only when findings do."""
    if os.path.lexists(path):
        _refuse_to_replace_another_file(path)
    findings = {one.fingerprint: one for finding in findings for one in finding.members}.values()
    entries = [
        {"path": finding.path, "rule": finding.rule, "severity": finding.severity, "fingerprint": finding.fingerprint}
        for finding in sorted(findings, key=lambda finding: (finding.path, finding.rule, finding.fingerprint))
    ]
    document = json.dumps({"version": FORMAT_VERSION, "findings": entries}, indent=2) + "\n"
    try:
        write_atomically(path, document.encode())
    except OSError as error:
        raise PreflightError(f"{path}: cannot write the baseline: {error.strerror}") from error


def _refuse_to_replace_another_file(path: Path) -> None:
    try:
        if read_file(path, str(path)).text.strip():
            _read(path)
    except PreflightError as error:
        raise PreflightError(f"{error}, so it is not replaced") from error


def _read(path: Path) -> dict[str, Severity]:
    text = read_file(path, str(path)).text
    try:
        stored = json.loads(text)
        if stored["version"] != FORMAT_VERSION:
            raise PreflightError(
                f"{path}: the baseline has format version {stored['version']!r:.20}, "
                f"and this preflight reads version {FORMAT_VERSION}"
            )
        return {entry["fingerprint"]: Severity(entry["severity"]) for entry in stored["findings"]}
    except json.JSONDecodeError as error:
        raise PreflightError(f"{path}:{error.lineno}: not a baseline: {error.msg}") from error
    except (KeyError, TypeError, ValueError, RecursionError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else str(error)
        raise PreflightError(f"{path}: not a baseline: {cause:.100}") from error
