"""Each repository in corpus/cases/ gets the finding that its label asks for."""

import pytest

from preflight.model.findings import Severity
from preflight.rules.registry import all_rules
from tests.harness.cases import all_cases
from tests.rules.checking import case_parameters, places, run


def cases(*kinds):
    return pytest.mark.parametrize(
        "case", case_parameters(case for case in all_cases() if case.expected["kind"] in kinds)
    )


@pytest.fixture(scope="module")
def findings(tmp_path_factory):
    reports = {}

    def of(case):
        if case.name not in reports:
            folder = case.copy_to(tmp_path_factory.mktemp("case"))
            reports[case.name] = run(folder, release=case.expected["release"])["findings"]
        return reports[case.name]

    return of


@cases("fails", "silent")
def test_the_culprit_is_reported(case, findings):
    expected = case.expected
    on_culprit = [found for found in findings(case) if f"{found['path']}:{found['line']}" in expected["culprit"]]
    fitting = [found for found in on_culprit if Severity(found["severity"]).rank <= Severity(expected["at_least"]).rank]
    assert fitting, [(found["rule"], found["severity"], places(found)) for found in findings(case)]
    if "rule" in expected:
        assert expected["rule"] in [found["rule"] for found in fitting]


@cases("fails")
def test_a_failure_is_one_error_with_a_fix(case, findings):
    # Where it takes a server's answer to be sure, the failure is a warning.
    worst = "error" if any(found["severity"] == "error" for found in findings(case)) else case.expected["at_least"]
    [error] = [found for found in findings(case) if found["severity"] == worst]
    assert error["fix"]


@cases("fine")
def test_a_harmless_case_gets_no_error_and_no_warning_about_argocd(case, findings):
    raised = [found for found in findings(case) if found["severity"] != "note"]
    assert [found for found in raised if found["severity"] == "error" or "Argo CD" in found["message"]] == []
    # Plain Helm does the same to these values.
    of_helm = {"value-reprinted", *(rule.id for rule in all_rules().values() if rule.group == "values")}
    assert [found for found in raised if found["rule"] not in of_helm] == []


@pytest.mark.real
def test_every_rule_on_applications_has_a_case(findings):
    reported = {found["rule"] for case in all_cases() for found in findings(case)}
    assert {rule.id for rule in all_rules().values() if rule.subject == "application"} - reported == set()
