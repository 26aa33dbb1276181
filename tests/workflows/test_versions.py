import pytest

from preflight.workflows.versions import resolve_chart
from tests.workflows.cases import CORPUS, check_folder, check_text, workflow


@pytest.mark.parametrize(
    ("version", "severities"),
    [
        ("3.2.11", []),
        ("v3.3.0", ["error"]),
        ("3.4", ["error"]),
        ("3.5.4", ["error"]),
        ("3.5", ["warning"]),
        ("3.5.5", []),
    ],
)
def test_the_flag_settles_an_unknown_version(version, severities):
    findings = check_folder(CORPUS / "env-unknown-version", version)
    assert [one.severity for one in findings if one.rule == "workflow-env-conflict"] == severities


def test_the_repository_counts_before_the_flag():
    assert [one.severity for one in check_folder(CORPUS / "env-inline-in-application", "4.0.0")] == ["error"]


@pytest.mark.parametrize(
    ("chart", "app"),
    [("0.22.10", "v3.4.5"), ("0.40.11", "v3.5.4"), ("~0.40.0", "v3.5.5"), ("main", "an unknown version")],
)
def test_a_chart_version_gives_the_app_version(chart, app):
    assert str(resolve_chart(chart)[1]) == app


@pytest.mark.parametrize(
    ("value", "before", "after"),
    [("30s", [], []), ('"30"', ["error"], []), ("1d", ["error"], ["warning"]), ("30", ["error"], ["error"])],
)
def test_the_delete_delay_changes_its_grammar(value, before, after):
    text = workflow(f"  podGC: {{deleteDelayDuration: {value}}}")
    assert [[one.severity for one in check_text(text, version)] for version in ("3.5.10", "3.5.11")] == [before, after]


def test_a_conflict_points_at_the_values_and_at_the_template():
    (finding,) = check_folder(CORPUS / "env-inline-in-application")
    assert "name: REGION" in finding.location.text
    assert [place.text.strip() for place in finding.related] == ["resource:", "targetRevision: 0.22.11"]


def test_the_schema_is_blamed_for_the_object():
    (finding,) = check_text(workflow("  podGC: {deleteDelayDuration: {duration: 30s}}"), "4.1.2")
    assert "schema of v3.5.0 to v3.5.10" in finding.notes[0]


@pytest.mark.parametrize(("version", "count"), [(None, 0), ("3.3.0", 0), ("3.6", 0), ("3.7.0", 1), ("4.1.2", 2)])
def test_a_field_counts_as_removed_only_where_the_release_is_known_to_lack_it(version, count):
    found = check_text(workflow("  podPriority: 1\n  synchronization: {mutex: {name: a}}"), version)
    assert [one.rule for one in found] == ["workflow-field-removed"] * count
