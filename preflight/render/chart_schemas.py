"""Helm loads whatever a chart's values.schema.json refers to, so the references are looked at first."""

from __future__ import annotations

import json
from collections.abc import Iterator
from urllib.parse import urljoin

from preflight.helm.chart import load_chart
from preflight.model.errors import Unchecked
from preflight.model.files import SourceFile
from preflight.render.job import Job
from preflight.sources import urls
from preflight.sources.tree import Tree

_KEYWORDS = ("$ref", "$dynamicRef", "$recursiveRef", "$schema")
_BUILT_IN = ("http://json-schema.org/", "https://json-schema.org/")


def permit_schema_references(chart: Tree, job: Job) -> bool:
    """Whether the schemas need nothing from outside. Raises Unchecked if they need what may not be fetched."""
    schemas = [member.files.get("values.schema.json") for member in load_chart(chart).family()]
    outside = [(schema, url) for schema in schemas if schema for url in _outside_references(schema)]
    for schema, url in outside:
        if urls.parse(url).scheme not in ("http", "https"):
            raise Unchecked(f"{schema.path} refers to {urls.redact(url)}, which Helm would look for on this machine")
        job.settings.network.permit(url, found_in_repository=True)
        job.settings.network.announce(url)
        job.repositories.answers.are_complete = False
    return not outside


def _outside_references(schema: SourceFile) -> Iterator[str]:
    references: list[str] = []
    identifiers: list[str] = []

    def note(pairs: list[tuple[str, object]]) -> None:
        for key, value in pairs:
            if isinstance(value, str) and not value.startswith("#"):
                references.extend([value.partition("#")[0]] * (key in _KEYWORDS))
                identifiers.extend([value.partition("#")[0]] * (key in ("$id", "id")))

    try:
        json.JSONDecoder(object_pairs_hook=note).raw_decode(schema.text.lstrip())
        for reference in dict.fromkeys(references):
            if reference and reference not in identifiers and not reference.startswith(_BUILT_IN):
                yield from {urljoin(base, reference) for base in identifiers if "://" in base} or [reference]
    except RecursionError:
        raise Unchecked(f"{schema.path} is nested too deeply to be read") from None
    except ValueError:
        # Helm cannot read it either, and says so.
        return
