import pytest

from preflight.model.files import SourceFile
from preflight.scan.excerpt import excerpt

CASES = {
    "nested keys": "a:\n  x: 1\n>b:\n  c:\n    y: 1\n>  d: &anchor\n>    kind: A",
    "a list no further in than its key": ">a:\n- x: 1\n>- y: 1\n>  kind: A",
    "a block of text": "x: 1\n>a: |\n>  kind: A",
    "an example below its key": "x:\n  y: 1\n>a: []\n># - name: a\n>#   kind: A",
    "an example that is in line with its key": ">a:\n  x: 1\n>  b: null\n>  # - kind: A",
    "an example with keys of its own": ">a:\n  b:\n    x: 1\n>  # c:\n>  #   kind: A",
    "an example that follows another section": "a:\n  x: 1\n\n># b:\n>#   kind: A",
    "an indented example after a plain value": "a:\n  x: 1\nb: 1\n># c:\n>  #   kind: A",
    "prose within an example": ">## a:\n>## see the manual\n>##   kind: A",
}


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_the_last_line_is_shown_under_its_parents(case, ending):
    lines = case.split("\n")
    file = SourceFile("values.yaml", ("\ufeff" + ending.join(line.removeprefix(">") for line in lines)).encode())
    rows = excerpt(file, [len(lines)])
    assert [row["text"] for row in rows] == [line[1:] for line in lines if line.startswith(">")]


def test_words_are_marked_only_on_the_lines_at_fault():
    file = SourceFile("values.yaml", "é: {kind: a, podkind: b}\nkind: c\n".encode())
    assert [row.get("marks") for row in excerpt(file, [1], words=["kind:"])] == [[[4, 9], [16, 21]], None]
