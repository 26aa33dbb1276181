"""Rewrites a Go template so that Helm evaluates it as the ApplicationSet controller would.

Helm has other functions than the controller, and always runs with `missingkey=zero`. So the controller's functions
become calls of the templates in render/templates.tpl, and each field access is guarded by one of them.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple

from preflight.argocd.applicationsets.actions import Action, Word, actions
from preflight.argocd.applicationsets.functions import KEYWORDS

MISSING_KEY_MODES = {f"missingkey={mode}": mode for mode in ("default", "invalid", "zero", "error")}

# Each is given its arguments as a list. A template can only give text, which a function then decodes.
_SUPPLIED = {
    "normalize": 'include "normalize"',
    "slugify": 'include "slugify"',
    "fromYaml": 'include "yamlMap" | fromYaml',
    "fromYamlArray": 'include "yamlList" | fromYamlArray',
    "fromJson": 'include "jsonOrNull" | mustFromJson',
    "fail": 'include "fail"',
}
_NAMES_A_TEMPLATE = ("define", "template", "block")


class Untranslatable(Exception):
    """The controller cannot parse the text."""

    def __init__(self, message: str, offset: int) -> None:
        super().__init__(message)
        self.offset = offset


class Translation(NamedTuple):
    text: str
    lines: list[int]
    """The line of `text` on which each action starts. No two start on one line."""
    offsets: list[int]
    """Where each action starts in the original."""

    def original_offset(self, line: int) -> int:
        return self.offsets[max(0, bisect_right(self.lines, line) - 1)] if self.offsets else 0


def translate(text: str, functions: Collection[str], missing_key: str, namespace: str) -> Translation:
    """`namespace` keeps the templates that the text defines apart from all others."""
    pieces, lines, offsets = [], [], []
    position, line = 0, 1
    for action in actions(text):
        _check_words(action, functions)
        before = text[position : action.start]
        written = text[action.start : action.end]
        if action.terms:
            written = f"{action.opening}\n{_rewrite(action, missing_key, namespace)}{action.closing}"
        lines.append(line + before.count("\n") + bool(action.terms))
        offsets.append(action.start)
        pieces += [before, written]
        position, line = action.end, line + before.count("\n") + written.count("\n")
    if (unclosed := text.find("{{", position)) >= 0:
        raise Untranslatable("unclosed action", unclosed)
    return Translation("".join(pieces) + text[position:], lines, offsets)


def _check_words(action: Action, functions: Collection[str]) -> None:
    for word, following in zip(action.words, (*action.words[1:], Word("space", " ")), strict=False):
        character = following.text[0]
        if word.kind in ("name", "reference") and following.kind != "space" and character not in ".,|:()":
            raise Untranslatable(f"bad character U+{ord(character):04X} '{character}'", action.start)
        if word.kind == "name" and word.text not in functions and word.text not in KEYWORDS:
            raise Untranslatable(f'function "{word.text}" not defined', action.start)


@dataclass
class _Operand:
    head: str
    fields: list[str] = field(default_factory=list)
    is_name: bool = False


@dataclass
class _Pipeline:
    """What stands between one pair of parentheses: finished text, and the operands of its last command."""

    done: list[str] = field(default_factory=list)
    operands: list[_Operand] = field(default_factory=list)
    is_piped: bool = False

    def end_command(self, missing_key: str, mark: str = "") -> None:
        operands, self.operands = self.operands, []
        words = [_guarded(operand, missing_key) for operand in operands]
        if operands and operands[0].fields and (len(operands) > 1 or self.is_piped):
            words[0] = _guarded(operands[0], "zero")  # A method call, such as `$version.Compare $other`.
        if operands and operands[0].is_name and not operands[0].fields and operands[0].head in _SUPPLIED:
            words = ["list", *words[1:], "|", _SUPPLIED[operands[0].head]]
        self.done += [*words, mark]
        self.is_piped = mark == "|"

    def text(self, missing_key: str) -> str:
        self.end_command(missing_key)
        return " ".join(self.done)


def _rewrite(action: Action, missing_key: str, namespace: str) -> str:
    stack = [_Pipeline()]
    previous = last_term = Word("space", "")
    for word in action.words:
        pipeline = stack[-1]
        if word.text == "(":
            stack.append(_Pipeline())
        elif word.text == ")" and len(stack) > 1:
            inner = stack.pop().text(missing_key)
            stack[-1].operands.append(_Operand(f"({inner})"))
        elif word.kind == "quoted" and last_term.text in _NAMES_A_TEMPLATE:
            pipeline.done.append(word.text[0] + namespace + word.text[1:])
        elif word.kind == "mark" or word.text in KEYWORDS - {"true", "false", "nil"}:
            pipeline.end_command(missing_key, word.text)
        elif word.kind != "space":
            _add_operand(pipeline.operands, word, touches=previous.kind != "space")
        previous, last_term = word, last_term if word.kind == "space" else word
    return "(".join(pipeline.text(missing_key) for pipeline in stack)


def _add_operand(operands: list[_Operand], word: Word, *, touches: bool) -> None:
    receiver, *fields = word.text.split(".") if word.kind == "reference" and word.text != "." else [word.text]
    if not (touches and operands):
        operands.append(_Operand(receiver, fields, word.kind == "name"))
    elif fields and not receiver and operands[-1].head != ".":
        operands[-1].fields += fields
    else:
        operands[-1] = _Operand(_guarded(operands[-1], "zero") + word.text)  # Left for Go to reject.


def _guarded(operand: _Operand, missing_key: str) -> str:
    head, path = operand.head, "".join(f".{name}" for name in operand.fields)
    if not path or missing_key == "zero" or operand.is_name or head[:1] not in ("", "$", "("):
        return head + path
    receiver, head = (f"($_0 := {head})", "$_0") if head.startswith("(") else (head or ".", head)
    arguments = " ".join([receiver, *(f'"{name}"' for name in operand.fields)])
    if missing_key == "error":
        return f'(and (include "needs" (list {arguments})) {head}{path})'
    return f'(and (or (include "has" (list {arguments})) nil) {head}{path})'
