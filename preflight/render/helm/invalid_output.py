"""Finds the invalid YAML in what `helm template --debug` printed, and the template line that printed it."""

from __future__ import annotations

import re
from collections.abc import Iterator

from preflight.argocd.failures import Failure
from preflight.documents import secrets
from preflight.documents.errors import DecodeError
from preflight.documents.nodes import Mapping, Node, Scalar, is_null
from preflight.documents.parse import parse_yaml
from preflight.helm.chart import Chart
from preflight.model.files import SourceFile
from preflight.model.words import shortened
from preflight.render.helm.origins import aligned

_SEPARATOR = re.compile(r"(?m)^---")
_SECRET = re.compile(r"""kind["']?\s*:\s*["']?Secret\b|stringData""")
_LINES_BEFORE, _LINES_AFTER = 3, 1
_WIDEST = 160


def at_invalid_line(failure: Failure, source: str, output: bytes, chart: Chart) -> Failure:
    """`source` is the template that Helm names. Its own line number counts in one document of the output."""
    printed = (
        output.decode(errors="replace").partition(f"---\n# Source: {source}\n")[2].partition("\n---\n# Source: ")[0]
    )
    found = chart.find(source)
    if not found or (line := next(_faulty_lines(printed), None)) is None:
        return failure
    template, lines = found[1], printed.split("\n")
    origins = aligned([text.rstrip("\r") for text in lines], template)
    location = template.at(origins[line - 1])
    if _SECRET.search(printed):
        shown = [_bare(text, template.line_text(origin)) for text, origin in zip(lines, origins, strict=True)]
    else:
        shown = secrets.masked(printed, secrets.values_in_text(output.decode(errors="replace"))).split("\n")
    before = [number for number in range(1, line) if shown[number - 1].strip()][-_LINES_BEFORE:]
    after = [number for number in range(line + 1, len(shown) + 1) if shown[number - 1].strip()][:_LINES_AFTER]
    excerpt = (
        f"{'>' if n == line else ' '} | {shortened(shown[n - 1].rstrip(), _WIDEST)}" for n in (*before, line, *after)
    )
    return failure._replace(location=location, printed=tuple(excerpt))


def _bare(printed: str, written: str) -> str:
    """Only a key that the template spells out. In broken YAML, any other text may be part of a Secret's value."""
    key, colon, value = printed.partition(":")
    if colon and written.startswith(key + colon):
        return f"{key}: {secrets.MASK * bool(value.strip())}"
    return printed[: len(printed) - len(printed.lstrip())] + secrets.MASK * bool(printed.strip())


def _faulty_lines(printed: str) -> Iterator[int]:
    first = 1
    for text in _SEPARATOR.split(printed):
        # Helm trims each document, which moves its first line to the margin.
        blank = text[: len(text) - len(text.lstrip())].count("\n")
        try:
            root = parse_yaml(SourceFile("", text.strip().encode())).root
            if root and (misfit := _misfit(root)):
                yield first + blank + misfit.line - 1
        except DecodeError as error:
            yield first + blank + error.location.line - 1
        first += text.count("\n")


def _misfit(root: Node) -> Node | None:
    """Helm decodes these few fields of each document, to sort it and to find hooks."""
    maps = (root, root.get("metadata"), root.get("metadata", "annotations"))
    texts = [root.get("apiVersion"), root.get("kind"), root.get("metadata", "name")]
    texts += [entry.value for entry in root.entries_at("metadata", "annotations").values()]
    no_maps = (node for node in maps if not is_null(node) and not isinstance(node, Mapping))
    return next(no_maps, None) or next((node for node in texts if node and not isinstance(node, Scalar)), None)
