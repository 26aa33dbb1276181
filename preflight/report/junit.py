"""JUnit XML, for CI systems that show test results."""

from __future__ import annotations

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from preflight.model.findings import Finding, Severity
from preflight.model.results import CheckResult, Status
from preflight.report import review
from preflight.report.terminal import inert


def render(result: CheckResult) -> str:
    """Errors and warnings are failures, notes pass, and what is unchecked is skipped."""
    cases = list(_cases(result))
    totals = {"tests": str(len(cases))} | {
        total: str(sum(case.find(outcome) is not None for case in cases))
        for total, outcome in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped"))
    }
    root = Element("testsuites", totals, name="preflight")
    SubElement(root, "testsuite", totals, name=f"preflight (Argo CD {result.argocd})").extend(cases)
    indent(root)
    document: bytes = tostring(root, encoding="us-ascii", xml_declaration=True)
    return document.decode() + "\n"


def _cases(result: CheckResult) -> Iterator[Element]:
    yield from (_case("preflight", error, "error", error) for error in result.errors)
    yield from map(_finding, review.worst_first(result))
    yield from (_case("unchecked", name, "skipped", reason) for name, reason in review.unchecked(result))
    failed = [finding for finding in result.findings if finding.severity is not Severity.NOTE]
    paths, keys = {finding.path for finding in failed}, {key for finding in failed for key in finding.apps}
    for file in result.files:
        if file.path not in paths and None not in (file.helm.ok, file.argocd.ok):
            yield _case("file", file.path)
    for application in result.applications:
        if application.status is Status.OK and not application.is_unchecked and application.key not in keys:
            yield _case("application", application.title)


def _finding(finding: Finding) -> Element:
    # CI systems follow a test by its name, which therefore names only the first of several Applications.
    reached = review.reach(finding)
    name = review.place(finding.location) + (f" ({reached[1][0]})" if reached else "")
    case = _case(finding.rule, name)
    case.attrib |= {"file": _xml(review.repository_path(finding.location.file)), "line": str(finding.line)}
    if finding.severity is Severity.NOTE:
        outcome = SubElement(case, "system-out")
    else:
        outcome = SubElement(case, "failure", message=_xml(finding.message), type=finding.severity.value)
    outcome.text = "\n".join(map(_xml, (finding.message, *review.explanation(finding))))
    return case


def _case(group: str, name: str, outcome: str = "", message: str = "") -> Element:
    case = Element("testcase", classname=group, name=_xml(name))
    if outcome:
        SubElement(case, outcome, message=_xml(message))
    return case


def _xml(text: str) -> str:
    """XML has no way to write these two characters."""
    return re.sub("[\ufffe\uffff]", "\ufffd", inert(text))
