import json
import os
import subprocess
import sys
import tarfile

import pytest

from tests.builders import CONFIG_MAP, MARKED, application, chart, write
from tests.command import found, preflight, report

IN_A_CHART = {"Chart.yaml": "apiVersion: v2\nname: demo\nversion: 1.0.0\n"}


@pytest.fixture(autouse=True)
def _in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def paths(*words):
    return [file["path"] for file in report(*words)["files"]]


def git(folder, *words):
    identity = ["-c", "user.name=preflight", "-c", "user.email=preflight@example.com"]
    subprocess.run(["git", "-C", folder, *identity, *words], check=True, capture_output=True)


def test_the_json_contract(tmp_path):
    write(tmp_path, {"a/values.yaml": MARKED, "b/values.yaml": "a: 1\n"})
    result = report("--argocd", "2.12.3")
    error = 'Failed to unmarshal "values.yaml": <nil>'
    assert (result["version"], result["argocd"], result["applications"]) == (1, "2.12.3", [])
    assert result["files"] == [
        {"path": "a/values.yaml", "helm": {"ok": True}, "argocd": {"ok": False, "error": error}},
        {"path": "b/values.yaml", "helm": {"ok": True}, "argocd": {"ok": True, "objects": 0}},
    ]
    expected = {"path": "a/values.yaml", "line": 5, "lines": [2, 4, 5], "related": [], "application": None}
    assert result["findings"][0].items() >= (expected | {"tool_error": error}).items()
    assert result["findings"][0]["fingerprint"]


def test_values_files_are_found_by_name_and_place(tmp_path):
    wanted = ["a-values.yml", "chart/ci/one.yaml", "chart/values.yaml", "x/values-prod.yml", "x/values.prod.yaml"]
    others = ["ci/build.yaml", "chart/templates/values.yaml", "values.json", "other.yaml", "chart/ci/notes.txt"]
    write(tmp_path, {**chart(""), **dict.fromkeys(wanted + others, "a: 1\n")})
    assert paths() == wanted


def test_paths_are_relative_to_one_folder_and_otherwise_start_with_the_target(tmp_path):
    write(tmp_path, {"a/values.yaml": "", "b/values.yaml": ""})
    assert paths("a") == ["values.yaml"]
    assert paths("./a", "--notes", "b/values.yaml") == ["./a/values.yaml", "b/values.yaml"]


def test_what_git_ignores_is_not_checked_unless_it_is_the_target(tmp_path):
    git(write(tmp_path, {".gitignore": "out/\n", "out/values.yaml": "", "values.yaml": ""}), "init")
    assert (paths(), paths("out")) == (["values.yaml"], ["values.yaml"])


def test_a_packaged_chart(tmp_path):
    write(tmp_path, chart("", MARKED))
    with tarfile.open("demo.tgz", "w:gz") as archive:
        archive.add("chart", "demo")
    assert found("demo.tgz") == ["warning values-read-as-manifest demo.tgz/values.yaml:5"]
    outcome = preflight("check", "demo.tgz", "--fix")
    assert outcome.code == 2
    assert "only to local files" in outcome.err


def test_a_git_url_at_a_tag(tmp_path):
    origin = write(tmp_path / "origin", chart("", MARKED))
    for words in (["init"], ["add", "."], ["commit", "-m", "Add"], ["tag", "v1"]):
        git(origin, *words)
    git(write(origin, {"chart/values.yaml": "a: 1\n"}), "commit", "-am", "Heal")
    assert found(f"file://{origin}@v1") == ["warning values-read-as-manifest chart/values.yaml:5"]
    assert found(f"file://{origin}") == []
    outcome = preflight("check", f"file://{origin}@v2")
    assert (outcome.code, outcome.out) == (2, "")
    assert "v2" in outcome.err


def test_standard_input():
    done = subprocess.run([sys.executable, "-m", "preflight", "check", "-"], input=MARKED.encode(), capture_output=True)
    assert done.returncode == 1
    assert b"--> <stdin>:5" in done.stdout


