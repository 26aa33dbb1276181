"""Errors and nodes point at the line that a person must look at, however the file was saved."""

import pytest

from preflight.argocd.releases import find_release
from preflight.argocd.repo_server.verdicts import read_alone
from preflight.helm.values import read_values
from preflight.model.files import SourceFile

HEAD = "# café 😀\nnom: crème brûlée\n"
SAVED = {
    "lf": lambda text: text.encode(),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "bom-crlf-no-final-newline": lambda text: text.rstrip("\n").replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16be-crlf": lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode("utf-16-be"),
}
# The line at fault ends in `# here`.
FAULTS = {
    "mapping values are not allowed": "a: 1\n  b: 2 # here\nc: 3\n",
    "did not find expected key": "a:\n    b: 'c'\n  d: 2 # here\ne: 3\n",
    "did not find expected '-' indicator": "a:\n  - 'b'\n  c: 2 # here\ne: 3\n",
    "could not find expected ':'": "a: 1\nb # here\n\n# c\nd: 2\n",
    "cannot start any token": "a:\n\tb: 1 # here\nc: 2\n",
    "tab character that violates indentation": "a:\n  b: 1\n\tc: 2 # here\nd: 3\n",
    "tab character where an indentation space": "a: |\n\tb # here\nc: 2\n",
    "unexpected end of stream": 'a: "b # here\nc: 2\nd: 3\n',
    "expected key": 'a: "b # here\nc: 2\nd: "e"\n',
    "expected ',' or '}'": 'a: {\n  "b": 1\n  "c": 2 # here\n}\n',
    "did not find expected ',' or ']'": "a: [b, c # here\nd: 2\ne: 3\n",
    "did not find expected ',' or '}'": "a: {b: 1 # here\nd: 2\ne: 3\n",
    "did not find expected node content": "a: [b,\n  , c] # here\nd: 2\n",
    "block sequence entries are not allowed": "a: - b # here\nc: 2\n",
    "unknown escape character": 'a: [db:1]\nb: "c\\/d" # here\ne: 2\n',
    "expected comment or line break": "a: | b # here\nc: 2\n",
    "alphabetic or numeric character": "a: *.example.com # here\nc: 2\n",
    "unknown anchor": "a: 1\nb: *c # here\nd: 2\n",
    "contains itself": "a: &a\n  b: *a # here\nc: 2\n",
    "map merge requires": "a:\n  <<: b # here\nc: 2\n",
    "invalid map key": "a:\n  b: {{ .c }} # here\nd: 2\n",
    "unsupported map key": "a:\n  null: b # here\nc: 2\n",
    "unsupported value": "a:\n  b: .inf # here\nc: 2\n",
    "cannot decode": "a: !!int b # here\nc: 2\n",
    "control characters": "a: 1\nb: \x1b # here\nc: 2\n",
}
each_form = pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)


@each_form
@pytest.mark.parametrize("problem", FAULTS)
def test_a_helm_error_has_the_true_line(problem, save):
    for helm_major in (3, 4) if save("a\n").endswith((b"\n", b"a")) else (3,):
        error = read_values(SourceFile("values.yaml", save(HEAD + FAULTS[problem])), helm_major).error
        assert problem in str(error)
        assert error.location.text.endswith("# here")


@pytest.mark.parametrize("save", [SAVED["lf"], SAVED["crlf"], SAVED["bom"], SAVED["utf-16be-crlf"]])
@pytest.mark.parametrize("problem", FAULTS)
def test_an_argocd_error_in_a_later_document_has_the_true_line(problem, save):
    read = read_alone(SourceFile("app.yaml", save(f"{HEAD}kind: A\n---\n{HEAD}{FAULTS[problem]}")), find_release())
    assert problem in read.verdict.error
    assert read.fault.text.endswith("# here")


@each_form
def test_nodes_span_their_own_text(save):
    file = SourceFile("values.yaml", save(f"{HEAD}a:\n  é: [db:1, 'b']\nlast: 1.10\n"))
    for root in (read_values(file, 3).values, read_values(file, 4).values or read_values(file, 3).values):
        nodes = [root.get("nom"), root.key_at("a", "é"), root.get("a", "é"), root.get("last")]
        assert [file.text[node.start : node.end] for node in nodes] == ["crème brûlée", "é", "[db:1, 'b']", "1.10"]
        assert [node.line for node in nodes] == [2, 4, 4, 5]


def test_a_latin_1_file_is_refused_at_its_first_accent():
    error = read_values(SourceFile("values.yaml", "a: 1\nb: café\n".encode("latin-1")), 3).error
    assert (error.location.line, error.location.column) == (2, 7)
