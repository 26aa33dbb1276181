"""No input crashes a reader or a glob matcher, and no error gives away a value."""

import contextlib

from hypothesis import given
from hypothesis import strategies as st

from preflight.argocd.globs.dialects import doublestar_match, gobwas_match, path_match
from preflight.argocd.globs.gobwas.matchers import GlobCrash
from preflight.argocd.releases import find_release
from preflight.argocd.repo_server.verdicts import read_alone
from preflight.documents.stream import readable_documents
from preflight.helm.values import read_values
from preflight.model.files import SourceFile
from tests.differential import vocabulary as words
from tests.differential.chance import Chance
from tests.differential.files import generate_file

PIECES = [*words.KEYS, *words.UNUSUAL_SCALARS, *words.TAGS, *words.UNUSUAL_SEPARATORS, words.MARKER_COMMENTS]
soup = st.lists(st.sampled_from(words.FRAGMENTS) | st.sampled_from(PIECES).map(str.encode), max_size=25).map(b"".join)
generated = st.integers(0).map(lambda number: generate_file(Chance("fuzz", number)).content)
marks = st.sampled_from([b"", b"", b"{", b"\xef\xbb\xbf", b"\xef\xbb\xbf" * 2, b"\xff\xfe", b"\xfe\xff"])
contents = st.builds(bytes.__add__, marks, soup | generated | st.binary(max_size=60))
patterns = st.text("ab/.*?[]{},!^-\\é\udc80\0", max_size=30)


def faults(file):
    """(message, place) for each reader that rejects the file."""
    errors = [read_values(file, major, default).error for major in (3, 4) for default in (False, True)]
    reads = [read_alone(file, find_release(version)) for version in ("2.8", "3.4")]
    return [(str(error), error.location) for error in errors if error] + [
        (read.verdict.error, read.fault) for read in reads if not read.verdict.ok
    ]


@given(contents, st.sampled_from(["values.yaml", "values.json"]))
def test_any_bytes_get_a_verdict_with_a_line_in_the_file(content, name):
    file = SourceFile(name, content)
    for _, place in faults(file):
        assert 1 <= place.line <= max(file.line_count, 1)
    for document in readable_documents(file):
        assert all(0 <= node.start <= node.end <= len(file.text) + 1 for _, node in document.walk())


@given(soup, soup, st.sampled_from(["a: %b", "--- %b", "a: !!int %b", "{{ %b }}: 1", "~: %b", "metadata: %b"]))
def test_no_error_quotes_a_value(before, after, line):
    content = before + b"\n" + line.encode() % b"hunter2" + b"\n" + after + words.MARKER_COMMENTS.encode()
    assert not any("hunter2" in message.partition("Kind=")[0] for message, _ in faults(SourceFile("a.yaml", content)))


@given(patterns, st.text("ab/.é", max_size=12))
def test_any_glob_gets_an_answer(pattern, path):
    with contextlib.suppress(GlobCrash):
        assert {match(pattern, path) for match in (doublestar_match, path_match, gobwas_match)} <= {True, False}


@given(st.text("ab/.", min_size=1, max_size=12), st.text("ab/.", max_size=12))
def test_a_glob_without_wildcards_matches_only_itself(pattern, path):
    for match in (gobwas_match, doublestar_match, path_match):
        assert match(pattern, pattern)
        assert match(pattern, path) == (pattern == path)


def test_globs_that_make_a_backtracking_matcher_hang_get_an_answer():
    for match in (gobwas_match, doublestar_match, path_match):
        assert not match("b" + "*a" * 25 + "*", "a" * 60)
        assert not match("{a,aa}" * 30 + "b", "a" * 50)
