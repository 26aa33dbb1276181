"""Closes the gaps between ruamel.yaml's C parser (libyaml 0.1.7) and go-yaml.

A character that only go-yaml accepts is swapped for a private-use one before parsing and swapped back in the scalars,
so every offset stays as it is.
"""

from __future__ import annotations

import re

from preflight.model.errors import PreflightError

# Tags, anchors and directives are passed over, since a stand-in is no legal character there.
_COLONS_INSIDE_WORDS = re.compile(r"""(?<![^\s\[{,])[!&*]\S*|^%.*|(?<=[^\s"'\[\]{},?:])(:+)(?=\S)""", re.MULTILINE)
_ESCAPED_QUOTE = re.compile(r"\\\\|\\(?=')")
_MOST_SINGLE_REPAIRS = 200


class Dialect:
    def __init__(self, text: str) -> None:
        self.text = text
        self.has_stand_ins = False
        self._stand_ins: dict[str, str] = {}
        self._single_repairs = 0
        if "\ufeff" in text:
            # go-yaml skips a second BOM as it would a space, and takes any later one for text.
            self.text = re.sub("^\ufeff", " ", text).replace("\ufeff", self._stand_in("\ufeff"))

    def repair(self, problem: str, offset: int) -> bool:
        """Rewrite `text` if go-yaml would have accepted what the C parser stopped at."""
        if problem == "found unexpected ':'":
            self._hide_colons(offset)
            return True
        if problem == "found unknown escape character" and self.text.startswith("\\'", offset):
            before, stand_in = self.text, self._stand_in("\\")
            self.text = _ESCAPED_QUOTE.sub(lambda match: stand_in if match[0] == "\\" else match[0], self.text)
            return self.text != before
        return False

    def restore(self, scalar: str, style: str) -> str:
        for original, stand_in in self._stand_ins.items():
            scalar = scalar.replace(stand_in, "" if original == "\\" and style == '"' else original)
        return scalar

    def _hide_colons(self, offset: int) -> None:
        first_time = ":" not in self._stand_ins
        stand_in = self._stand_in(":")
        if first_time:
            self.text = _COLONS_INSIDE_WORDS.sub(lambda m: stand_in * len(m[1]) if m[1] else m[0], self.text)
        if self.text[offset] == ":":
            self._single_repairs += 1
            if self._single_repairs > _MOST_SINGLE_REPAIRS:
                raise PreflightError(f"more than {_MOST_SINGLE_REPAIRS} unusual colons inside [] or {{}}: quote them")
            self.text = self.text[:offset] + stand_in + self.text[offset + 1 :]

    def _stand_in(self, original: str) -> str:
        if original not in self._stand_ins:
            escaped = {chr(int(code, 16)) for code in re.findall(r"\\U(0010[0-9a-fA-F]{4})", self.text)}
            taken = {*re.findall("[\U00100000-\U0010ffff]", self.text), *escaped, *self._stand_ins.values()}
            free = next((chr(code) for code in range(0x100000, 0x10FFFE) if chr(code) not in taken), None)
            if free is None:
                raise PreflightError("the file uses every private-use character of Unicode's last plane")
            self._stand_ins[original] = free
            self.has_stand_ins = True
        return self._stand_ins[original]
