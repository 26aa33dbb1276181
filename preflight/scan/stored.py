"""results.json, and what all the scan's files have in common."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from preflight.model.errors import PreflightError
from preflight.scan.records import Chart, Results, Scanned, Shard, SourceId
from preflight.system.writing import write_atomically

FORMAT = 1
RESULTS = "results.json"


def read_results(folder: Path) -> Results | None:
    path = folder / RESULTS
    if not path.exists():
        return None
    with opened(path) as document:
        charts: dict[SourceId, list[Chart]] = {}
        for chart in map(chart_from, document["charts"]):
            charts.setdefault(chart.source_id, []).append(chart)
        sources = [source_from(row)._replace(charts=charts.get(_id_of(row), [])) for row in document["sources"]]
        shard = Shard(**document["shard"]) if document.get("shard") else None
        return Results(list(document["argocd"]), sources, document["checker"], shard)


def write_results(folder: Path, results: Results) -> None:
    document: dict[str, Any] = {"argocd": results.argocd, "checker": results.checker}
    if results.shard:
        document["shard"] = results.shard._asdict()
    document["sources"] = [source_row(source) for source in results.sources]
    document["charts"] = [chart.row() for chart in results.charts]
    write_document(folder / RESULTS, document)


def source_row(source: Scanned) -> dict[str, Any]:
    return source.id._asdict() | {"error": source.error, "basis": source.basis, "fingerprint": source.fingerprint}


def source_from(row: Mapping[str, Any]) -> Scanned:
    return Scanned(_id_of(row), (), row["basis"], row["fingerprint"], row["error"])


def chart_from(row: Mapping[str, Any]) -> Chart:
    """Fields that a later preflight has added are passed over."""
    chart = Chart(**{field: value for field, value in row.items() if field in Chart._fields})
    if not all(isinstance(verdict["ok"], bool | None) for verdict in (chart.helm, *chart.argocd.values())):
        raise ValueError(f"{chart.path} has no verdict")
    if chart.behaviour is not None and not isinstance(chart.behaviour["render"]["ok"], bool | None):
        raise ValueError(f"{chart.path} has no verdict on its render")
    return chart


@contextlib.contextmanager
def opened(path: Path) -> Iterator[dict[str, Any]]:
    """A stored document. Whatever goes wrong in taking it apart is blamed on the file, which is left as it is."""
    try:
        document = json.loads(path.read_bytes())
        if document["version"] != FORMAT:
            raise PreflightError(
                f"{path} has format version {document['version']!r}, and this preflight reads {FORMAT}: upgrade it"
            )
        yield document
    except OSError as error:
        raise PreflightError(f"{path}: {error.strerror}") from error
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise PreflightError(f"{path} is damaged or not a scan's ({cause}): restore it, or move it away") from error


def write_document(path: Path, document: Mapping[str, Any]) -> None:
    """One record a line, so that a diff of two runs shows the records that changed."""

    def spelt(value: Any) -> str:
        is_table = isinstance(value, list) and value and isinstance(value[0], dict)
        return "[\n  " + ",\n  ".join(map(json.dumps, value)) + "\n ]" if is_table else json.dumps(value)

    fields = (f' "{name}": {spelt(value)}' for name, value in {"version": FORMAT, **document}.items())
    write_atomically(path, ("{\n" + ",\n".join(fields) + "\n}\n").encode())


def _id_of(row: Mapping[str, Any]) -> SourceId:
    return SourceId(row["url"], row["ref"])
