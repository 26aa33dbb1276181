"""What one run takes from the last, and what it says about the difference."""

import json
import shutil
from importlib import resources
from pathlib import Path

import pytest

from preflight.scan import examine
from preflight.scan.run import checker_id
from tests.scan.corpus import preflight
from tests.servers.content import FAILING_VALUES as BAD
from tests.servers.content import PASSING_VALUES as GOOD
from tests.servers.content import GitRepository, chart_files, index, package

pytestmark = pytest.mark.slow


@pytest.fixture
def examined(monkeypatch):
    paths, real = [], examine.examine
    monkeypatch.setattr(examine, "examine", lambda path, *rest: paths.append(path) or real(path, *rest))
    return paths


def test_newly_broken_and_newly_fixed(scanner, repository):
    before = {"breaks": GOOD, "heals": BAD, "stays": BAD, "goes": BAD}
    repository.commit({path: text for name in before for path, text in chart_files(name, before[name]).items()})
    assert scanner.cover(repository.url).run("--fail-on=regression").code == 0
    repository.commit(chart_files("breaks", BAD) | chart_files("heals", GOOD) | chart_files("new", BAD))
    repository.commit(dict.fromkeys(chart_files("goes", "")))
    second = scanner.run("--fail-on=regression")
    assert (second.code, second.names("broken"), second.names("fixed")) == (1, ["breaks", "new"], ["heals"])
    assert second.names("removed") == ["goes"]
    assert not list(scanner.out.glob("chart/goes-*"))
    third = scanner.run("--fail-on=regression")
    assert (third.code, third.names("broken"), third.names("fixed")) == (0, [], [])
    assert [run["fails"] for run in json.loads((scanner.out / "trend.json").read_text())["runs"]] == [3, 3]


def test_a_new_source_or_release_is_no_regression_but_a_new_ref_can_be(scanner, repository, tmp_path):
    first = repository.commit(chart_files("a", GOOD) | chart_files("b", BAD))
    second = repository.commit(chart_files("a", BAD))
    other = GitRepository(tmp_path / "other")
    other.commit(chart_files("c", BAD))
    scanner.cover({"url": repository.url, "ref": first}).run()
    scanner.cover({"url": repository.url, "ref": second}, other.url)
    broken = json.loads(scanner.run("--argocd=2.12.3", "--argocd=3.4.3").out)["broken"]
    assert [(row["name"], row["argocd"]) for row in broken] == [("a", ["3.4.3"])]


def test_the_summary_keeps_chart_text_inert(scanner, repository):
    repository.commit(chart_files("a", GOOD))
    scanner.cover(repository.url).run()
    shutil.copytree(scanner.out, scanner.out.with_name("copy"))
    repository.commit({"charts/a/values.yaml": BAD, "charts/a/Chart.yaml": 'name: "@all\\e[2J\\n::error::x"\n'})
    assert "\n  @all\\x1b[2J\\n::error::x on Argo CD 3.4.3" in scanner.run("--format=text").out
    markdown = scanner.run("--format=markdown", out=scanner.out.with_name("copy")).out
    assert "\n- `@all\\x1b[2J\\n::error::x` on Argo CD 3.4.3: `charts/a/values.yaml`, lines 4, 5 and 6" in markdown


@pytest.mark.real
def test_what_is_unchanged_is_not_fetched_or_checked_again(scanner, repository, web, examined, monkeypatch, tmp_path):
    repository.commit(chart_files("a", BAD) | chart_files("b", GOOD))
    for name in "cd":
        package(web.folder / "helm", name, "1.0.0")
    index(web.folder / "helm")
    scanner.cover(f"{web.url}/charts.git", f"{web.url}/helm").run()
    first, written = scanner.stored, {file: file.stat().st_mtime_ns for file in scanner.out.glob("chart/*")}
    examined.clear()
    monkeypatch.setenv("PREFLIGHT_CACHE_DIR", str(tmp_path / "another machine"))
    fetched = sorted(scanner.run().err.splitlines())
    assert fetched == [f"fetching {web.url}/charts.git (its branches and tags)", f"fetching {web.url}/helm/index.yaml"]
    assert (scanner.stored, examined) == (first, [])
    assert {file: file.stat().st_mtime_ns for file in scanner.out.glob("chart/*")} == written
    index_written = (scanner.out / "index.html").stat().st_mtime_ns
    scanner.run()
    assert (scanner.out / "index.html").stat().st_mtime_ns == index_written

    repository.commit(chart_files("b", BAD))
    package(web.folder / "helm", "d", "1.1.0", BAD)
    index(web.folder / "helm")
    web.log.clear()
    scanner.run()
    assert sorted(examined) == ["charts/b/values.yaml", "d/values.yaml"]
    assert [path for path in web.paths if path.endswith(".tgz")] == ["/helm/d-1.1.0.tgz"]
    scanner.run(out=tmp_path / "fresh")
    assert scanner.stored == (tmp_path / "fresh/results.json").read_bytes()


