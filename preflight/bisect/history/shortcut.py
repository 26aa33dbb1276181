"""Spares a search through thousands of versions the parsing of those that plainly fail."""

from __future__ import annotations

import re

from preflight.argocd.repo_server.manifests import MARKERS, SKIP_MARKER
from preflight.model.files import SourceFile

_PLAIN_KEY = r"(?!(?i:kind):)[A-Za-z][\w.-]*:(?=[ \n])"
_FIRST_KEY = re.compile(rf"(?: *(?:#.*)?\n)*+(?:---\n(?: *(?:#.*)?\n)*+)?(?={_PLAIN_KEY})", re.ASCII)
_OTHER_LINE = re.compile(rf"\n(?![ #\n]|- |{_PLAIN_KEY}|\Z)", re.ASCII)
_OTHER_LINE_END = re.compile("[\r\x85\u2028\u2029]")


def surely_fails(file: SourceFile) -> bool:
    """Whether it holds the three markers and is one mapping with no `kind`, which every release rejects.

    False says nothing. A syntax error further down makes no difference, since the markers fail that too.
    """
    text = file.text.replace("\r\n", "\n")
    start = _FIRST_KEY.match(text)
    return (
        start is not None
        and file.path.endswith((".yaml", ".yml"))
        and text.endswith("\n")
        and all(marker in text for marker in MARKERS)
        and SKIP_MARKER not in text
        and not _OTHER_LINE.search(text, start.end())
        and not _OTHER_LINE_END.search(text)
    )
