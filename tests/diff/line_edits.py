"""Generates one-line edits of a chart, and judges the causes that `diff` gives for them."""

import re
from collections import Counter
from typing import NamedTuple

from tests.diff.repositories import place

_SETTING = re.compile(r"""^(\s*(?:- )?(?!kind|apiVersion)[\w./-]+: ["']?)([\w./-]+)(["']?\s*)$""")
_ACTION = re.compile(r"^(\s*[\w./-]+: )\{\{[^{}]*\}\}(\s*)$")


class LineEdit(NamedTuple):
    path: str
    line: int
    text: str

    def make(self, repository):
        lines = (repository.path / self.path).read_text().split("\n")
        lines[self.line - 1] = self.text
        repository.write({self.path: "\n".join(lines)})


def line_edits(repository, chart, random):
    """Flips a switch, alters a number or a word, or puts a constant for an action. In values and templates by turns."""
    folder = repository.path / chart
    groups = []
    for files in ([folder / "values.yaml"], sorted(folder.glob("templates/**/*.yaml"))):
        lines = ((file, *pair) for file in files for pair in enumerate(file.read_text().split("\n"), 1))
        edits = [LineEdit(str(file.relative_to(repository.path)), at, _altered(text)) for file, at, text in lines]
        groups.append([edit for edit in edits if edit.text])
        random.shuffle(groups[-1])
    return [edit for pair in zip(*groups, strict=False) for edit in pair]


def _altered(line):
    if match := _SETTING.match(line):
        lead, value, end = match.groups()
        other = str(int(value) + 1) if value.isdecimal() else {"true": "false", "false": "true"}.get(value, f"{value}x")
        return lead + other + end
    return (match := _ACTION.match(line)) and f"{match[1]}fixed"


def causes_of(repository, edits):
    """The cause of each change that is not random, with its new value. The edits are undone afterwards."""
    for edit in edits:
        edit.make(repository)
    objects = [item for application in repository.applications().values() for item in application["objects"]]
    repository.git("checkout", "--", ".")
    changes = ((item, change) for item in objects for change in item["fields"] or [item])
    return {
        (item["kind"], item["name"], change.get("path"), change.get("change"), str(change.get("after"))): place(
            change.get("cause")
        )
        for item, change in changes
        if change.get("folded") != "random"
    }


def judged(found, expected):
    """How many changes have the right cause, none, and another line."""
    shared = found.keys() & expected.keys()
    return Counter("right" if found[it] in expected[it] else "wrong" if found[it] else "none" for it in shared)


def judge(repository, edits, most):
    """Of the first `most` edits that have an effect: a verdict on each alone, and on each change of five at once."""
    alone, together, effective = Counter(), Counter(), {}
    for edit in edits:
        if len(effective) < most and (found := causes_of(repository, [edit])):
            effective[edit] = found
            verdicts = judged(found, {change: {f"{edit.path}:{edit.line}"} for change in found})
            alone[next(it for it in ("wrong", "none", "right") if verdicts[it])] += 1
    chosen = list(effective)
    for batch in (chosen[start : start + 5] for start in range(0, len(chosen), 5)):
        expected = {}
        for edit, change in ((one, change) for one in batch for change in effective[one]):
            expected.setdefault(change, set()).add(f"{edit.path}:{edit.line}")
        together += judged(causes_of(repository, batch), expected)
    return alone, together
