"""Takes the values of Secrets out of objects: out of the Secrets, of what feeds them, and of what repeats them."""

from __future__ import annotations

import base64
import contextlib
import re
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from typing import Any

from preflight.argocd.controller.bodies import Body
from preflight.compare.lines import hunks
from preflight.compare.objects import leaves
from preflight.diff.folding import is_digest, names_a_digest
from preflight.documents.secrets import MASK, masked

HIDDEN = "(hidden)"
HIDDEN_AND_NEW = "(hidden, changed)"

_LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"
_DATA = ("data", "stringData")
_INPUTS = {"values", "valuesObject", "parameters", "env", "extVars", "tlas", "patches", "templatePatch"}
_INPUTS |= {"elements", "elementsYaml"}
"""Where an Application or an ApplicationSet holds text that is handed to a tool."""
_NAMES = ("apiVersion", "kind", "name", "namespace", "image")
_SENSITIVE = re.compile(
    r"(?<!existing)(?:pass(?:word|wd|phrase)?|secret|token|credentials?|(?:api|access|private|secret)[-_]?key)$", re.I
)
_HARMLESS = re.compile(
    r"(?:^|[._-])(?:tag|image|repository|registry|version|targetRevision|replica\w*|cpu|memory|enabled)$", re.I
)
_LINE = re.compile(r"""(\s*(?:-\s+)*(?:["']?([\w./-]+)["']?:(?:\s+|$))?)(.*)""", re.DOTALL)
_NO_VALUE = re.compile(r"|[|>][-+\d]*|\{\}|\[\]|true|false|null|\{\{[^\"'`{}]*\}\}")
_WORD = re.compile(r"[^\W_]+")
_SHORTEST = 6
"""A shorter value, such as `true` or `5432`, turns up elsewhere by chance."""


class Mask:
    """`objects` are all that an Application and those below it render, on both sides.

    `is_whole` is false if one of them could not be rendered, and so may have Secrets that are not among `objects`.
    `unrendered` are the values that its error may quote.
    """

    def __init__(
        self, secrets: Iterable[Body], others: Iterable[Body], *, is_whole: bool, unrendered: Collection[str] = ()
    ) -> None:
        self._unrendered = unrendered
        self._values = {text for secret in secrets for text in _values_of(secret) if text.strip()}
        self._others = others
        self._is_strict = bool(self._values) or not is_whole

    def body(self, body: Body) -> Any:
        """A copy with the same shape, in which each text keeps its number of lines."""
        takes_inputs = str(body.get("apiVersion")).startswith("argoproj.io/") and "Application" in str(body.get("kind"))
        return self._masked(body, "", takes_inputs, is_input=False)

    def text(self, text: str) -> str:
        for value in self._repeatable:
            text = text.replace(value, HIDDEN)
        return masked(text, self._unrendered).replace(MASK, HIDDEN) if self._unrendered else text

    def _masked(self, value: Any, name: str, takes_inputs: bool, *, is_input: bool) -> Any:
        if isinstance(value, list):
            return [self._masked(item, name, takes_inputs, is_input=is_input) for item in value]
        if isinstance(value, dict):
            is_secret = value.get("kind") == "Secret"
            fields = {}
            for key, item in value.items():
                if (is_secret and key in _DATA) or key == _LAST_APPLIED:
                    fields[key] = dict.fromkeys(item, HIDDEN) if isinstance(item, dict) else item and HIDDEN
                elif is_input and key == "name" and "value" in value:
                    fields[key] = item
                else:
                    label = str(value.get("name", key)) if key == "value" else key
                    inside = is_input or (takes_inputs and key in _INPUTS)
                    fields[key] = self._masked(item, label, takes_inputs, is_input=inside)
            return fields
        if value is None or isinstance(value, bool):
            return value
        if is_input and isinstance(value, str) and ("\n" in value or name in _INPUTS or name == "patch"):
            return "\n".join(self._input_lines(value, name))
        if is_input:
            return HIDDEN if self._may_feed_a_secret(name, str(value)) else value
        if not isinstance(value, str) or name in _NAMES:
            return value
        # A checksum of a Secret would let a weak value be guessed.
        if (
            self._values
            and not _is_common(value)
            and (is_digest(value) or names_a_digest(name) or value in self._values)
        ):
            return HIDDEN
        # A text may hold a whole manifest.
        return self.text(masked(value).replace(MASK, HIDDEN) if "\n" in value and "Secret" in value else value)

    def _input_lines(self, text: str, name: str) -> Iterator[str]:
        """Line by line, since the text may be a template and no YAML."""
        is_yaml, block_indent = name in _INPUTS or name == "patch", None
        for line in text.split("\n"):
            indent = len(line) - len(line.lstrip())
            if block_indent is not None and line.strip() and indent <= block_indent:
                block_indent = None
            match = _LINE.fullmatch(line) if is_yaml and block_indent is None else None
            lead, key, value = match.groups() if match else (line[:indent], None, line[indent:])
            name = key or name
            if match and value.startswith(("|", ">")):
                block_indent = indent
            bare = re.sub(r"\s+#.*", "", value).strip().strip("\"'")
            is_hidden = self._may_feed_a_secret(name, bare) or (bare != value and self.text(value) != value)
            yield lead + HIDDEN if is_hidden else line

    def _may_feed_a_secret(self, name: str, value: str) -> bool:
        """Where there are Secrets, a value must prove harmless: a template may hash or encode it on the way."""
        if _NO_VALUE.fullmatch(value):
            return False
        if _SENSITIVE.search(name) or value in self._values or self.text(value) != value:
            return True
        if not self._is_strict:
            return False
        words = set(_WORD.findall(value))
        if len(value) >= _SHORTEST and words <= self._secret_words:
            return True
        is_small = value.isdecimal() and len(value) < _SHORTEST and value not in self._secret_words
        return not (is_small or is_harmless(name) or (words and words <= self._open_words))

    @cached_property
    def _repeatable(self) -> list[str]:
        """The longest first, so that no part of one is left over."""
        lines = {line.strip() for value in self._values for line in value.split("\n")}
        return sorted((line for line in lines if len(line) >= _SHORTEST), key=lambda line: (-len(line), line))

    @cached_property
    def _secret_words(self) -> set[str]:
        return {word for value in self._values for word in _WORD.findall(value)}

    @cached_property
    def _open_words(self) -> set[str]:
        """What the other objects show anyway."""
        found = (pair for body in self._others for pair in leaves(body))
        texts = (f"{path[-1]} {value}" for path, value in found if not _is_input(path))
        return {word for text in texts for word in _WORD.findall(text)}


