import re
import subprocess
import sys
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from tests.action.manual import ROOT, example
from tests.harness.tools import program

ACTION = YAML(typ="safe").load(ROOT / "action.yml")
SCRIPTS = [step for step in ACTION["runs"]["steps"] if "run" in step]
WORKFLOWS = sorted(ROOT.glob(".github/workflows/*.y*ml"))


def assert_clean(*command, stdin=None):
    done = subprocess.run(command, cwd=ROOT, input=stdin, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.real
def test_actionlint_is_clean():
    # It reads action.yml for the workflow that uses it.
    assert_clean(program("actionlint"), "-shellcheck", program("shellcheck"), *WORKFLOWS)


@pytest.mark.real
@pytest.mark.parametrize("heading", ["A chart repository", "A GitOps repository"])
def test_actionlint_is_clean_on_the_manuals_workflows(heading):
    assert_clean(program("actionlint"), "-", stdin=example("action.md", heading))


@pytest.mark.real
@pytest.mark.parametrize("step", SCRIPTS, ids=lambda step: step["name"])
def test_shellcheck_is_clean_on_the_scripts_that_actionlint_leaves_out(step):
    assert_clean(program("shellcheck"), "--shell=bash", "-", stdin=step["run"])


def test_zizmor_is_clean():
    zizmor = Path(sys.executable).with_name("zizmor")
    assert_clean(zizmor, "--offline", "--strict-collection", ".github", "action.yml", ".pre-commit-hooks.yaml")


def test_inputs_reach_the_script_through_env_only():
    assert not any("${{" in step["run"] for step in SCRIPTS)
    given = {variable: re.match(r"\$\{\{ inputs\.(\S+)", value)[1] for variable, value in SCRIPTS[-1]["env"].items()}
    assert given == {f"INPUT_{name.upper().replace('-', '_')}": name for name in ACTION["inputs"] if name != "cache"}


def test_the_manual_lists_every_input_and_output():
    rows = re.findall(r"^\| (`.*?`) \|", (ROOT / "docs/action.md").read_text(), re.MULTILINE)
    assert {*ACTION["inputs"], *ACTION["outputs"]} <= set(re.findall(r"`(.*?)`", " ".join(rows)))
