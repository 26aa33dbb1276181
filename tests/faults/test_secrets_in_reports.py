import subprocess

import pytest

from preflight.report.formats import FORMATS
from tests.builders import REPO_URL, application, chart, write
from tests.command import preflight
from tests.servers.content import GitRepository

HEAD = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: s\n"
BESIDE_THE_FIX = HEAD + "  annotations: {a: 1}\nstringData:\n  password: hunter2\n"
ON_ONE_LINE = "{apiVersion: v1, kind: Secret, metadata: {name: s, annotations: {a: 1}}, data: {p: hunter2}}\n"
BROKEN = [
    HEAD + "stringData:\n  password: hunter2: x\n",
    HEAD + "stringData:\n  password: *hunter2\n",
    HEAD + "stringData:\n  key: |\n    first\nhunter2\ntype: Opaque\n",
]


@pytest.fixture
def check(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path, {"app.yaml": application("path: d")}))
    return lambda *words: preflight("check", "--offline", "--repo-url", REPO_URL, *words)


@pytest.mark.parametrize("secret", [BESIDE_THE_FIX, ON_ONE_LINE, *BROKEN])
def test_no_format_shows_a_value(secret, check, tmp_path):
    write(tmp_path, {"d/s.yaml": secret})
    for words in [*(["--format", name] for name in FORMATS), ["--diff"]]:
        outcome = check(*words)
        assert outcome.code == 1 and "d/s.yaml" in outcome.out + outcome.err
        assert "hunter2" not in outcome.out + outcome.err, words


@pytest.mark.parametrize("secret", BROKEN)
@pytest.mark.parametrize("name", ["text", "json"])
def test_nor_does_bisect(secret, name, tmp_path):
    outcome = preflight("bisect", write(tmp_path, {"s.yaml": secret}) / "s.yaml", "--format", name)
    assert outcome.code == 1 and "***" in outcome.out and "hunter2" not in outcome.out


def test_a_patch_with_less_context_still_applies(check, tmp_path):
    write(tmp_path, {"d/s.yaml": BESIDE_THE_FIX})
    subprocess.run(["git", "apply"], input=check("--diff").out, text=True, check=True)
    assert check().code == 0


def test_an_edit_that_no_patch_can_show_is_left_to_fix(check, tmp_path):
    write(tmp_path, {"d/s.yaml": ON_ONE_LINE})
    outcome = check("--diff")
    assert outcome.out == "" and "a patch would show a Secret's value" in outcome.err
    assert check("--fix").code == 0 and "hunter2" in (tmp_path / "d/s.yaml").read_text()


@pytest.mark.real
@pytest.mark.usefixtures("helm_on_path")
@pytest.mark.parametrize("value", ["{{ .Values.password }}", '"user: me\\npassword: {{ .Values.password }}\\n"'])
def test_nor_is_the_line_shown_from_which_a_template_gets_it(value, check, tmp_path):
    values = "replicas: 1\nreplicas: 2\nmode: a\npassword: hunter2\nlabels: {a: 1, a: 2, pass: hunter2}\n"
    write(tmp_path, chart(f"{HEAD}stringData:\n  p: {value}\n", values) | {"app.yaml": application("path: chart")})
    report = check("--notes").out
    assert "labels: {a: 1, a: 2, pass: ***}" in report
    assert "hunter2" not in report + check("--format", "markdown").out + check("--diff", "--notes").out


@pytest.mark.parametrize("line", ["password: 1.987650", "apiKey: 1.987650", "botToken: 19876543210987654321098"])
def test_nor_a_password_as_helm_would_print_it(line, tmp_path):
    file = write(tmp_path, {"values.yaml": f"{line} # for the database\n"}) / "values.yaml"
    reports = "".join(preflight("check", file, "--notes", "--format", name).out for name in FORMATS)
    assert "number-changes" in reports and "98765" not in reports


