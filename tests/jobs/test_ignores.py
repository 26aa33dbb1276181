import pytest

from preflight.model.files import SourceFile
from preflight.model.findings import Finding, Severity
from preflight.triage.ignores import apply_ignores

IGNORE = "# preflight: ignore[some-rule]"


def finding_on(file, line, **fields):
    return Finding(Severity.ERROR, file.at(line), "message", rule="some-rule", **fields)


def is_hidden(data, line):
    return apply_ignores([finding_on(SourceFile("a.yaml", data), line)], [], report_unused=False) == ([], 1)


@pytest.mark.parametrize(
    ("text", "line", "hidden"),
    [
        (f"a: 1  {IGNORE}\nb: 2\n", 1, True),
        (f"a: 1  {IGNORE}\nb: 2\n", 2, False),
        (f"{IGNORE}\na: 1\nb: 2\n", 2, True),
        (f"{IGNORE}\na: 1\nb: 2\n", 3, False),
        (f"{IGNORE}\n\na: 1\n", 3, False),
        (f"{IGNORE} because of X\n# more reasons\na: 1\n", 3, True),
        (f"{IGNORE}\n# metadata:\na: 1\n", 2, True),
        (f"a: 1\n{IGNORE}", 1, False),
        ("a: 1 #preflight:ignore[other, some-rule]", 1, True),
        ("a: 1 # preflight: ignore[other]", 1, False),
        (f'é: "😀 {IGNORE}"\n', 1, False),
        (f"é: '😀' {IGNORE}\n", 1, True),
        (f"a: 'one\n  {IGNORE}\n  two'\n", 2, False),
        (f"a: it's  {IGNORE}\n", 1, True),
        (f"a: |\n  {IGNORE}\n  text\n", 3, False),
        (f"a: |  {IGNORE}\n  one\n  two\nb: 1\n", 3, True),
        (f"a: |  {IGNORE}\n  one\n  two\nb: 1\n", 4, False),
        (f"{IGNORE}\na: >\n  one\n", 3, True),
        (f"a: |\n  text\n{IGNORE}\nb: 1\n", 4, True),
        (f"helm:\n  values: |\n    a: 1  {IGNORE}\n", 3, True),
        (f"{{{{- if .Values.a }}}}\n`\nb: 1  {IGNORE}\n", 3, True),
    ],
)
@pytest.mark.parametrize(("encoding", "ending"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_what_a_comment_covers(text, line, hidden, encoding, ending):
    assert is_hidden(text.replace("\n", ending).encode(encoding), line) is hidden


def test_works_in_a_file_that_is_not_utf8():
    assert is_hidden(f"a: é  {IGNORE}\n".encode("latin-1"), 1)


def test_any_line_of_the_finding_or_a_related_place_will_do():
    values = SourceFile("values.yaml", f"a: 1\nb: 2  {IGNORE}\n".encode())
    application = SourceFile("app.yaml", f"path: x  {IGNORE}\n".encode())
    findings = [finding_on(values, 1, other_lines=(2,)), finding_on(values, 1, related=(application.at(1),))]
    assert apply_ignores(findings, [values, application], report_unused=True) == ([], 2)


@pytest.mark.parametrize(
    ("comment", "message"),
    [
        ("ignore[some-rule, unused-ignore]", "ignores unused-ignore, which reports nothing here"),
        ("ignore[some-rule, nonsense]", "ignores nonsense, which is not a rule"),
        ("ignore[some-rule] # preflight: ignore", "names no rule"),
    ],
)
def test_unused_comments_are_reported(comment, message):
    file = SourceFile("a.yaml", f"a: 1\nb: 1  # preflight: {comment}\n".encode())
    [report], hidden = apply_ignores([finding_on(file, 2)], [file], report_unused=True)
    assert (report.rule, report.line, hidden) == ("unused-ignore", 2, 1)
    assert message in report.message
    assert apply_ignores([], [file], report_unused=False) == ([], 0)


def test_a_misspelt_rule_gets_the_right_spelling():
    file = SourceFile("a.yaml", b"# preflight: ignore[unused_ignore]\n")
    assert apply_ignores([], [file], report_unused=True)[0][0].fix == "write unused-ignore"
