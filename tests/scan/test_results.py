import json
import subprocess

import pytest

from preflight.files.archives import digest_of
from preflight.scan import examine
from preflight.scan.corpus import bundled_corpus, read_corpus
from tests.servers.content import FAILING_VALUES as BAD
from tests.servers.content import PASSING_VALUES as GOOD
from tests.servers.content import chart_files, index, package
from tests.servers.registry import push, registry


def test_a_git_repository(scanner, repository):
    commit = repository.commit(chart_files("b", BAD, "1.10") | chart_files("a", GOOD) | {"ci/values.yaml": GOOD})
    assert scanner.cover(repository.url).run("--argocd=3.4.3", "--argocd=2.12.3").code == 0
    assert [(row["path"], row["is_chart"]) for row in scanner.rows] == [
        ("charts/a/values.yaml", True),
        ("charts/b/values.yaml", True),
        ("ci/values.yaml", False),
    ]
    bad = scanner.charts["b"]
    assert (bad["source"], bad["version"], bad["commit"], bad["lines"]) == (repository.url, "1.10", commit, [4, 5, 6])
    assert bad["argocd"]["2.12.3"] == {"ok": False, "error": 'Failed to unmarshal "values.yaml": <nil>'}
    assert scanner.verdicts == {"a": True, "b": False, "ci": True}


@pytest.mark.real
@pytest.mark.parametrize("values", [BAD, "\ufeff# é\r\n" + BAD.replace("\n", "\r\n").rstrip()])
def test_the_fix_applies_and_satisfies_the_real_argocd(scanner, repository, repo_server, values):
    repository.commit(chart_files("a", values))
    scanner.cover(repository.url).run()
    subprocess.run(["git", "apply"], input=scanner.charts["a"]["fix"].encode(), cwd=repository.path, check=True)
    fixed = (repository.path / "charts/a/values.yaml").read_bytes()
    read = repo_server().read_files([("values.yaml", values.encode()), ("values.yaml", fixed)])
    assert [each.ok for each in read] == [False, True]


def test_verdicts_differ_by_release(scanner, repository):
    repository.commit(chart_files("a", BAD + "# +argocd:skip-file-rendering\n"))
    scanner.cover(repository.url).run("--argocd=2.12.3", "--argocd=3.4.3")
    chart = scanner.charts["a"]
    assert ([verdict["ok"] for verdict in chart["argocd"].values()], chart["lines"]) == ([False, True], [4, 5, 6])


def test_choosing_charts(scanner, repository):
    repository.commit(chart_files("a", GOOD) | chart_files("ab", GOOD) | chart_files("a/charts/sub", GOOD))
    repository.git("tag", "v1")
    repository.commit(chart_files("c", GOOD))
    for keys, names in [
        ({"paths": ["charts/*"]}, ["a", "ab", "c"]),
        ({"charts": ["a?", "c"]}, ["ab", "c"]),
        ({"paths": ["./charts/*/"], "ref": "v1"}, ["a", "ab"]),
        ({"url": f"{repository.url}@v1"}, ["a/charts/sub", "a", "ab"]),
    ]:
        scanner.cover({"url": "web/charts.git", **keys}).run()
        assert list(scanner.charts) == names


def test_links_are_followed_inside_the_repository_only(scanner, repository, tmp_path):
    (tmp_path / "secret").write_text(BAD)
    for name, target in {"in": "../../common.yaml", "out": tmp_path / "secret", "up": "../../../../secret"}.items():
        (repository.path / f"charts/{name}").mkdir(parents=True)
        (repository.path / f"charts/{name}/values.yaml").symlink_to(target)
    repository.commit({"common.yaml": BAD})
    scanner.cover(repository.url).run()
    assert scanner.verdicts == {"in": False, "out": None, "up": None}
    assert "outside the repository" in scanner.charts["out"]["error"]


