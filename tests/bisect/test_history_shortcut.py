from hypothesis import given, settings
from hypothesis import strategies as st

from preflight.argocd.releases import VERIFIED, find_release
from preflight.argocd.repo_server.verdicts import argocd_verdict
from preflight.bisect.history.shortcut import surely_fails
from preflight.model.files import SourceFile
from tests.servers.content import FAILING_VALUES

LINES = ["a: 1", "b:", "b: &b", "  kind: A", "kind: A", "Kind: A", '"kind": A', "kind : A", "<<: {kind: A}", "? kind"]
LINES += ["---", "--- {kind: A}", "...", "- a", "", "c: [", "c: |", "a: 1\rkind: A", "a: 1\x85kind: A", "{kind: A}"]
LINES += ["  a: 1", "null", "# +argocd:skip-file-rendering"]
MARKED = "# apiVersion: kind: metadata:"


def test_the_usual_failure_is_seen():
    for text in (FAILING_VALUES, "# é\n---\n\n" + FAILING_VALUES, "\ufeff" + FAILING_VALUES.replace("\n", "\r\n")):
        assert surely_fails(SourceFile("values.yaml", text.encode()))


@settings(max_examples=1000)
@given(st.lists(st.sampled_from(LINES), max_size=4), st.sampled_from(["values.yaml", "values.yaml", "values.txt"]))
def test_it_never_disagrees_with_the_full_reading(lines, name):
    file = SourceFile(name, "\n".join([MARKED, *lines, ""]).encode())
    if surely_fails(file):
        assert {argocd_verdict(file, find_release(release)).ok for release in VERIFIED} == {False}
