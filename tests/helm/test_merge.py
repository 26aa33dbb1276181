import json
import random
import tarfile

import pytest

from preflight.files.tree import Tree
from preflight.helm.chart import load_chart
from preflight.helm.merge import Dialect, final_values, user_values
from preflight.helm.values import read_values
from preflight.model.files import SourceFile
from tests.helm.probe import HELMS, real_values, write_chart


def values_of(text, path="user.yaml"):
    return read_values(SourceFile(path, text.encode()), 3).values


def some_values(chance, depth=2):
    choices = [None, None, chance.randrange(99), [1], *[{}] * depth * 2]
    table = {name: chance.choice(choices) for name in chance.sample("abcd", 3)}
    return {name: some_values(chance, depth - 1) if value == {} else value for name, value in table.items()}


def some_layer(chance, *subchart_path):
    layer = some_values(chance)
    if chance.random() < 0.4:
        layer["global"] = some_values(chance, 0)
    if subchart_path and chance.random() < 0.7:
        layer[subchart_path[0]] = some_layer(chance, *subchart_path[1:])
    return layer


@pytest.mark.real
@pytest.mark.parametrize("version", HELMS)
@pytest.mark.parametrize("seed", range(12))
def test_generated_charts_get_the_values_that_the_real_helm_gives(version, seed, tmp_path):
    chance = random.Random(seed)
    key = chance.choice(["mid", "other"])
    declaration = {"name": "mid", "condition": "on", "import-values": [{"child": "a", "parent": "b.taken"}]}
    declared = [declaration | {"alias": key}] if key == "other" or chance.random() < 0.7 else []
    top = write_chart(tmp_path / "top", "top", some_layer(chance, key, "low"), declared)
    write_chart(top / "charts/mid", "mid", some_layer(chance, "low"), [{"name": "low"}] * chance.randrange(2))
    write_chart(top / "charts/mid/charts/low", "low", some_layer(chance))
    user = json.dumps(some_layer(chance, key, "low") | {"on": chance.random() < 0.85})
    (tmp_path / "user.yaml").write_text(user)

    modelled = final_values(load_chart(Tree(top)), values_of(user), Dialect.of(version))
    assert modelled.plain() == real_values(version, top, "-f", tmp_path / "user.yaml")


def test_the_winning_node_knows_its_file_and_line():
    merged = user_values([values_of("a:\n  b: 1\n  c: 2\n", "first.yaml"), values_of("\na:\n  c: 3\n", "second.yaml")])
    places = [(merged.get("a", name).file.path, merged.get("a", name).line) for name in "bc"]
    assert places == [("first.yaml", 2), ("second.yaml", 3)]


def test_a_packaged_subchart_is_loaded_under_each_alias(tmp_path):
    aliases = [{"name": "db", "alias": "main"}, {"name": "db", "alias": "spare"}]
    top = write_chart(tmp_path / "top", "top", {"spare": {"size": 2}}, aliases)
    (top / "charts").mkdir()
    with tarfile.open(top / "charts/db-1.0.0.tgz", "w:gz") as archive:
        archive.add(write_chart(tmp_path / "db", "db", {"size": 1}), "db")

    chart = load_chart(Tree(top))
    values = final_values(chart, values_of(""), Dialect.of("3.19.0"))
    assert chart.is_complete
    assert [values.get(name, "size").plain() for name in ("main", "spare")] == [1, 2]
    assert chart.find("top/charts/spare/values.yaml")[1].path == "charts/db-1.0.0.tgz/values.yaml"


def test_a_broken_archive_makes_the_chart_incomplete(tmp_path):
    top = write_chart(tmp_path / "top", "top", {})
    (top / "charts").mkdir()
    (top / "charts/db-1.0.0.tgz").write_bytes(b"not an archive")
    assert not load_chart(Tree(top)).is_complete
