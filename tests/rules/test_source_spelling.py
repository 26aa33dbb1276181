"""Sources and patterns that are wrong on their face."""

import pytest
from ruamel.yaml import YAML

from tests.builders import application, chart, config_map, write
from tests.rules.checking import run
from tests.servers.content import GitRepository

CHART = {"chart": "shop", "targetRevision": "1.0.0"}
ADDRESSES = [
    ("git@github.com:team/charts.git", CHART, "error source-invalid"),
    ("https://github.com/team/charts", CHART, "error source-invalid"),
    ("https://github.com/team/charts/tree/main/shop", CHART, "error source-invalid"),
    ("https://charts.example.com", CHART | {"targetRevision": "main"}, "error source-invalid"),
    ("https://ghcr.io/team", CHART, "warning source-misaddressed"),
    ("https://charts.example.com/index.yaml", CHART, "warning source-misaddressed"),
    ("https://team.github.io/charts", {"path": "shop"}, "warning source-misaddressed"),
    ("https://github.com/team/other/tree/main/web", {"path": "."}, "warning source-misaddressed"),
    ("https://github.com/team/charts/raw/main", CHART, ""),
    ("https://github.com/team/charts/releases/download/index", CHART, ""),
    ("https://gitlab.com/api/v4/projects/1/packages/helm/stable", CHART, ""),
    ("registry.example.com:5000/team", CHART, ""),
    ("oci://ghcr.io/team/shop", CHART, ""),
    ("oci://ghcr.io/team/shop", {"path": ".", "targetRevision": "latest"}, ""),
    ("https://github.com/team/team.github.io", {"path": "web"}, ""),
]


def said(folder, **options):
    return [f"{found['severity']} {found['rule']}" for found in run(folder, **options)["findings"]]


@pytest.mark.parametrize(("url", "source", "finding"), ADDRESSES)
def test_an_address_is_judged_with_no_network(url, source, finding, tmp_path):
    assert said(write(tmp_path, {"app.yaml": application(repoURL=url, **source)})) == [finding] * bool(finding)


@pytest.mark.real
@pytest.mark.parametrize("revision", ["1.0.0", "HEAD"])
def test_the_repo_server_fails_on_a_chart_from_a_git_server(revision, tmp_path, web, repo_server):
    GitRepository(web.folder / "deploy.git").commit(chart(folder="shop"))
    text = application(repoURL=f"{web.url}/deploy.git", chart="shop", targetRevision=revision)
    assert said(write(tmp_path / "own", {"app.yaml": text})) == ["error source-invalid"]
    assert "404" in repo_server().render(YAML(typ="safe").load(text), {}).error


@pytest.mark.parametrize(
    ("pattern", "finding"),
    [
        ("draft.yaml,old.yaml", "warning"),
        ("team/b/draft.yaml", "warning"),
        ("./Draft.yml", "warning"),
        (r".*/draft\.yaml$", "warning"),
        ("{web.yaml,b/draft.yaml}", "warning"),
        ("gone.yaml", "note"),
        ("tests/*.yaml", "note"),
    ],
)
def test_an_exclude_that_misses_deployed_files_of_its_names_is_a_warning(pattern, finding, tmp_path):
    files = {f"m/{path}.yaml": config_map(path.replace("/", "-")) for path in ("web", "a/draft", "a/kept")}
    write(tmp_path, files | {"app.yaml": application(path="m", directory={"recurse": True, "exclude": pattern})})
    assert said(tmp_path) == [f"{finding} directory-glob"]


@pytest.mark.real
def test_a_chart_under_a_directory_block_is_one_error_that_an_older_baseline_still_accepts(tmp_path):
    files = chart(files={"values.schema.json": "{}"})
    write(tmp_path, files | {"app.yaml": application("path: chart\ndirectory:\n  recurse: true")})
    [error] = run(tmp_path)["findings"]
    assert (error["path"], error["line"], error["fix"]) == ("app.yaml", 13, "remove the directory block")
    assert error["fingerprint"] == "af44cf44324344a2c97fe3119dcd73a6"  # As 0.1.0 gave it, on the template.