@pytest.mark.parametrize("spelling", ["file", "http"])
def test_the_last_releases_in_git(scanner, repository, web, spelling):
    repository.commit(chart_files("a", BAD, "0.9.0"))
    first = repository.commit(chart_files("a", GOOD, "1.0.0"))
    repository.commit(chart_files("a", GOOD, "1.1.0"))
    tagged = repository.commit(chart_files("a", BAD, "1.1.0"))
    repository.git("tag", "--annotate", "--message=Release", "a-1.1.0")
    head = repository.commit(chart_files("a", GOOD, "1.2.0"))
    scanner.cover(repository.url if spelling == "file" else f"{web.url}/charts.git").run("--releases=3")
    assert [(row["version"], row["commit"], row["latest"], row["lines"]) for row in scanner.rows] == [
        ("1.2.0", head, True, []),
        ("1.1.0", tagged, False, [4, 5, 6]),
        ("1.0.0", first, False, []),
    ]


@pytest.mark.parametrize("spelling", ["file", "http"])
def test_releases_that_are_tagged_on_another_branch(scanner, repository, web, spelling):
    repository.commit(chart_files("a", GOOD, "1.0.0"))
    repository.git("switch", "--create", "release")
    for version, tag in [
        ("0.9.0", "v0.9.0"),
        ("1.0.9", "a-1.0.9"),
        ("1.0.10", "helm-chart-1.0.10"),
        ("3.0.0", "3.0.0"),
    ]:
        repository.commit(chart_files("a", BAD, version))
        repository.git("tag", "--annotate", "--message=Release", tag)
    # The version of the program, and not of its chart.
    repository.git("tag", "v1.0.5")
    repository.git("switch", "main")
    for version in ("1.1.0", "1.2.0"):
        repository.commit(chart_files("a", GOOD, version))
    scanner.cover(repository.url if spelling == "file" else f"{web.url}/charts.git").run("--releases=9")
    assert [row["version"] for row in scanner.rows] == ["1.2.0", "1.1.0", "1.0.10", "1.0.9", "1.0.0", "0.9.0"]
    assert [row["version"] for row in scanner.rows if row["lines"]] == ["1.0.10", "1.0.9", "0.9.0"]


@pytest.mark.real
def test_a_date_among_a_registrys_tags_is_not_its_newest_version(scanner, tmp_path):
    with registry(tmp_path / "registry") as host:
        for version in ("1.8.1", "20221116"):
            push(package(tmp_path, "a", version), f"oci://{host}/team")
        scanner.cover(f"oci://{host}/team/a").run("--releases=2")
        assert [row["version"] for row in scanner.rows] == ["1.8.1"]
        scanner.cover(f"oci://{host}/team/a:20221116").run()
        assert [row["version"] for row in scanner.rows] == ["20221116"]


@pytest.mark.real
def test_a_chart_repository(scanner, web):
    for version, values in {"1.2.0": GOOD, "1.9.0": GOOD, "1.10.0": BAD, "2.0.0-rc.1": GOOD}.items():
        package(web.folder, "a", version, values)
    beta = package(web.folder, "b", "0.1.0-beta")
    index(web.folder)
    scanner.cover({"url": web.url, "releases": 2}).run()
    assert [(row["path"], row["version"], row["lines"]) for row in scanner.rows] == [
        ("a/values.yaml", "1.10.0", [4, 5, 6]),
        ("a/values.yaml", "1.9.0", []),
        ("b/values.yaml", "0.1.0-beta", []),
    ]
    assert scanner.charts["b"]["digest"] == digest_of(beta)
    scanner.cover({"url": web.url, "ref": "<1.9"}).run()
    assert [row["version"] for row in scanner.rows] == ["1.2.0"]


@pytest.mark.real
def test_a_registry_and_an_archive(scanner, tmp_path):
    with registry(tmp_path / "registry") as host:
        for name, version, values in [("a", "1.0.0", GOOD), ("a", "1.1.0", BAD), ("b", "1.0.0", GOOD)]:
            push(package(tmp_path, name, version, values), f"oci://{host}/team")
        several = {"url": f"oci://{host}/team", "charts": ["b", "gone"]}
        scanner.cover(f"oci://{host}/team/a", several, package(tmp_path, "c", "1.0.0", BAD).as_uri()).run()
        assert scanner.verdicts == {"a": False, "b": True, "c": False, "gone": None}
        assert "/blobs/" not in scanner.run().err
        scanner.cover(f"oci://{host}/team/a:1.0.0").run()
        assert scanner.verdicts == {"a": True}


