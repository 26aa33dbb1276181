import pytest

from tests.builders import CONFIG_MAP, REPO_URL, application, write
from tests.command import preflight


@pytest.mark.parametrize(
    ("pattern", "file", "status"),
    [
        ("?" * 63, "a.yaml", "ok"),
        ("?" * 64, "a.yaml", "ok"),
        ("?" * 65, "a.yaml", "unchecked"),
        ("?" * 65, "README", "ok"),
        ("{" * 50 + "**/b" + "}" * 50, "a.yaml", "ok"),
        ("{" * 51 + "b" + "}" * 51, "a.yaml", "unchecked"),
    ],
    ids=lambda value: f"{value[:6]}-{len(value)}",
)
def test_a_glob_at_the_limit_costs_at_most_its_own_application(pattern, file, status, tmp_path):
    limited = application(f"path: d\ndirectory: {{exclude: '{pattern}'}}", name="limited")
    write(
        tmp_path, {f"d/{file}": CONFIG_MAP, "limited.yaml": limited, "other.yaml": application("path: d", name="other")}
    )
    outcome = preflight("check", tmp_path, "--offline", "--repo-url", REPO_URL, "--format", "json")
    verdicts = {one["name"]: (one["status"], one["gap"]) for one in outcome.json["applications"]}
    assert outcome.code == 0 and verdicts["other"][0] == "ok"
    assert verdicts["limited"][0] == status and (status == "ok" or verdicts["limited"][1] == "limit")


def test_a_projects_glob_past_the_limit_leaves_only_the_sync_unchecked(tmp_path):
    project = (
        "apiVersion: argoproj.io/v1alpha1\nkind: AppProject\nmetadata: {name: default}\n"
        f"spec: {{sourceRepos: ['*'], destinations: [{{server: '*', namespace: '{'?' * 65}'}}]}}\n"
    )
    write(tmp_path, {"d/project.yaml": project, "app.yaml": application("path: d")})
    [only] = preflight(
        "check", tmp_path, "--offline", "--stage", "sync", "--repo-url", REPO_URL, "--format", "json"
    ).json["applications"]
    assert (only["status"], only["sync"], only["gap"]) == ("ok", "unchecked", "limit")
