"""`bisect` through a Kustomize build. ` #<` marks the lines of the cause."""

import pytest

from tests.builders import REPO_URL, application, config_map, write_marked
from tests.command import preflight

pytestmark = [pytest.mark.real, pytest.mark.usefixtures("helm_on_path")]
BASE = {"app.yaml": application("path: overlay"), "base/kustomization.yaml": "resources: [probe.yaml]\n"}
BASE |= {"base/probe.yaml": config_map(), "overlay/kustomization.yaml": "resources: [../base]\n"}
PATCHED = {"overlay/kustomization.yaml": "resources: [../base]\npatches: [{path: a.yaml, target: {kind: ConfigMap}}]\n"}
OPERATIONS = (
    "- {op: add, path: /data/a, value: b}\n- {op: remove, path: /data/gone} #<\n- {op: remove, path: /data/k}\n"
)


@pytest.mark.parametrize(
    ("path", "files"),
    [
        ("base/probe.yaml", {"base/probe.yaml": config_map(data="a: b #<\nc: d\na: e #<")}),
        ("overlay/a.yaml", PATCHED | {"overlay/a.yaml": OPERATIONS}),
        (
            "overlay/kustomization.yaml",
            {"overlay/kustomization.yaml": "namePrefix: a-\nresources:\n- ../base\n- gone.yaml #<\nnamespace: b\n"},
        ),
    ],
    ids=["a manifest of the base", "a patch", "the kustomization"],
)
def test_the_lines_that_fail_the_build_are_found(path, files, tmp_path):
    marked = write_marked(tmp_path, BASE | files)
    flags = ("--app", tmp_path / "app.yaml", "--offline", "--repo-url", REPO_URL, "--format", "json")
    outcome = preflight("bisect", tmp_path / path, *flags)
    assert {f"{path}:{line}" for line in outcome.json["lines"]} == marked, outcome.out
