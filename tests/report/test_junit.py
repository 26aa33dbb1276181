import pytest
from junitparser import JUnitXml

from preflight.model.findings import Severity
from preflight.model.results import ApplicationResult, FileResult, Status, Verdict
from preflight.report import junit
from tests.action.commands import commands
from tests.report.review_samples import MARKUP, finding, key, result, saying


def suite(checked):
    [only] = JUnitXml.fromstring(junit.render(checked).encode())
    return only


def outcomes(checked):
    return [(case.name, *(type(each).__name__ for each in case.result)) for case in suite(checked)]


def test_findings_fail_notes_pass_and_the_unchecked_is_skipped():
    checked = result(
        finding(),
        finding(severity=Severity.NOTE, app=None),
        files=tuple(FileResult(path, Verdict(True), Verdict(True)) for path in ("addons/values.yaml", "fine.yaml")),
        applications=tuple(
            ApplicationResult(name, None, "app.yaml", status, key=key(name))
            for name, status in {"root": Status.FAILS, "web": Status.OK, "plugin": Status.UNCHECKED}.items()
        ),
    )
    assert outcomes(checked) == [
        ("addons/values.yaml:4 (root)", "Failure"),
        ("addons/values.yaml:4",),
        ("Application plugin", "Skipped"),
        ("fine.yaml",),
        ("web",),
    ]
    totals = suite(checked)
    assert (totals.tests, totals.failures, totals.errors, totals.skipped) == (5, 1, 0, 1)
    assert "Fix: quote the key" in next(iter(totals)).result[0].text


@pytest.mark.parametrize("text", MARKUP)
def test_text_stays_text(text):
    assert [each[1:] for each in outcomes(saying(text))] == [each[1:] for each in outcomes(saying("plain"))]
    assert not commands(junit.render(saying(text)))
