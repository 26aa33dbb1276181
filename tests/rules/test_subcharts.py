"""Subcharts and .helmignore, each beside what the real repo-server deploys. ` #<` marks the line at fault."""

from typing import NamedTuple

import pytest
from ruamel.yaml import YAML

from preflight.model.files import SourceFile
from preflight.render.helm.ignore import Ignore
from tests.builders import REPO_URL, application, chart, chart_yaml, config_map, write, write_marked
from tests.harness.helm import Helm
from tests.rules.checking import run
from tests.servers.content import tarball

pytestmark = pytest.mark.real
SIZED = config_map("{{ .Chart.Name }}-{{ .Values.size }}-{{ .Chart.Version }}")
REMOTE = "repository: https://charts.example.com"
BESIDE = "repository: file://../cache"


class Case(NamedTuple):
    finding: str
    files: dict
    deployed: list[str] | None
    """The names of the subcharts' objects; None if the source fails."""


def parent(*entry, values="{}", **files):
    lines = "".join(f"    {line}\n" for line in entry)
    own = {".helmignore" if name == "ignore" else f"Chart.{name}": text for name, text in files.items()}
    return chart(config_map(), f"{values}\n", more=f"dependencies:\n  - name: cache\n{lines}", files=own)


def cache(folder="chart/charts/cache", **options):
    return chart(SIZED, "size: small\n", folder, **options)


def packed(version, size="small", template="object"):
    files = {
        "Chart.yaml": chart_yaml("cache", version),
        "values.yaml": f"size: {size}\n",
        f"templates/{template}.yaml": SIZED,
    }
    return {f"chart/charts/cache-{version}.tgz": tarball({f"cache/{path}": text for path, text in files.items()})}


LOCK = "dependencies:\n- name: cache\n  version: 1.1.0 #<\n"
ALIASED = ("version: 1.0.0", "alias: sessions")
SMALL, NAMED = ["cache-small-1.0.0"], ["sessions-small-1.0.0"]
CASES = {
    "an old archive": Case("subchart-stale", parent("version: 2.0.0 #<", REMOTE) | packed("1.0.0"), SMALL),
    "a range that admits it": Case("", parent("version: ^1", REMOTE) | packed("1.0.0"), SMALL),
    "a newer lock": Case("subchart-stale", parent("version: ^1", REMOTE, lock=LOCK) | packed("1.0.0"), SMALL),
    "the old one beside the new": Case(
        "subchart-stale",
        parent("version: 2.0.0 #<", REMOTE) | packed("1.0.0", template="gone") | packed("2.0.0"),
        ["cache-small-1.0.0", "cache-small-2.0.0"],
    ),
    "an old one that the new covers": Case(
        "", parent("version: 2.0.0", REMOTE) | packed("1.0.0") | packed("2.0.0"), ["cache-small-2.0.0"]
    ),
    "an alias with another version": Case(
        "subchart-stale", parent("version: 2.0.0 #<", "alias: sessions") | cache(), SMALL
    ),
    "another version with no alias": Case("", parent("version: 2.0.0") | cache(), SMALL),
    "an archive of a changed folder": Case(
        "subchart-stale",
        parent("version: 1.0.0", f"{BESIDE} #<") | packed("1.0.0", "old") | cache("cache"),
        ["cache-old-1.0.0"],
    ),
    "an archive of the same folder": Case(
        "", parent("version: 1.0.0", BESIDE) | packed("1.0.0") | cache("cache"), SMALL
    ),
    "charts/ is ignored": Case(
        "source-invalid", parent("version: 1.0.0", BESIDE, ignore="charts/ #<\n") | cache("cache"), None
    ),
    "a hidden folder": Case("source-invalid", parent("version: 1.0.0", ignore="cache #<\n") | cache(), None),
    "a hidden archive": Case(
        "source-invalid",
        parent("version: 1.0.0", BESIDE, ignore="*.tgz #<\n") | packed("1.0.0") | cache("cache"),
        None,
    ),
    "archives hidden, and a folder there": Case("", parent("version: 1.0.0", ignore="*.tgz\n") | cache(), SMALL),
    "a pattern stops at the archive": Case(
        "", parent("version: 1.0.0", BESIDE, ignore="charts/*/templates\n") | cache("cache"), SMALL
    ),
    "the dependency's own .helmignore": Case(
        "",
        parent("version: 1.0.0", BESIDE)
        | cache("cache", files={".helmignore": "templates/x.yaml\n", "templates/x.yaml": config_map("x")}),
        SMALL,
    ),
    "values under the chart's name": Case(
        "value-not-read", parent(*ALIASED, values="cache: #<\n  size: large") | cache(), NAMED
    ),
    "values under a longer name": Case(
        "value-not-read", parent("version: 1.0.0", values="my-cache: #<\n  size: large") | cache(), SMALL
    ),
    "values for something else": Case("", parent("version: 1.0.0", values="cacheWarmer: {runs: 1}") | cache(), SMALL),
    "no condition": Case(
        "subchart-not-disabled", parent("version: 1.0.0", values="cache:\n  enabled: false #<") | cache(), SMALL
    ),
    "a condition that works": Case(
        "", parent(*ALIASED, "condition: sessions.enabled", values="sessions: {enabled: false}") | cache(), []
    ),
}


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_the_finding_fits_what_the_repo_server_deploys(case, tmp_path, repo_server):
    archives = {path: data for path, data in case.files.items() if isinstance(data, bytes)}
    texts = {path: text for path, text in case.files.items() if path not in archives}
    marked = write_marked(write(tmp_path, archives), texts | {"app.yaml": application("path: chart")})
    report, server = run(tmp_path), repo_server()
    raised = [found for found in report["findings"] if found["severity"] != "note"]
    assert [(found["rule"], f"{found['path']}:{found['line']}") for found in raised] == [
        (case.finding, place) for place in marked
    ]
    real = server.render(YAML(typ="safe").load(tmp_path / "app.yaml"), {REPO_URL: server.commit(tmp_path)})
    names = sorted(one["metadata"]["name"] for one in real.manifests if one["metadata"]["name"] != "probe")
    assert (names if real.ok else None) == case.deployed, real.error
    [ours] = [one for one in report["applications"] if one["name"] == "demo"]
    assert ours["objects"] == (len(real.manifests) if real.ok else None)


