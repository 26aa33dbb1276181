import pytest

from preflight.files.tree import Tree
from preflight.render.walk import start_order as module
from tests.builders import Link, application, chart, write
from tests.render.walking import walk


@pytest.fixture(autouse=True)
def _two_cores(monkeypatch):
    monkeypatch.setattr(module, "CORES", 2)


def found_and_started(folder, files):
    found = walk(write(folder, files)).run().applications.values()
    started = module.start_order(list(found), Tree(folder))
    return "".join(one.application.name for one in found), "".join(one.key.name for one in started)


def test_the_largest_charts_start_first_and_results_keep_their_order(tmp_path):
    files = {}
    for name, size in {"a": 1, "b": 20, "c": 300, "d": 10, "e": 4000}.items():
        files |= {f"apps/{name}.yaml": application(name=name, path=name), f"{name}/files/data": "x" * size} | chart(
            folder=name
        )
    assert found_and_started(tmp_path, files) == ("abcde", "ecabd")


@pytest.mark.parametrize("path", ["../outside", "link", "missing", "x" * 5000, "a\0b"], ids=lambda path: path[:10])
def test_what_is_not_in_the_repository_has_no_size(tmp_path, path):
    write(tmp_path, chart(folder="outside", values="big: " + "x" * 4000))
    files = {f"apps/{name}.yaml": application(name=name, path="chart") for name in "ab"} | chart()
    files |= {"apps/c.yaml": application(name="c", path=path), "link": Link("../outside")}
    assert found_and_started(tmp_path / "repository", files) == ("abc", "abc")