def marked_as_new(old: Any, new: Any, shown_before: Any, shown: Any) -> Any:
    """`shown` stands for `new`. Without a mark, a hidden value would look the same before and after."""
    if not (isinstance(shown, str) and HIDDEN in shown):
        return shown
    lines = shown.split("\n")
    if len(lines) == 1 or not isinstance(old, str):
        return shown.replace(HIDDEN, HIDDEN_AND_NEW) if shown in (HIDDEN, shown_before) else shown
    for index in (index for hunk in hunks(old.split("\n"), new.split("\n")) if hunk.old for index in hunk.new):
        lines[index] = lines[index].replace(HIDDEN, HIDDEN_AND_NEW)
    return "\n".join(lines)


def is_harmless(name: str) -> bool:
    """Whether a key is one under which nobody keeps a secret."""
    return _HARMLESS.search(name) is not None


def decoded(text: str) -> str:
    """A value of a Secret's `data`, or nothing if it is not base64."""
    with contextlib.suppress(ValueError):
        return base64.b64decode(text).decode(errors="replace")
    return ""


def _values_of(secret: Body) -> Iterator[str]:
    for _, value in leaves(secret.get("data")):
        yield from (str(value), decoded(str(value))) if value is not None else ()
    for _, value in leaves(secret.get("stringData")):
        yield from (str(value), base64.b64encode(str(value).encode(errors="replace")).decode()) if value else ()


def _is_common(value: str) -> bool:
    return len(value) < 4 or value in ("true", "false") or (value.isdecimal() and len(value) < _SHORTEST)


def _is_input(path: tuple[str | int, ...]) -> bool:
    """In an Application or an ApplicationSet. A container's `env` is not one."""
    is_declared = not {"source", "sources", "generators", "templatePatch"}.isdisjoint(path)
    return is_declared and not _INPUTS.isdisjoint(path)
