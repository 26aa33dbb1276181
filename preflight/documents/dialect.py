"""Closes the gaps between ruamel.yaml's C parser (libyaml 0.1.7) and go-yaml, by rewriting the text.

A character that the two treat differently is swapped for a private-use one before parsing, and swapped back in the
scalars. Where the C parser must be told that a token has ended, a line is added.
"""

from __future__ import annotations

import re
from bisect import bisect_left

from preflight.documents.characters import BREAKS, LINE_BREAK, MARK, TOKEN_LOOKAHEAD
from preflight.model.errors import PreflightError

# Patterns that few files need are left uncompiled, to start faster.
# Tags, anchors and directives are passed over, since a stand-in is no legal character there.
_DIRECTIVE = rf"(?<![^{BREAKS}])%[^{BREAKS}]*"
_COLONS_INSIDE_WORDS = _DIRECTIVE + r"""|(?<![^\s\[{,])[!&*]\S*|(?<=[^\s"'\[\]{},?:])(:+)(?=\S)"""
_ESCAPED_QUOTE = r"\\\\|\\(?=')"
_LONG_VERSION = r"(%YAML[ \t]+(?:[0-9]{1,2}\.)?[0-9]{2})([0-9])"
_NOTHING = rf"(?:[ {BREAKS}]++|#[^{BREAKS}]*+)*+"
# Before Python 3.11.5, only a last branch that fails at once puts a possessive group back where it was.
_PROLOGUE = rf"{_NOTHING}(?:%(?!YAML[ \t]+0?1\.0?2)[^{BREAKS}]*+{_NOTHING}|(?!))*+"
_VERSION_1_2 = rf"{_PROLOGUE}%YAML[ \t]+0?1\.0?(2)"
_EMPTY = r"(?:\[[ \t]*+\]|\{[ \t]*+\})"
_DOCUMENT_START = rf"---(?=\s)[ \t]*+(?=[{BREAKS}#]){_NOTHING}"
_EMPTY_ROOT = re.compile(rf"{_PROLOGUE}(?:{_DOCUMENT_START})?({_EMPTY})[ \t]*+(?:(:)(?!\S)|[^\s#])")
_EMPTY_NEXT = re.compile(rf"{_NOTHING}({_EMPTY})")
# Each colon that the pattern above leaves costs another parse.
_MOST_CHARACTERS_PARSED_AGAIN = 5_000_000


class Dialect:
    """`text` starts at offset `first` of what was given, which is after the file's own byte order mark.

    With `is_cut_short`, a character that go-yaml refuses comes next, and to read past the end is an EOFError.
    """

    def __init__(self, given: str, encoding: str, *, is_cut_short: bool) -> None:
        self.is_cut_short = is_cut_short
        self.first = int(given.startswith(MARK))
        self.text = given[self.first :]
        self.has_stand_ins = False
        self.added: list[int] = []
        self._stand_ins: dict[str, str] = {}
        self._parsed_again = 0
        if MARK in self.text:
            from preflight.documents.stray_marks import lost_characters

            self._skip([offset - self.first for offset in lost_characters(given, encoding, self.first)])
            self.text = self.text.replace(MARK, self._stand_in(MARK))
        if "\\/" in self.text:
            self.text = self.text.replace("\\/", "\\" + self._stand_in("/"))
        if "%YAML" in self.text:
            self._spoil_versions()
        if not self.added and (root := _EMPTY_ROOT.match(self.text)):
            self._end_after_empty_root(root)

    def given_offset(self, offset: int) -> int:
        return self.first + offset - bisect_left(self.added, offset)

    def given_line(self, line: int, offset: int) -> int:
        return line - sum(self.text[at] == "\n" for at in self.added if at < offset)

    def repair(self, problem: str, offset: int) -> bool:
        """Rewrite `text` if go-yaml would have accepted what the C parser stopped at."""
        if problem == "found unexpected ':'":
            self._hide_colons(offset)
            return True
        if problem == "found unknown escape character" and self.text.startswith("\\'", offset):
            before, stand_in = self.text, self._stand_in("\\")
            self.text = re.sub(_ESCAPED_QUOTE, lambda match: stand_in if match[0] == "\\" else match[0], self.text)
            return self.text != before
        return False

    def empty_collection_after(self, offset: int) -> int | None:
        """go-yaml looks one token past the document. If that opens a `{}`, the C parser would look further."""
        if not (following := _EMPTY_NEXT.match(self.text, offset)):
            return None
        opener, closer = following.start(1), following.end(1) - 1
        # At the start of a line it could be a key, and then go-yaml takes the closing bracket too.
        starts_line = LINE_BREAK.match(self.text[:opener].rstrip(" ")[-1:])
        if self._runs_out_at(closer if starts_line else opener):
            raise EOFError
        return opener

    def go_wording(self, problem: str, offset: int) -> str:
        found = self.text[offset : offset + 1]
        is_third_digit = not found.isascii() and self.restore(found, "") in "0123456789"
        return "found extremely long version number" if is_third_digit else problem

    def restore(self, scalar: str, style: str) -> str:
        for original, stand_in in self._stand_ins.items():
            scalar = scalar.replace(stand_in, "" if original == "\\" and style == '"' else original)
        return scalar

    def _runs_out_at(self, token: int) -> bool:
        return self.is_cut_short and token + TOKEN_LOOKAHEAD > len(self.text)

    def _skip(self, offsets: list[int]) -> None:
        """A skipped character counts as a space, but it does not continue the scalar on the line before."""
        pieces, position = [], 0
        for offset in offsets:
            starts_token = offset > 0 and self.text[offset] not in " \t" and not LINE_BREAK.match(self.text, offset)
            pieces += [self.text[position:offset], "#\n " if starts_token else " "]
            self.added += [offset + len(self.added), offset + len(self.added) + 1] * starts_token
            position = offset + 1
        self.text = "".join(pieces) + self.text[position:]

    def _spoil_versions(self) -> None:
        """go-yaml knows neither version 1.2 nor numbers of three digits."""
        self.text = re.sub(_LONG_VERSION, lambda match: match[1] + self._stand_in(match[2]), self.text)
        if directive := re.match(_VERSION_1_2, self.text):
            self.text = self.text[: directive.start(1)] + "3" + self.text[directive.end(1) :]

    def _end_after_empty_root(self, root: re.Match[str]) -> None:
        """go-yaml forgets that `{}` could be a key, so at the top it is the whole document, whatever follows."""
        closer = root.end(1) - 1
        if root[2]:
            self.is_cut_short = self._runs_out_at(root.start(2))
            self.text = self.text[: closer + 1]
        else:
            self.text, self.added = self.text[:closer] + "\n" + self.text[closer:], [closer]

    def _hide_colons(self, offset: int) -> None:
        first_time = ":" not in self._stand_ins
        stand_in = self._stand_in(":")
        if first_time:
            self.text = re.sub(_COLONS_INSIDE_WORDS, lambda m: stand_in * len(m[1]) if m[1] else m[0], self.text)
        if self.text[offset] == ":":
            if self._parsed_again > _MOST_CHARACTERS_PARSED_AGAIN:
                raise PreflightError("too many values inside [] or {} have a colon in an unusual place: quote them")
            self._parsed_again += offset + len(self.text) // 10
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
