import pytest

from tests.builders import MARKED, REPO_URL, application, chart, write
from tests.command import preflight, report

ANNOTATED = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n  annotations: {{ toJson .Values.pod.notes }}\n"
PROD = "replicas: 2\npod:\n  name: a\n  notes:\n    team: web\n    port: 9090\n"


@pytest.fixture(autouse=True)
def _in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def bisected(folder, text, *words):
    write(folder, {"values.yaml": text})
    return preflight("bisect", "values.yaml", "--format", "json", *words)


def test_the_json_contract(tmp_path):
    outcome = bisected(tmp_path, f"a: 1\n{MARKED}b:\n  kind: x\n")
    expected = {"verdict": "argocd-only", "lines": [3, 5, 6], "context": [2, 4], "reproducer": MARKED, "fix_lines": [6]}
    assert outcome.code == 1
    assert outcome.json.items() >= (expected | {"version": 1}).items()
    assert outcome.json["causes"][0].items() >= expected.items()
    assert outcome.json["evaluations"] > 1


@pytest.mark.parametrize(
    ("text", "verdict", "code"),
    [("a: 1\n", "passes", 0), ("", "passes", 0), ("a: 1\nb: @\n", "helm-only", 1), (f"{MARKED}b: @\n", "both", 1)],
)
def test_verdicts(tmp_path, text, verdict, code):
    outcome = bisected(tmp_path, text)
    assert (outcome.json["verdict"], outcome.code) == (verdict, code)


def test_every_independent_cause(tmp_path):
    result = bisected(tmp_path, "a: 1\nb: *gone\nc: 3\nd: .inf\n").json
    assert [cause["lines"] for cause in result["causes"]] == [[2], [4]]
    assert result["fix_lines"] == [2, 4]


def test_text_shows_the_lines_why_and_the_fix(tmp_path):
    write(tmp_path, {"values.yaml": MARKED})
    out = preflight("bisect", "values.yaml").out
    for part in (
        "Argo CD 3.4.3",
        "     1 : controller:",
        "     2 |   kind: Deployment",
        "why:",
        '"metadata":  on line 5',
    ):
        assert part in out


class TestRun:
    TEXT = "a:\n  one: 1\n  two: 2\nb: 3\nc: 4\n"

    @pytest.mark.parametrize("candidate", ["{}", '"{}"', "'{}'"])
    def test_a_command_is_the_predicate(self, tmp_path, candidate):
        result = bisected(tmp_path, self.TEXT, "--run", f"! (grep -q two {candidate} && grep -q c: {candidate})").json
        assert (result["verdict"], result["lines"], result["context"]) == ("command", [3, 5], [1])

    @pytest.mark.parametrize("skip", ["exit 125", "sleep 30"])
    def test_a_skip_or_a_time_out_is_never_progress(self, tmp_path, skip):
        command = f"grep -q two {{}} || exit 0; grep -q b: {{}} || {skip}; exit 1"
        result = bisected(tmp_path, self.TEXT, "--run", command, "--timeout", "0.5").json
        assert result["reproducer"] == "a:\n  two: 2\nb: 3\n"

    @pytest.mark.parametrize(
        ("command", "cause"), [("false", "empty file too"), ("exit 125", "125"), ("no-such-program", "not found")]
    )
    def test_a_useless_predicate_is_refused(self, tmp_path, command, cause):
        code, out, err = bisected(tmp_path, self.TEXT, "--run", command)
        assert (code, out) == (2, "")
        assert cause in err

    def test_a_files_name_runs_nothing(self, tmp_path):
        write(tmp_path, {"$(touch ran).yaml": self.TEXT})
        assert preflight("bisect", "$(touch ran).yaml", "--run", '! grep -q two "{}"').code == 1
        assert not (tmp_path / "ran").exists()


@pytest.mark.real
@pytest.mark.usefixtures("helm_on_path")
class TestThroughTheRender:
    @pytest.fixture(autouse=True)
    def _repository(self, tmp_path):
        app = application("path: chart\nhelm:\n  valueFiles: [../values.yaml]")
        write(tmp_path, {"app.yaml": app, **chart(ANNOTATED, "pod: {notes: {}}\n")})

    def test_the_line_for_which_helm_succeeds_and_argocd_fails(self, tmp_path):
        result = bisected(tmp_path, PROD, "--app", "app.yaml").json
        assert (result["verdict"], result["lines"], result["context"]) == ("argocd-only", [6], [2, 4])

    def test_it_passes_where_labels_carry_the_mark(self, tmp_path):
        assert bisected(tmp_path, PROD, "--app", "app.yaml", "--argocd", "2.12.3").json["verdict"] == "passes"

    def test_a_file_that_the_application_does_not_read(self, tmp_path):
        write(tmp_path, {"values.yaml": "", "other.yaml": PROD})
        assert "no Application from --app reads" in preflight("bisect", "other.yaml", "--app", "app.yaml").err

    @pytest.mark.parametrize(
        ("helm", "place"),
        [
            ("valueFiles: [../values.yaml]", ("values.yaml", 6)),
            ("values: |\n" + "".join(f"    {line}\n" for line in PROD.splitlines()), ("app.yaml", 20)),
            ("valuesObject:\n" + "".join(f"    {line}\n" for line in PROD.splitlines()), ("app.yaml", 20)),
        ],
    )
    def test_check_bisects_on_its_own(self, tmp_path, helm, place):
        write(tmp_path, {"values.yaml": PROD, "app.yaml": application(f"path: chart\nhelm:\n  {helm}")})
        errors = [f for f in report("--repo-url", REPO_URL)["findings"] if f["severity"] == "error"]
        assert [(error["path"], error["line"]) for error in errors] == [place]


def test_the_search_stops_at_the_limit_on_causes_and_says_so(tmp_path):
    result = bisected(tmp_path, "".join(f"key{number}: @\n" for number in range(500))).json
    assert (len(result["causes"]), result["has_more_causes"], result["fix_lines"]) == (50, True, [])


SOUND = 'a:\n  b: 1\n  c:\n    d: 2\n    # Write "" for none\n    e: "x"\n  f:\n  - g: 1\n    h: 2\ni: 3\n'


@pytest.mark.parametrize(
    ("line", "broken"),
    [
        (2, '  b: "1'),
        (2, "\tb: 1"),
        (3, "  c"),
        (3, "   c:"),
        (4, "    d: [2"),
        (7, " f:"),
        (9, "     h: 2"),
        (9, "    h 2"),
    ],
)
def test_one_slip_is_one_cause_with_one_line_to_change(tmp_path, line, broken):
    lines = SOUND.splitlines()
    lines[line - 1] = broken
    result = bisected(tmp_path, "\n".join(lines) + "\n").json
    assert (len(result["causes"]), result["fix_lines"]) == (1, [line])
    assert line in result["lines"]


def test_a_syntax_error_and_the_markers_are_two_causes(tmp_path):
    result = bisected(tmp_path, f"{MARKED}b: @\n").json
    assert [(cause["verdict"], cause["lines"]) for cause in result["causes"]] == [
        ("helm-only", [6]),
        ("argocd-only", [2, 4, 5]),
    ]
    assert (result["verdict"], result["fix_lines"]) == ("both", [5, 6])


def test_utf16_has_the_same_lines(tmp_path):
    result = bisected(tmp_path, MARKED.encode("utf-16")).json
    assert (result["lines"], result["fix_lines"]) == ([2, 4, 5], [5])
