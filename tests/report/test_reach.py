"""Every format names the environment, and all the Applications that one cause reaches."""

import json

import pytest
from junitparser import JUnitXml

from preflight.model.results import ApplicationResult, CheckResult, Status
from preflight.report.formats import render
from tests.report.review_samples import finding, key

KEYS = [key("web", "production"), key("web", "staging")]
FINE = key("web", "test")


def reaching(keys):
    members = tuple(finding(app=one) for one in keys)
    return members[0]._replace(merged=members)


@pytest.mark.parametrize("name", ["text", "markdown", "github", "sarif", "junit"])
def test_a_finding_lists_its_applications(name):
    report = render(CheckResult("3.4.3", (reaching(KEYS),)), name)
    assert all(words in report for words in ("2 Applications", "web (production)", "web (staging)"))


@pytest.mark.parametrize("name", ["markdown", "github"])
def test_so_does_one_that_is_fixed(name):
    assert "web (staging)" in render(CheckResult("3.4.3", fixed=(reaching(KEYS),)), name)


def test_a_long_list_is_cut_for_people_and_whole_for_programs():
    result = CheckResult("3.4.3", (reaching([key(f"app-{number}") for number in range(30)]),))
    assert "`app-19` and 10 more" in render(result, "markdown")
    [only] = json.loads(render(result, "sarif"))["runs"][0]["results"]
    assert len(only["properties"]["applications"]) == 30


def test_junit_passes_only_the_namesake_that_the_cause_does_not_reach():
    listed = tuple(ApplicationResult(one.name, None, "app.yaml", Status.OK, key=one) for one in (*KEYS, FINE))
    [suite] = JUnitXml.fromstring(
        render(CheckResult("3.4.3", (reaching(KEYS),), applications=listed), "junit").encode()
    )
    assert [(case.name, case.is_passed) for case in suite] == [
        ("addons/values.yaml:4 (web (production))", False),
        ("web (test)", True),
    ]
