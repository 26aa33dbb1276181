"""version-1/ and version-1-refs/ are what releases wrote. They must open for ever, so never write them again."""

import json
import shutil
from pathlib import Path

import pytest

from preflight.scan.stored import read_results, write_results
from preflight.scan.trend import read_trend, write_trend
from tests.scan import released

VERSION_1 = Path(__file__).with_name("version-1")


@pytest.fixture
def stored(scanner):
    shutil.copytree(VERSION_1, scanner.out)
    return scanner.cover("file:///nonexistent/published", {"url": "file:///nonexistent/charts.git", "ref": "main"})


@pytest.mark.parametrize("folder", [VERSION_1, released.FOLDER], ids=lambda folder: folder.name)
def test_version_1_opens_whole(tmp_path, folder):
    write_results(tmp_path, read_results(folder))
    write_trend(tmp_path, read_trend(folder))
    for name in ("results.json", "trend.json"):
        assert json.loads((tmp_path / name).read_text()) == json.loads((folder / name).read_text())


def test_a_run_goes_on_from_version_1(stored):
    before = stored.rows
    finished = stored.run()
    assert (finished.code, finished.names("fixed")) == (0, [])
    assert [row | {"error": None} for row in stored.rows] == [row | {"stale": True, "error": None} for row in before]
    assert sum("<h1>" in page.read_text() for page in stored.out.glob("chart/*.html")) == 3
    assert len(read_trend(stored.out).runs) == 3


def test_the_same_charts_are_no_change_and_keep_their_fields(scanner, tmp_path, monkeypatch):
    released.serve(tmp_path, monkeypatch)
    shutil.copytree(released.FOLDER, scanner.out)
    before, runs = scanner.rows, json.loads((scanner.out / "trend.json").read_text())["runs"]
    finished = scanner.cover(*released.SOURCES).run(*released.FLAGS)
    assert [finished.names(kind) for kind in ("broken", "fixed", "removed")] == [[], [], []]
    lasting = before[0].keys() - {"commit", "excerpt", "fix"}
    assert [[row[key] for key in lasting] for row in scanner.rows] == [[row[key] for key in lasting] for row in before]
    assert json.loads((scanner.out / "trend.json").read_text())["runs"][: len(runs)] == runs


@pytest.mark.parametrize("name", ["results.json", "trend.json"])
@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text.replace('"version": 1', '"version": 2', 1), "format version 2"),
        (lambda text: text[:-200], "damaged"),
        (lambda text: "[]", "damaged"),
        (lambda text: text.replace('"charts"', '"other"'), "'charts' is missing"),
    ],
)
def test_what_cannot_be_read_is_left_alone(stored, name, damage, message):
    text = damage((stored.out / name).read_text())
    (stored.out / name).write_text(text)
    finished = stored.run()
    assert (finished.code, message in finished.err, (stored.out / name).read_text()) == (2, True, text)