def test_git_over_http_without_the_suffix_and_no_credentials_kept(scanner, repository, web):
    repository.commit(chart_files("a", BAD))
    repository.path.rename(web.folder / "plain")
    finished = scanner.cover(f"http://bot:hunter2@{web.host}/plain", f"http://bot:hunter2@{web.host}/gone").run()
    assert scanner.verdicts == {"a": False}
    written = b"".join(file.read_bytes() for file in scanner.out.rglob("*") if file.is_file())
    assert "hunter2" not in written.decode() + finished.out + finished.err


def test_a_file_too_costly_to_bisect_keeps_its_verdict(scanner, repository, monkeypatch):
    monkeypatch.setattr(examine, "_BISECT_BYTES", 200)
    repository.commit(chart_files("a", BAD))
    scanner.cover(repository.url).run()
    assert (scanner.verdicts, scanner.charts["a"]["lines"]) == ({"a": False}, [])


def test_worker_processes_give_the_same_results(scanner, repository, tmp_path):
    for name in "abcd":
        repository.commit(chart_files(name, (BAD if name in "ad" else GOOD) + f"# {name * 200_000}\n"))
    scanner.cover(repository.url).run("--jobs=1", out=tmp_path / "alone")
    with scanner.start("--jobs=2") as process:
        assert (process.stderr.read(), process.wait()) == ("", 0)
    assert scanner.stored == (tmp_path / "alone/results.json").read_bytes()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no sources"),
        ("[[source", "not valid TOML"),
        ("[source]\nurl = 'a'", "no sources"),
        ("[[sources]]", "did you mean source?"),
        ("[[source]]\nref = 'a'", "source 1: url is missing"),
        ("[[source]]\nurl = 'a'\nchart = ['a']", "did you mean charts?"),
        ("[[source]]\nurl = 'a'\ncharts = 'a'", "charts must be a list of strings"),
        ("[[source]]\nurl = 'a'\nreleases = 0", "releases must be a whole number"),
        ("[[source]]\nurl = '--upload-pack=true'", "is not a URL"),
        ("[[source]]\nurl = 'a'\n[[source]]\nurl = 'a'", "listed 2 times"),
    ],
)
def test_a_bad_corpus(scanner, text, message):
    scanner.corpus.write_text(text)
    finished = scanner.run()
    assert (finished.code, finished.out, scanner.out.exists()) == (2, "", False)
    assert message in finished.err


def test_a_corpus_saved_on_windows(scanner, repository):
    repository.commit(chart_files("a", GOOD))
    scanner.corpus.write_bytes(f"\ufeff# é\r\n[[source]]\r\nurl = {json.dumps(repository.url)}".encode())
    assert scanner.run().code == 0


def test_the_bundled_corpus():
    urls = [source.url for source in read_corpus(bundled_corpus())]
    assert len(urls) >= 40
    assert {url.partition(":")[0] for url in urls} == {"https", "oci"}


@pytest.mark.shared
@pytest.mark.slow
def test_public_charts_get_the_verdicts_of_the_real_programs(scanner, repository, shared):
    recorded = [json.loads(line) for line in (shared / "verdicts/real-values.jsonl").read_text().splitlines()]
    repository.commit({row["file"]: (shared / row["file"]).read_bytes().decode() for row in recorded})
    scanner.cover(repository.url).run("--argocd=2.12.3", "--argocd=3.4.3")

    def verdicts(row):
        return {release: verdict["ok"] for release, verdict in row["argocd"].items()}

    assert {row["path"]: verdicts(row) for row in scanner.rows} == {row["file"]: verdicts(row) for row in recorded}
    assert all(row["lines"] and row["fix"] for row in scanner.rows if not row["argocd"]["3.4.3"]["ok"])
