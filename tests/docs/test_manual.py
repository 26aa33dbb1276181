"""The manual says what the product does."""

import re
import shlex
import subprocess
import tomllib
from pathlib import Path

import pytest

from preflight.cli.main import COMMANDS, build_parser
from preflight.model.files import SourceFile
from preflight.rules.registry import all_rules
from preflight.settings.config import Config, parse_config
from tests.builders import write
from tests.command import found, preflight

ROOT = Path(__file__).resolve().parents[2]
PAGES = [
    *sorted(ROOT.glob("*.md")),
    *sorted(ROOT.glob("docs/*.md")),
    *(rule.page_path for rule in all_rules().values()),
]
KUBERNETES = re.compile(r"Kubernetes [\d.]+")


def blocks(page, language):
    return re.findall(rf"^```(?:{language})\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def commands(language):
    """The words of each preflight command, and the lines below it."""
    texts = (block.replace("\\\n", "") for page in PAGES for block in blocks(page, language))
    pattern = r"^(?:\$ )?(?:scripts/)?preflight (.*)\n((?:(?!\$ |preflight ).*\n)*)"
    found = (match for text in texts for match in re.findall(pattern, text, re.MULTILINE))
    return [(shlex.split(re.split(r" [>|] ", line)[0], comments=True), output) for line, output in found]


def on_the_examples():
    for words, output in commands("console"):
        if re.search("examples/|explain", str(words)):
            yield pytest.param(words, output, marks=[pytest.mark.real] * ("examples/shop" in words))


@pytest.mark.parametrize(("words", "output"), list(on_the_examples()))
def test_commands_on_the_examples_run_and_print_what_is_shown(words, output, monkeypatch, request):
    if request.node.get_closest_marker("real"):
        request.getfixturevalue("one_api_server")
    monkeypatch.chdir(ROOT)
    outcome = preflight(*words)
    assert outcome.code < 2, outcome.err
    assert KUBERNETES.sub("", outcome.out) == KUBERNETES.sub("", output) or not output


@pytest.mark.real
@pytest.mark.usefixtures("helm_on_path")
def test_the_example_of_a_diff_prints_what_is_shown(monkeypatch):
    monkeypatch.setenv("PREFLIGHT", "preflight")
    printed = subprocess.check_output([ROOT / "scripts/example-diff"], text=True)
    assert f"$ scripts/example-diff\n{printed}" in blocks(ROOT / "README.md", "console")


@pytest.mark.parametrize("words", [words for words, _ in commands("console|sh|bash")], ids=" ".join)
def test_every_command_parses(words):
    assert build_parser().parse_args(words).command == words[0]


@pytest.mark.parametrize("command", COMMANDS)
def test_every_flag_is_documented(command, capsys):
    with pytest.raises(SystemExit):
        build_parser().parse_args([command, "--help"])
    manual = "".join(page.read_text() for page in ROOT.glob("docs/*.md"))
    assert [
        flag for flag in re.findall(r"--[a-z][a-z-]+[a-z]\b(?!-)", capsys.readouterr().out) if flag not in manual
    ] == []


def test_every_config_key_is_documented_and_every_example_loads():
    table = re.findall(r"^\| `([a-z-]+)` \|", (ROOT / "docs/config.md").read_text(), re.MULTILINE)
    assert sorted(table) == sorted(field.replace("_", "-") for field in Config._fields)
    for text in (block for page in PAGES for block in blocks(page, "toml")):
        if "source" not in tomllib.loads(text):
            assert parse_config(SourceFile("example", text.encode())) != Config()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(
        r"\]\((?!https?:|#)([^)#\s]+)", re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
    )
    assert [link for link in links if not (page.parent / link).exists()] == []


@pytest.mark.parametrize(
    "rule", [r for r in all_rules().values() if r.group == "values" and r.id != "values-unused"], ids=lambda r: r.id
)
def test_the_before_of_a_values_rule_is_found_and_its_after_is_not(rule, tmp_path):
    before, after = (found(write(tmp_path, {"values.yaml": text})) for text in blocks(rule.page_path, "yaml"))
    assert ([line.split()[1] for line in before], after) == ([rule.id], [])
