"""`--since` in a repository of charts."""

import pytest

from preflight import api
from preflight.model.errors import PreflightError
from preflight.report import review
from tests.action.samples import BROKEN, TEMPLATE, THIRD_MARKER, TWO_MARKERS
from tests.builders import application, chart
from tests.servers.content import GitRepository

RULE = "values-read-as-manifest"
IGNORE = f"# preflight: ignore[{RULE}]\n"
NEW, OLD = "charts/new/values.yaml", "charts/old/values.yaml"


@pytest.fixture
def repository(tmp_path, monkeypatch):
    made = GitRepository(tmp_path / "repository")
    made.commit(chart(TEMPLATE, TWO_MARKERS, "charts/new") | chart(TEMPLATE, BROKEN, "charts/old"))
    monkeypatch.chdir(made.path)
    return made


def after(repository, files, *targets, **options):
    repository.commit(files)
    return api.check(*targets, since="HEAD^", **options)


def places(findings):
    return [(finding.path, finding.line) for finding in findings]


@pytest.mark.parametrize(
    ("text", "line"), [(BROKEN, 5), (THIRD_MARKER + TWO_MARKERS, 1), (f"\ufeff{THIRD_MARKER}{TWO_MARKERS}", 1)]
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_the_third_marker_is_reported_on_the_added_line(repository, text, line, line_end):
    result = after(repository, {NEW: text.replace("\n", line_end)})
    assert places(result.findings) == [(NEW, line)]
    assert len(result.findings[0].lines) == 3
    assert [file.path for file in result.files] == [NEW]


def test_a_new_finding_has_the_fingerprint_of_a_full_check(repository):
    [new] = after(repository, {NEW: THIRD_MARKER + TWO_MARKERS}).findings
    assert new.fingerprint == next(found.fingerprint for found in api.check().findings if found.path == NEW)


def test_an_edit_beside_an_old_finding_passes(repository):
    result = after(repository, {OLD: f"image: web\n\n{BROKEN}port: 80\n"})
    assert (result.findings, result.fixed, result.suppressed) == ((), (), 1)


def test_a_change_with_nothing_to_check_passes(repository):
    result = after(repository, {"README.md": "Hello\n"})
    assert (result.files, result.errors) == ((), ())


def test_a_renamed_chart_keeps_its_old_findings(repository):
    repository.git("mv", "charts/old", "charts/moved")
    result = after(repository, {"charts/moved/values.yaml": f"port: 80\n{BROKEN}"})
    assert (result.findings, result.fixed) == ((), ())


def test_a_copy_of_a_finding_is_new(repository):
    assert places(after(repository, chart(TEMPLATE, BROKEN, "charts/copy")).findings) == [
        ("charts/copy/values.yaml", 5)
    ]


def test_of_two_equal_findings_the_added_one_is_new(repository):
    repository.commit({NEW: "a: 1\nb: 1\na: 2\nc: 1\n"})
    assert places(after(repository, {NEW: "a: 1\nb: 1\na: 2\nc: 1\na: 3\n"}).findings) == [(NEW, 5)]


def test_says_what_the_change_fixed(repository):
    result = after(repository, {OLD: TWO_MARKERS})
    assert (result.findings, places(result.fixed)) == ((), [(OLD, 5)])


@pytest.mark.parametrize(
    "files",
    [
        dict.fromkeys(chart(TEMPLATE, TWO_MARKERS, "charts/old")),
        {OLD: TWO_MARKERS + IGNORE + THIRD_MARKER},
        {".preflight.toml": 'exclude = ["charts/old"]\n'},
        {".preflight.toml": f'[severity]\n{RULE} = "off"\n', OLD: f"port: 80\n{BROKEN}"},
    ],
)
def test_hiding_a_finding_does_not_fix_it(repository, files):
    result = after(repository, files)
    assert (result.findings, result.fixed) == ((), ())


def test_breaking_a_file_fixes_nothing_in_it(repository):
    repository.commit({NEW: "a: 1\na: 2\n"})
    result = after(repository, {NEW: "a: 1\na: 2\nb: [\n"})
    assert ([found.rule for found in result.findings], result.fixed) == (["helm-rejects-file"], ())


def test_repairing_a_file_is_not_blamed_for_what_the_error_hid(repository):
    repository.commit({NEW: "a: 1\na: 2\nb: 1\nb: [\n"})
    result = after(repository, {NEW: "a: 1\na: 2\nb: 1\nb: []\n"})
    assert sorted((found.line, found.severity) for found in result.findings) == [(2, "note"), (4, "warning")]
    assert [found.rule for found in result.fixed] == ["helm-rejects-file"]


def test_removing_an_ignore_comment_makes_the_finding_new(repository):
    repository.commit({OLD: TWO_MARKERS + IGNORE + THIRD_MARKER})
    assert places(after(repository, {OLD: BROKEN}).findings) == [(OLD, 5)]


@pytest.mark.real
@pytest.mark.usefixtures("helm_on_path")
def test_an_unused_ignore_is_reported_by_the_change_that_adds_it(repository):
    assert [found.rule for found in after(repository, {NEW: IGNORE + TWO_MARKERS}).findings] == ["unused-ignore"]
    assert after(repository, {NEW: f"{IGNORE}{TWO_MARKERS}port: 80\n"}).findings == ()


@pytest.mark.real
@pytest.mark.usefixtures("helm_on_path")
def test_an_unused_ignore_is_not_fixed_by_leaving_something_unchecked(repository):
    repository.commit({NEW: IGNORE + TWO_MARKERS})
    files = {NEW: f"{IGNORE}{TWO_MARKERS}port: 80\n", "app.yaml": application(path="charts", plugin={"name": "own"})}
    result = after(repository, files)
    assert (result.unchecked, result.fixed) == (1, ())


@pytest.mark.real
@pytest.mark.usefixtures("helm_on_path")
def test_an_unused_ignore_is_reported_by_the_change_after_which_all_is_checked(repository):
    unchecked = application(path="other", plugin={"name": "own"})
    repository.commit({NEW: IGNORE + TWO_MARKERS, "app.yaml": unchecked, "other/a.txt": ""})
    assert [found.rule for found in after(repository, {"app.yaml": None}, stage="render").findings] == ["unused-ignore"]


def test_a_change_to_the_config_checks_everything(repository):
    repository.commit({".preflight.toml": 'exclude = ["charts/old"]\n'})
    assert places(after(repository, {".preflight.toml": None}).findings) == [(OLD, 5)]


def test_a_change_may_repair_the_config(repository):
    repository.commit({".preflight.toml": "argocd = \n"})
    result = after(repository, {".preflight.toml": 'argocd = "2.12"\n'})
    assert (result.findings, result.errors) == ((), ())
    assert "base's config cannot be read" in result.notices[0]


def test_a_link_to_the_changed_file_is_checked_too(repository):
    (repository.path / "charts/old/values-linked.yaml").symlink_to("../new/values.yaml")
    repository.commit({})
    assert {found.path for found in after(repository, {NEW: BROKEN}).findings} == {NEW, "charts/old/values-linked.yaml"}


def test_an_old_unreadable_file_blocks_nothing_and_a_new_one_does(repository):
    (repository.path / "charts/old/values-linked.yaml").symlink_to("../../../outside.yaml")
    assert after(repository, {}).errors
    result = after(repository, {NEW: "port: 80\n"})
    assert result.errors == ()


@pytest.mark.parametrize("targets", [["charts"], ["charts/new", "charts/old"], [NEW, OLD]])
@pytest.mark.parametrize("own_config", [False, True])
def test_any_target_in_the_checkout_can_be_compared(repository, targets, own_config):
    repository.commit({"charts/.preflight.toml": ""} if own_config else {})
    result = after(repository, {NEW: THIRD_MARKER + TWO_MARKERS, OLD: TWO_MARKERS}, *targets)
    assert [review.place(found.location) for found in (*result.findings, *result.fixed)] == [f"{NEW}:1", f"{OLD}:5"]


def test_a_target_that_the_change_adds(repository):
    assert places(after(repository, chart(TEMPLATE, BROKEN, "other/web"), "other").findings) == [("web/values.yaml", 5)]


def test_before_the_first_commit_all_is_new(tmp_path):
    GitRepository(tmp_path)
    (tmp_path / "values.yaml").write_text(BROKEN)
    assert places(api.check(tmp_path, since="HEAD").findings) == [("values.yaml", 5)]


def test_outside_git_it_says_so(tmp_path):
    with pytest.raises(PreflightError, match="git checkout"):
        api.check(tmp_path, since="HEAD")