@pytest.mark.parametrize(
    ("flags", "code"),
    [([], 0), (["--fail-on", "warning"], 1), (["values.yaml"], 1), (["values.yaml", "--fail-on", "never"], 0)],
)
def test_exit_codes(tmp_path, flags, code):
    write(tmp_path, {"values.yaml": MARKED} | IN_A_CHART)
    assert preflight("check", *flags).code == code


def test_unchecked_is_shown_and_fails_only_when_strict(tmp_path):
    write(tmp_path, {"app.yaml": application("path: a\nplugin: {name: mine}"), "a/a.yaml": CONFIG_MAP})
    outcome = preflight("check")
    assert (outcome.code, preflight("check", "--strict").code) == (0, 1)
    assert "unchecked: Application demo" in outcome.out


def test_notes_are_shown_on_request(tmp_path):
    write(tmp_path, {"values.yaml": "mode: 0644\n"})
    assert "note[" not in preflight("check").out
    assert "note[number-changes]" in preflight("check", "--notes").out


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["gone.yaml"], "gone.yaml: No such file"),
        (["picture.png"], "picture.png: a binary file"),
        (["large.yaml"], "limit of 20 MB"),
        (["loop.yaml"], "loop.yaml: Too many levels"),
        (["empty"], "nothing to check"),
        (["picture.png", "--argocd", "1.8"], "unknown Argo CD release"),
        (["--kube-version", "--latest"], "--kube-version"),
        (["--kube-version", "new"], "not a Kubernetes version"),
        (["--app", "gone.yaml"], "gone.yaml: No such file"),
        (["--helm", "/nowhere/helm"], "no such program"),
        (["--fast"], "--fast"),
    ],
)
def test_bad_input_gets_one_line_and_exit_2(tmp_path, words, cause):
    write(tmp_path, {"picture.png": b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\1\0", "large.yaml": ""})
    os.truncate("large.yaml", 20_000_001)
    (tmp_path / "empty").mkdir()
    (tmp_path / "loop.yaml").symlink_to("loop.yaml")
    code, out, err = preflight("check", *words)
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert cause in err


def test_the_rest_of_a_tree_is_checked_and_nothing_outside_it_is_read(tmp_path):
    write(
        tmp_path,
        {"secret.yaml": "token: [hunter2\n", "repo/a/values.yaml": bytes(range(256)), "repo/values.yaml": MARKED},
    )
    (tmp_path / "repo/values-link.yaml").symlink_to("../secret.yaml")
    outcome = preflight("check", "repo", "--format", "json")
    assert outcome.code == 2
    assert [file["helm"]["ok"] for file in outcome.json["files"]] == [None, None, True]
    assert "hunter2" not in outcome.out + outcome.err


def test_a_named_link_out_of_its_repository_is_neither_read_nor_fixed(tmp_path):
    write(tmp_path, {"outside/values.yaml": MARKED, "repo/.preflight.toml": ""})
    (tmp_path / "repo/values.yaml").symlink_to("../outside/values.yaml")
    (tmp_path / "repo/folder").symlink_to("../outside")
    code, _, err = preflight("check", "repo/values.yaml", "repo/folder/values.yaml", "--fix")
    assert (code, err.count("leads outside"), (tmp_path / "outside/values.yaml").read_text()) == (2, 2, MARKED)


def test_a_link_to_what_git_ignores_is_not_followed(tmp_path):
    git(write(tmp_path, {".gitignore": ".env\n", ".env": "token: [hunter2\n"}), "init")
    (tmp_path / "values.yaml").symlink_to(".env")
    code, out, err = preflight("check")
    assert (code, "hunter2" in out + err, "git ignores" in err) == (2, False, True)


@pytest.mark.parametrize("name", ["text", "json", "sarif", "github", "markdown", "junit"])
def test_no_format_prints_the_file_that_argocd_would_quote(tmp_path, name):
    write(tmp_path, {"values.yaml": "password: hunter2\n" + "\n" * 5 + MARKED} | IN_A_CHART)
    out = preflight("check", "--format", name).out
    assert "values-read-as-manifest" in out
    assert "hunter2" not in out


def test_escapes_and_workflow_commands_stay_text(tmp_path):
    write(tmp_path, {"\x1b[2J\n::error::/values.yaml": MARKED.replace("# meta", "# ##[error]\u202e meta")})
    out = preflight("check", "--notes").out
    assert "\\x1b[2J\\n::error::/values.yaml:5" in out
    assert not any(active in out for active in ("\x1b", "##[", "\u202e", "\n::"))


def test_colour_can_be_forced_and_refused(tmp_path, monkeypatch):
    write(tmp_path, {"values.yaml": MARKED} | IN_A_CHART)
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.delenv("NO_COLOR", raising=False)
    assert "\x1b[33m" in preflight("check").out
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b" not in preflight("check").out


class TestFix:
    SAVED = "\ufeff# café\r\n" + MARKED.replace("\n", "\r\n").rstrip()
    FIXED = SAVED.replace("metadata:", '"metadata":  # quoted so that Argo CD skips this file')

    def test_it_keeps_every_other_byte_and_the_mode_and_is_idempotent(self, tmp_path):
        path = write(tmp_path, {"values.yaml": self.SAVED}) / "values.yaml"
        path.chmod(0o640)
        first = preflight("check", "values.yaml", "--fix")
        assert (first.code, "fixed[values-read-as-manifest]" in first.out) == (0, True)
        assert path.read_bytes() == self.FIXED.encode()
        status = path.stat()
        assert preflight("check", "values.yaml", "--fix").code == 0
        assert (path.stat().st_ino, path.stat().st_mode & 0o777, [entry.name for entry in tmp_path.iterdir()]) == (
            status.st_ino,
            0o640,
            ["values.yaml"],
        )

    def test_the_diff_writes_nothing_and_git_applies_it(self, tmp_path):
        path = write(tmp_path, {"a b/values.yaml": self.SAVED}) / "a b/values.yaml"
        (tmp_path / "a b/values-wide.yaml").write_text(MARKED, encoding="utf-16")
        patch = preflight("check", "a b", "--diff", "--notes").out
        assert path.read_bytes() == self.SAVED.encode()
        subprocess.run(["git", "apply"], input=patch.encode(), check=True)
        assert path.read_bytes() == self.FIXED.encode()

    def test_a_link_stays_a_link(self, tmp_path):
        write(tmp_path, {"real.yaml": MARKED} | IN_A_CHART)
        (tmp_path / "values.yaml").symlink_to("real.yaml")
        (tmp_path / "values-too.yaml").symlink_to("real.yaml")
        assert preflight("check", "--fix", "--fail-on", "warning").code == 0
        assert (tmp_path / "values.yaml").is_symlink()

    def test_without_a_safe_edit_it_says_what_to_do(self, tmp_path):
        text = "a: |\n  apiVersion: v1\n  kind: Pod\n  metadata: {}\n"
        path = write(tmp_path, {"values.yaml": text}) / "values.yaml"
        outcome = preflight("check", "values.yaml", "--fix")
        assert (outcome.code, path.read_text()) == (1, text)
        assert "directory.exclude" in outcome.out


def test_one_file_loads_no_heavy_library(tmp_path):
    write(tmp_path, {"values.yaml": MARKED})
    script = "import sys; from preflight.cli.main import main; main(['check', 'values.yaml']); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "preflight.helm.values" in loaded
    assert not {"git", "requests", "rich", "jinja2", "subprocess"} & set(loaded)


def test_a_tree_that_is_large_enough_for_workers_gets_the_same_report_and_fixes(tmp_path):
    padding = "# a remark\n" * 20_000
    kinds = [MARKED, "a: 1\na: 2\n", "a: [\n", "a: 1\n"]
    write(tmp_path, {f"{n}/values.yaml": kinds[n % 4] + padding for n in range(12)} | {"values.yaml": b"\1\2\0"})
    command = [sys.executable, "-m", "preflight", "check", "--format", "json"]
    one_core = subprocess.run(
        command, capture_output=True, preexec_fn=lambda: os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    )
    assert subprocess.run(command, capture_output=True).stdout == one_core.stdout
    assert len(json.loads(one_core.stdout)["findings"]) == 9
    assert len(json.loads(subprocess.run([*command, "--fix", "--notes"], capture_output=True).stdout)["fixed"]) == 3
