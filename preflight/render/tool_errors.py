"""What Helm or Kustomize said, less the file content that it quotes, which may hold secrets."""

from __future__ import annotations

import re

from preflight.documents.errors import LEFT_OUT

_KEPT_AT_EACH_END = 1000
# The first group stays, and the rest of the match is the quote.
_QUOTES = (
    r"(?s)(with config: `).*(?=`: )",
    r'(\[patch: ")(?:[^"\\]|\\.)*',
    r"(literal sources \[)[^\n]*",
    r"(: line \[)[0-9 ]+(?=\] has invalid utf8 bytes)",
    r"(has invalid utf8 bytes : )[^\n]*",
    r"(invalid map key: )[^\n]*",
    r"(unsupported map key of type: .*?, value: )[^\n]*",
    r"(cannot decode !!\w+ `)[^`]*",
    r"(in object \{\{.*?\} \{\{.*?\} )map\[.*\](?=\}\})",
)


def error_text(stderr: bytes) -> str:
    """Also without the warnings before the error, and Helm's advice after it."""
    text = stderr.decode(errors="replace")
    start = re.search("^Error: ", text, re.MULTILINE)
    error = text[start.start() if start else 0 :].partition("\nUse --debug flag")[0].strip()[:20_000]
    for quote in _QUOTES:
        error = re.sub(quote, rf"\1{LEFT_OUT}", error)
    if len(error) > 2 * _KEPT_AT_EACH_END:
        return f"{error[:_KEPT_AT_EACH_END]} {LEFT_OUT} {error[-_KEPT_AT_EACH_END:]}"
    return error
