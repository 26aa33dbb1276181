"""The texts of the site that take more than a template to put together."""

from __future__ import annotations

import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from preflight.model.errors import GapReason
from preflight.model.words import listed, numbered_lines
from preflight.report.markup import block, code
from preflight.scan.records import QUESTIONS, Chart, Results


class Places:
    """Says where a chart is from, in few words, but enough of them to tell two charts of one name apart."""

    def __init__(self, results: Results) -> None:
        self._short = Counter(map(_short_url, {source.id.url for source in results.sources}))
        self._namesakes = Counter((chart.source, chart.ref, chart.name) for chart in results.latest)

    def of_source(self, url: str) -> str:
        return url if self._short[_short_url(url)] > 1 else _short_url(url)

    def of(self, chart: Mapping[str, Any]) -> str:
        url, ref = chart["source"], chart["ref"]
        place = self.of_source(url) + (f" @ {_short_ref(ref)}" if ref else "")
        if self._namesakes[url, ref, chart["name"]] > 1:
            place += f", in {posixpath.dirname(chart['path']) or 'the top folder'}"
        return place


def _short_url(url: str) -> str:
    if url.startswith("file://"):
        return "/".join(url.rstrip("/").split("/")[-2:])
    return re.sub(r"^https?://(github\.com/)?|\.git$", "", url)


def _short_ref(ref: str) -> str:
    commit_or_digest = re.fullmatch(r"((?:sha256:)?[0-9a-f]{8})[0-9a-f]{32,}", ref)
    return commit_or_digest[1] if commit_or_digest else ref


class Outcome(NamedTuple):
    """How far a chart gets when Argo CD installs it."""

    name: str
    words: str
    style: str


def outcome(chart: Chart) -> Outcome:
    if chart.answer("render") is False:
        return Outcome("render-fails", "does not render", "fails")
    if chart.answer("sync") is False:
        return Outcome("sync-fails", "sync fails", "fails")
    if chart.answer("synced") is False:
        return Outcome("out-of-sync", "OutOfSync", "stale")
    if chart.answer("synced"):
        return Outcome("synced", "Synced", "ok")
    if chart.answer("render"):
        return Outcome("renders", "renders", "unchecked")
    if chart.behaviour and chart.behaviour["render"].get("gap") == GapReason.VALUES_NEEDED:
        return Outcome("needs-values", "needs values", "unchecked")
    return Outcome("not-rendered", "not rendered", "unchecked")


def question(name: str) -> str:
    return QUESTIONS.get(name, name)


def marked_pieces(row: Mapping[str, Any]) -> Iterator[tuple[str, bool]]:
    """The text of a row of an excerpt, in pieces that are marked or not."""
    position = 0
    for start, end in row.get("marks", ()):
        yield row["text"][position:start], False
        yield row["text"][start:end], True
        position = end
    yield row["text"][position:], False


def upstream_report(chart: Chart) -> str:
    """A report that someone can read over and send to the chart's maintainers."""
    releases = chart.failing_releases
    revision = f" at {code(str(chart.commit or chart.digest))}" if chart.commit or chart.digest else ""
    helm = "Helm accepts it" if chart.helm["ok"] else "Helm rejects it too"
    parts = [
        f"# Argo CD fails on a copy of the values.yaml of {code(chart.title)}",
        "Users often keep a copy of a chart's values.yaml in their GitOps repository. Where a directory source "
        f"reaches that copy, Argo CD reads it as a manifest. For {code(chart.path)}{revision}, that fails the whole "
        f"Application on Argo CD {listed(releases)} ({helm}):",
        block("text", [chart.argocd[releases[-1]]["error"]]),
    ]
    if cause := [f"{row['line']:>5} | {row['text']}" for row in chart.excerpt if row["line"] in chart.lines]:
        parts += [f"The cause is {numbered_lines(chart.lines)}:", block("text", cause)]
    if chart.fix:
        parts += [
            "Argo CD ignores a file that is no manifest, unless its text holds all of `apiVersion:`, `kind:` and "
            "`metadata:`, even in comments. With this change it does not, and Helm reads the same values as before:",
            block("diff", chart.fix.replace("\r\n", "\n").rstrip("\n").split("\n")),
            "`preflight check values.yaml --fix` makes this change.",
        ]
    parts += [
        "To reproduce it, put the file alone in a folder and point an Application's `path` at that folder, or run:",
        block("sh", [f"preflight check values.yaml --argocd {releases[-1]}"]),
    ]
    return "\n\n".join(parts) + "\n"