def test_other_releases_or_other_code_check_again(scanner, repository, examined, monkeypatch):
    repository.commit(chart_files("a", GOOD))
    scanner.cover(repository.url).run()
    scanner.run("--argocd=2.12.3")
    monkeypatch.setattr("preflight.scan.run.checker_id", lambda: "newer")
    scanner.run("--argocd=2.12.3")
    assert len(examined) == 3


def test_code_in_any_folder_is_part_of_the_checker(tmp_path):
    ids = [checker_id(tmp_path)]
    for name in ("top.py", "new/deep/rule.py", "new/facts.json", "new/__pycache__/rule.pyc"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("1")
        ids.append(checker_id(tmp_path))
    assert (len(set(ids)), ids[-1]) == (4, ids[-2])
    assert checker_id() == checker_id(Path(str(resources.files("preflight"))))


def test_what_counts_as_removed(scanner, repository, tmp_path):
    other = GitRepository(tmp_path / "other")
    other.commit(chart_files("c", BAD))
    repository.commit(chart_files("a", GOOD) | chart_files("b", GOOD))
    scanner.cover(repository.url, other.url).run()
    repository.commit(dict.fromkeys(chart_files("b", "")))
    shutil.rmtree(other.path)
    assert scanner.cover({"url": repository.url, "ref": "main"}, other.url).run().names("removed") == ["b"]
    text = scanner.cover(repository.url).run("--format=text").out
    assert "0 newly fixed, 1 removed," in text
    assert "Removed:\n  c 1.0.0: charts/c/values.yaml" in text


def test_an_unchecked_chart_is_in_neither_the_count_nor_the_share(scanner, repository, tmp_path):
    repository.commit(chart_files("a", BAD) | chart_files("b", GOOD) | chart_files("link", GOOD))
    (repository.path / "charts/link/values.yaml").unlink()
    (repository.path / "charts/link/values.yaml").symlink_to(tmp_path / "outside")
    repository.commit({})
    text = scanner.cover(repository.url).run("--format=text").out
    assert "1 of 2 charts fail (50.0%), not counting 1 that could not be checked." in text
    index_page = (scanner.out / "index.html").read_text()
    assert "50.0% of the 2 checked" in index_page
    assert "1 of 2 fail on 3.4.3" in index_page


@pytest.fixture
def five(scanner, tmp_path):
    repositories = [GitRepository(tmp_path / f"repository-{name}") for name in "abcde"]
    for name, repository in zip("abcde", repositories, strict=True):
        repository.commit(chart_files(name, BAD if name in "ab" else GOOD))
    scanner.cover(*(repository.url for repository in reversed(repositories)))
    return repositories


def sharded(scanner, numbers, total, into, start=None):
    folders = [into.with_name(f"{into.name}-{number}") for number in numbers]
    for number, folder in zip(numbers, folders, strict=True):
        if start:
            shutil.copytree(start, folder)
        assert scanner.run(f"--shard={number}/{total}", out=folder).code == 0
    return preflight("scan", "--out", into, "--format=json", "--merge", *folders)


@pytest.mark.parametrize("total", [1, 3, 7])
def test_merged_shards_equal_one_run(scanner, five, tmp_path, total):
    assert sharded(scanner, range(total, 0, -1), total, tmp_path / "merged").out == scanner.run().out
    for file in ("results.json", *(page.relative_to(scanner.out) for page in scanner.out.glob("chart/*"))):
        assert (tmp_path / "merged" / file).read_bytes() == (scanner.out / file).read_bytes()


@pytest.mark.parametrize("shards_have_the_last_results", [True, False])
def test_they_do_so_on_a_later_day_too(scanner, five, tmp_path, shards_have_the_last_results):
    scanner.run()
    merged = shutil.copytree(scanner.out, tmp_path / "merged")
    shutil.rmtree(five[0].path)
    five[2].commit(chart_files("c", BAD))
    finished = sharded(scanner, [1, 2], 2, merged, start=merged if shards_have_the_last_results else None)
    assert (finished.names("broken"), finished.out) == (["c"], scanner.run().out)
    assert (merged / "results.json").read_bytes() == scanner.stored


def test_a_shard_loses_nothing_of_the_others(scanner, five):
    scanner.run("--shard=1/2")
    assert list(scanner.charts) == ["a", "c", "e"]
    scanner.run("--shard=2/2")
    assert list(scanner.charts) == list("abcde")


def test_a_missing_shard_is_stale(scanner, five):
    scanner.run()
    assert sharded(scanner, [1], 2, scanner.out).names("fixed") == []
    assert [name for name, chart in scanner.charts.items() if chart["stale"]] == ["b", "d"]


def test_shards_that_do_not_belong_together(scanner, five, tmp_path):
    one, other = tmp_path / "one", tmp_path / "other"
    scanner.run("--shard=1/2", out=one)
    scanner.run("--shard=2/3", out=other)
    for folders, message in [((one, other), "differ in"), ((one, one), "twice"), ((tmp_path,), "holds no results")]:
        finished = preflight("scan", "--out", scanner.out, "--merge", *folders)
        assert (finished.code, message in finished.err) == (2, True)
    assert "from 1 to N" in scanner.run("--shard=0/2").err
