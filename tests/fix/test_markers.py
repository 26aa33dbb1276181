import json

import pytest
from hypothesis import assume, given

from preflight.argocd.releases import find_release
from preflight.argocd.repo_server.verdicts import argocd_verdict
from preflight.fix.markers import fix_markers
from preflight.helm.values import read_values
from preflight.model.files import SourceFile
from tests.values_strategies import values_files

RELEASE = find_release("2.12.3")
WHY = "  # quoted so that Argo CD skips this file"
IN_BLOCK = "text: |\n  kind: a\n  apiVersion: b\n"


def fixed(data):
    file = SourceFile("values.yaml", data)
    fix = fix_markers(file, read_values(file, 3), RELEASE)
    return fix and file.edited(fix.edits)


@given(values_files())
def test_argocd_accepts_the_fix_and_both_helms_read_the_same(data):
    before = SourceFile("values.yaml", data)
    assume(not argocd_verdict(before, RELEASE).ok and (after := fixed(data)))
    assert argocd_verdict(after, RELEASE).ok
    for major in (3, 4):
        assert read_values(after, major).values.plain() == read_values(before, major).values.plain()
    bare = after.with_text(after.text.replace(WHY, "", 1))
    assert bare.data.replace(b"\\x3a", b":").replace(b"\\u003a", b":").translate(None, b'" ') == data.translate(
        None, b'" '
    )


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("metadata: {}", '"metadata": {}' + WHY),
        ("metadata: {} # mine", '"metadata": {} # mine'),
        ("metadata: one\n  two", '"metadata": one\n  two'),
        ("metadata:\r\n  metadata: a", f'"metadata":{WHY}\r\n  "metadata": a'),
        ("podmetadata: {}", '"podmetadata": {}' + WHY),
        ("a: {metadata: 1}", 'a: {"metadata": 1}'),
        ("#  - metadata:", '#  - "metadata":' + WHY),
        ("a: |+\n  x\n\n# metadata:", 'a: |+\n  x\n\n# "metadata":' + WHY),
        ("metadata: |\n  a", '"metadata": |\n  a'),
        ("a: | # metadata:\n  x", "a: | # metadata :\n  x"),
        ("# - |-\r\n#   a:\r\n#\r\n#     metadata:", '# - |-\r\n#   a:\r\n#\r\n#     "metadata":'),
        ("# a: |\n#   x\n# b:\n#   metadata:", '# a: |\n#   x\n# b:\n#   "metadata":' + WHY),
        ("# Extra metadata: see below", "# Extra metadata : see below"),
        ('a: "metadata: 1"', 'a: "metadata\\x3a 1"'),
        ('# a: "metadata: 1"', '# a: "metadata\\x3a 1"'),
    ],
)
def test_each_place_has_its_spelling(line, expected):
    assert fixed(f"{IN_BLOCK}{line}\n".encode()).text == f"{IN_BLOCK}{expected}\n"


@pytest.mark.parametrize("line", ["  metadata: c", "a: 'metadata: 1'", "a: metadata:1", "# a: 'metadata: 1'"])
def test_no_edit_where_a_value_would_change(line):
    assert fixed(f"{IN_BLOCK}{line}\n".encode()) is None


def test_a_commented_example_is_the_same_once_uncommented():
    example = "# - apiVersion: v1\n#   kind: Secret\n#   metadata:\n#     name: a\n"
    after = fixed(f"extra:\n{example}".encode())
    objects = read_values(after.with_text(after.text.replace("\n# ", "\n")), 3).values.plain()["extra"]
    assert objects == [{"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "a"}}]


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("metadata:", "the quotes hide"),
        ("# See metadata: x", "the space hides"),
        ('a: "metadata:"', "the escape hides"),
    ],
)
def test_the_advice_says_why(line, reason):
    file = SourceFile("values.yaml", f"{IN_BLOCK}{line}".encode())
    assert f"on line 4: {reason} the word from Argo CD" in fix_markers(file, read_values(file, 3), RELEASE).advice


def test_json_stays_json():
    data = b'{\r\n  "a": "kind: a apiVersion: b metadata: c"\r\n}'
    assert json.loads(fixed(data).data) == json.loads(data)


def test_utf16_stays_utf16():
    text = "\ufeffa:\n  kind: é\n  apiVersion: 1\n  metadata: 2\n"
    assert fixed(text.encode("utf-16-le")).data == text.replace("metadata: 2", f'"metadata": 2{WHY}').encode(
        "utf-16-le"
    )
