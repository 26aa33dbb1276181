"""Expanding an ApplicationSet costs time in proportion to its Applications, Helm's part included."""

from functools import partial

import pytest

from preflight.rules.registry import run_rules
from tests.applicationsets.examples import git, listed, matrix
from tests.applicationsets.support import application_set, expanded
from tests.builders import write
from tests.harness.tools import program

SHOWS = ["{{ .app | upper }}", '{{ index .values "folder" }}', "{{ toYaml .labels }}", "{{ index .path.segments 1 }}"]
VALUES = {"folder": "{{ .path.basename | normalize }}"}
GENERATORS = {
    "files": lambda count: git("files", "apps/*/config.yaml", values=VALUES),
    "matrix": lambda count: matrix(
        listed(*({"name": f"a{n}"} for n in range(count))), git("files", "apps/{{ .name }}/*.yaml", values=VALUES)
    ),
}


def expand_and_judge(document, folder, count):
    expansion = expanded(document, folder, program("helm"))
    assert (len(expansion.applications), list(run_rules("applicationsets", expansion))) == (count, [])


@pytest.mark.parametrize("kind", GENERATORS)
def test_ten_times_the_applications(race, tmp_path, kind):
    def job(count):
        files = {f"apps/a{n}/config.yaml": f"app: a{n}\nlabels: {{team: t{n}}}\n" for n in range(count)}
        document = application_set("set", [GENERATORS[kind](count)], "{{ .app }}", SHOWS, goTemplate=True)
        return partial(expand_and_judge, document, write(tmp_path / str(count), files), count)

    costs = race(3, hundred=job(100), thousand=job(1000))
    assert costs["thousand"].seconds <= 12 * costs["hundred"].seconds
