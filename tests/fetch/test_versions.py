import json
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from preflight.fetch import versions
from tests.harness.tools import program

NUMBERS = ["0.0.0", "0.0.3", "0.0.4", "0.1.0", "0.2.3", "0.2.9", "0.3.0", "1.0.0", "1.2.0", "v1.2.3", "1.2.3+b"]
CANDIDATES = [*NUMBERS, "1.2.9", "1.3", "1.10.0", "2.0.0", "1.2.3-rc.2", "1.2.3-rc.10", "1.4.0-alpha", "2.0.0-0"]
OPERATORS = ["", "=", "!=", ">", "<", ">=", "=>", "<=", "=<", "~", "~>", "^"]
BOUNDS = ["*", "0", "0.0", "0.0.0", "0.0.3", "0.2", "0.2.3", "1", "1.x", "1.2", "1.2.*", "v1.2.3"]
BOUNDS += ["1.2.3-rc.2", "1.2-rc.2", "1.x.x-0"]
COMPOUND = [">=1.2, <2", ">= 1.2 < 1.3", "1.2 - 1.3", "^0.2 || ^1.3", ">=1.0.0-0 <2.0.0", "*-0", ">1.0,<=1.2.3"]
COMPOUND += ["*-0, !=1.2"]


@pytest.mark.real
def test_ranges_agree_with_helm(tmp_path):
    ranges = [operator + bound for operator in OPERATORS for bound in BOUNDS] + COMPOUND
    (tmp_path / "templates").mkdir()
    (tmp_path / "Chart.yaml").write_text("apiVersion: v2\nname: x\nversion: 1.0.0\n")
    (tmp_path / "values.yaml").write_text(json.dumps({"ranges": ranges, "versions": CANDIDATES}))
    (tmp_path / "templates/a.yaml").write_text(
        "a: b\n{{ range $r := .Values.ranges }}#>"
        "{{ range $.Values.versions }}{{ if semverCompare $r . }} {{ . }}{{ end }}{{ end }}\n{{ end }}"
    )
    output = subprocess.check_output([program("helm"), "template", tmp_path], text=True)
    observed = [set(line.split()[1:]) for line in output.splitlines() if line.startswith("#>")]
    assert {text: set(versions.matching(text, CANDIDATES)) for text in ranges} == dict(
        zip(ranges, observed, strict=True)
    )


@pytest.mark.parametrize("text", ["1.2.3", "v1.2", "main", "", "release-1.x", "1.x,", "abc1234", "1234567"])
def test_what_is_not_a_range(text):
    assert not versions.is_range(text)


def test_order():
    assert versions.newest_first(["1.9.0", "latest", "1.10.0-rc.1", "v1.10.0"]) == ["v1.10.0", "1.10.0-rc.1", "1.9.0"]


PIECES = [*OPERATORS, *BOUNDS, ".", ",", " ", " - ", "||", "-", "+", "01", "٣", "\n", "9" * 400]


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_any_text_selects_some_of_the_candidates_in_order(text):
    found = versions.matching(text, [*CANDIDATES, text])
    assert found == [version for version in versions.newest_first([*CANDIDATES, text]) if version in found]
