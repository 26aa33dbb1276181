import json

import pytest

from preflight.model.errors import PreflightError
from preflight.model.files import SourceFile
from preflight.model.findings import Finding, Severity
from preflight.triage.baseline import apply_baseline, write_baseline
from preflight.triage.fingerprints import fingerprint


def findings(text, severity=Severity.WARNING):
    file = SourceFile("välues.yaml", text.encode())
    return fingerprint(Finding(severity, file.at(line + 1), "m", rule="r") for line in range(file.line_count))


@pytest.fixture
def baseline(tmp_path):
    write_baseline(findings("old: 1\n"), tmp_path / "baseline.json")
    return tmp_path / "baseline.json"


def test_hides_what_it_holds_and_nothing_else(baseline):
    kept, hidden = apply_baseline(findings("new: 1\nold: 1\nold: 1\n"), baseline)
    assert ([finding.line for finding in kept], hidden) == ([1, 3], 1)


@pytest.mark.parametrize(("severity", "hidden"), [(Severity.ERROR, 0), (Severity.NOTE, 1)])
def test_a_finding_that_got_worse_is_not_hidden(baseline, severity, hidden):
    assert apply_baseline(findings("old: 1\n", severity), baseline)[1] == hidden


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_reads_a_baseline_saved_on_windows(baseline, encoding):
    baseline.write_text(baseline.read_text(), encoding=encoding, newline="\r\n")
    assert apply_baseline(findings("old: 1\n"), baseline) == ([], 1)


def test_is_replaced_with_no_file_left_behind(baseline):
    write_baseline([], baseline)
    assert json.loads(baseline.read_text()) == {"version": 1, "findings": []}
    assert list(baseline.parent.iterdir()) == [baseline]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"version": 2}', "format version 2"),
        ("{\n<<<<<<< HEAD\n", "baseline.json:2: not a baseline"),
        ('{"version": 1, "findings": [{"severity": "error"}]}', "'fingerprint' is missing"),
        ("[]", "not a baseline"),
        ('{"version": 1, "findings": [{"fingerprint": [], "severity": "error"}]}', "not a baseline"),
    ],
)
def test_another_file_is_neither_read_nor_replaced(baseline, text, cause):
    baseline.write_text(text)
    with pytest.raises(PreflightError, match=cause):
        apply_baseline([], baseline)
    with pytest.raises(PreflightError, match="so it is not replaced"):
        write_baseline([], baseline)
    assert baseline.read_text() == text


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(PreflightError, match="cannot write the baseline: No such file"):
        write_baseline([], tmp_path / "missing" / "baseline.json")