def test_a_hidden_dependency_fails_before_anything_is_fetched(tmp_path):
    files = parent("version: ^1", REMOTE, ignore="\ufeff# Archives\r\n*.tgz\r\n") | {
        "app.yaml": application("path: chart")
    }
    [error] = run(write(tmp_path, files))["findings"]
    assert (error["severity"], error["path"], error["line"]) == ("error", "chart/.helmignore", 2)


def test_a_change_to_the_folder_is_seen_with_a_warm_cache(tmp_path):
    write(tmp_path, CASES["an archive of the same folder"].files | {"app.yaml": application("path: chart")})
    assert run(tmp_path)["findings"] == []
    write(tmp_path, {"cache/values.yaml": "size: large\n"})
    assert [found["rule"] for found in run(tmp_path)["findings"]] == ["subchart-stale"]


@pytest.mark.parametrize("version", ["3.19.0", "4.2.0"])
@pytest.mark.parametrize("patterns", ["*.md\n/b\n", "b/\n  a/*.txt \n#c\n", "[ab].?xt\n/*/c\n", "a\\.txt\nc/\n*/b\n"])
def test_helmignore_hides_what_it_hides_from_helm(patterns, version, tmp_path):
    names = ["a.txt", "a.md", "a/a.txt", "a/b/c", "a/c", "b/a.md", "b/d", "c", "d/b", "d/c/e"]
    listing = config_map(data='{{- range $path, $_ := .Files }}\n"{{ $path }}": x\n{{- end }}')
    write(tmp_path, chart(listing, files=dict.fromkeys(names, "") | {".helmignore": patterns}))
    loaded = YAML(typ="safe").load(Helm(version).run(["template", "chart"], tmp_path).stdout)["data"]
    ignore = Ignore({".helmignore": SourceFile(".helmignore", patterns.encode())})
    assert {name for name in names if not ignore.hiding(name)} == set(loaded) - {".helmignore"}
