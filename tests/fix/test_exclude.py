import json

import pytest

from tests.builders import CONFIG_MAP, MARKED, REPO_URL, application, write
from tests.command import found, preflight, report

FILES = {"addons/values.yaml": MARKED, "addons/map.yaml": CONFIG_MAP, "addons/old.yaml": "a: 1\n"}


def after_fix(folder, app, files=FILES, name="app.yaml"):
    write(folder, {name: app, **files})
    assert preflight("check", folder, "--repo-url", REPO_URL, "--fix").code == 0
    return (folder / name).read_bytes().decode()


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "path: addons # here\ntargetRevision: HEAD",
            'path: addons # here\ndirectory:\n  exclude: "values.yaml"\ntargetRevision: HEAD',
        ),
        ("path: addons\ndirectory: {}", 'path: addons\ndirectory: {exclude: "values.yaml"}'),
        ("path: addons\ndirectory:", 'path: addons\ndirectory: {exclude: "values.yaml"}'),
        (
            "path: addons\ndirectory: {recurse: true}",
            'path: addons\ndirectory: {exclude: "values.yaml", recurse: true}',
        ),
        (
            "path: addons\ndirectory:\n  exclude: old.yaml",
            'path: addons\ndirectory:\n  exclude: "{old.yaml,values.yaml}"',
        ),
        (
            "path: addons\ndirectory:\n  exclude: '{old.*,b}'",
            'path: addons\ndirectory:\n  exclude: "{old.*,b,values.yaml}"',
        ),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_the_exclude_is_added_and_the_other_objects_stay(tmp_path, before, after, line_end):
    assert after_fix(tmp_path, application(before).replace("\n", line_end)) == application(after).replace(
        "\n", line_end
    )
    assert (tmp_path / "addons/values.yaml").read_text() == MARKED
    assert [(app["status"], app["objects"]) for app in report(tmp_path)["applications"]] == [("ok", 1)]


def test_a_green_application_whose_values_reach_no_chart_is_still_reported(tmp_path):
    after_fix(tmp_path, application("path: addons"))
    assert found(tmp_path) == ["warning values-unused addons/values.yaml:1"]
    assert "$values/addons/values.yaml" in report(tmp_path)["findings"][0]["fix"]


def test_all_harmful_files_share_one_edit_and_glob_characters_are_escaped(tmp_path):
    files = {"addons/[a].yaml": MARKED, "addons/a.yaml": CONFIG_MAP, "addons/values-b.yaml": "kind: Job\n"}
    assert '"{\\\\[a\\\\].yaml,values-b.yaml}"' in after_fix(tmp_path, application("path: addons"), files)
    assert report(tmp_path)["applications"][0]["objects"] == 1


def test_json_stays_json(tmp_path):
    spec = {
        "project": "default",
        "destination": {"name": "in-cluster"},
        "source": {"repoURL": REPO_URL, "path": "addons"},
    }
    app = {"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": {"name": "a"}, "spec": spec}
    text = after_fix(tmp_path, json.dumps(app, indent=2), name="app.json")
    assert json.loads(text)["spec"]["source"]["directory"] == {"exclude": "values.yaml"}


def test_a_block_that_an_anchor_shares_is_left_alone_and_the_marker_is_respelt(tmp_path):
    app = (
        application("path: addons\ndirectory: &shared\n  recurse: true")
        + "status:\n  sync: {comparedTo: {source: {directory: *shared}}}\n"
    )
    assert after_fix(tmp_path, app) == app
    assert '"metadata"' in (tmp_path / "addons/values.yaml").read_text()


def test_values_of_any_name_are_still_reported_once_they_are_excluded(tmp_path):
    after_fix(tmp_path, application("path: addons"), {"addons/prod.yaml": MARKED})
    assert found(tmp_path) == ["warning values-unused addons/prod.yaml:1"]
