"""A report that someone can read over and send to a chart's maintainers."""

from __future__ import annotations

from preflight.model.words import listed, numbered_lines
from preflight.report.markup import block, code
from preflight.scan.records import Chart


def upstream_report(chart: Chart) -> str:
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
        ]
    parts += [
        "To reproduce it, put the file alone in a folder and point an Application's `path` at that folder, or run:",
        block("sh", [f"preflight check values.yaml --argocd {releases[-1]}"]),
    ]
    return "\n\n".join(parts) + "\n"