def test_nor_does_the_history_of_a_file(tmp_path):
    repository = GitRepository(tmp_path)
    repository.commit({"s.yaml": HEAD})
    repository.commit({"s.yaml": BROKEN[0]})
    repository.commit({"s.yaml": BROKEN[0].replace("hunter2", "rotated")})
    outcome = preflight("bisect", tmp_path / "s.yaml", "--history")
    assert "+   password: ***" in outcome.out and "hunter2" not in outcome.out


@pytest.mark.real
@pytest.mark.usefixtures("helm_on_path")
@pytest.mark.parametrize("values", ["password: hunter2: x\n", "{password: hunter2@x, a: 1, a: 2}\n"])
def test_nor_a_password_that_a_template_encodes_or_never_gets(values, check, tmp_path):
    template = HEAD + "stringData:\n  p: {{ .Values.password | sha256sum }}\n"
    write(tmp_path, chart(template, values) | {"app.yaml": application("path: chart")})
    report = check("--notes").out
    assert "password: ***" in report and "hunter2" not in report


@pytest.mark.real
@pytest.mark.usefixtures("helm_on_path")
def test_nor_the_line_of_an_env_file_that_kustomize_quotes(check, tmp_path):
    kustomization = "secretGenerator: [{name: s, envs: [s.env]}]\n"
    write(tmp_path, {"d/kustomization.yaml": kustomization, "d/s.env": b"A=hunter2\xe9\n"})
    report = check().out
    assert "invalid utf8" in report and "hunter2" not in report and " ".join(map(str, b"hunter2")) not in report


@pytest.mark.parametrize(
    "line",
    [
        "password: *hunter2",
        "password: !!int hunter2",
        "password:hunter2",
        "dsn: @hunter2",
        "secret: *hunter2 # new",
    ],
)
def test_nor_a_password_that_breaks_its_file(line, tmp_path):
    file = write(tmp_path, {"values.yaml": f"db:\n  port: 1\n  {line}\n  user: a\n"}) / "values.yaml"
    reports = [preflight("check", file, "--format", name) for name in FORMATS]
    reports += [preflight("bisect", file, "--format", name) for name in ("text", "json")]
    assert [it.out for it in reports if it.code != 1 or "hunter2" in it.out] == []


@pytest.mark.real
@pytest.mark.usefixtures("helm_on_path")
@pytest.mark.parametrize("has_application", [True, False])
@pytest.mark.parametrize(
    ("value", "lines"),
    [
        ("{{ .Values.db.word }}", "word: hunter2\n  word: swordfish"),
        ("{{ .Values.db.word | quote }}", "word: hunter2\n  word: ''"),
        ('{{ get (get .Values "db") "word" }}', "word: hunter2\n  word: swordfish"),
        ("{{ .Values.db.word }}", "word: @hunter2"),
        ("{{ .Values.db.word }}", "word: *hunter2"),
        ("{{ .Values.db.word }}", "  word: hunter2"),
        ("{{ toJson .Values.db | quote }}", "word: @hunter2"),
        ('{{ include "word" . }}', "word: @hunter2"),
    ],
)
def test_nor_a_value_that_does_not_reach_its_secret(value, lines, has_application, check, tmp_path):
    helper = {"templates/_word.tpl": '{{ define "word" }}{{ .Values.db.word }}{{ end }}'}
    files = chart(f"{HEAD}stringData:\n  p: {value}\n", f"db:\n  port: 1\n  {lines}\n", files=helper)
    write(tmp_path, files | {"app.yaml": application("path: chart") if has_application else None})
    assert "word: ***" in check().out
    assert [name for name in FORMATS if "hunter2" in check("--format", name).out] == []


@pytest.mark.real
@pytest.mark.usefixtures("helm_on_path")
def test_a_broken_line_that_feeds_no_secret_is_shown(check, tmp_path):
    template = HEAD + "  labels: {team: {{ .Values.team }} }\nstringData:\n  p: {{ .Values.word }}\n"
    write(tmp_path, chart(template, "word: hunter2\nteam: @shop\n") | {"app.yaml": application("path: chart")})
    assert "team: @shop" in check().out
