"""A string that looks like false, and so fails to turn something off."""

from __future__ import annotations

import re
from collections.abc import Iterator

from preflight.analysis.helm_source import HelmSource
from preflight.analysis.subject import Subject
from preflight.analysis.template_mentions import live_mentions
from preflight.analysis.trials import with_values
from preflight.documents.nodes import KeyPath, Node, Scalar, dotted
from preflight.helm.chart import Chart
from preflight.helm.unstable_functions import CLOCK, RANDOM
from preflight.helm.usage import usage_of
from preflight.model.findings import Finding, Severity
from preflight.snapshot.applications import RenderedSource

_SEEMS_FALSE = ("false", "no", "off")
# What differs between a printed string and a printed boolean, and the checksums over that.
_SPELLING = re.compile(r"""["'\\]|[0-9a-f]{8,}""")
_AS_TEXT = "a generator fills in only strings: move this, with no quotes, to the text of helm.values"
_MOST_TRIALS = 6


def check(rendered: Subject) -> Iterator[Finding]:
    for helm in rendered.working_helm_sources:
        suspects = [(path, node) for path, node in helm.written if _is_suspect(helm, path, node)]
        if len(suspects) > 1 and not _matters(helm, suspects):
            continue
        for path, node in suspects[:_MOST_TRIALS]:
            if _matters(helm, [(path, node)]):
                is_condition = path in _conditions(helm.chart)
                why = "Helm ignores as a dependency's condition" if is_condition else "a template takes for true"
                message = f"{dotted(path)} is a string, which {why}, so this turns nothing off"
                is_parameter = rendered.application.generated_by and "{{" in node.location().text
                fix = _AS_TEXT if is_parameter else "write false, with no quotes"
                yield helm.placed(Finding(Severity.WARNING, node.location(), message, fix=fix, subject=dotted(path)))


def _is_suspect(helm: HelmSource, path: KeyPath, node: Node) -> bool:
    if node.string_at().lower() not in _SEEMS_FALSE:
        return False
    default = helm.default_under(path, node)
    value = default and default.plain()
    is_named = value is None and any(
        path[-1] in usage_of(helm.chart, chart, helm.dialect.major).words for chart in helm.chart.family()
    )
    return isinstance(value, bool) or is_named or path in _conditions(helm.chart)


def _conditions(chart: Chart) -> set[KeyPath]:
    found: set[KeyPath] = set()
    for entry in chart.declarations:
        found |= {tuple(condition.strip().split(".")) for condition in entry.string_at("condition").split(",")}
        found |= {("tags", tag.string_at()) for tag in entry.items_at("tags")}
    return found | {(child.name, *path) for child in chart.dependencies for path in _conditions(child.chart)}


def _matters(helm: HelmSource, suspects: list[tuple[KeyPath, Node]]) -> bool:
    """Whether a true `false` gives other objects, and not just another spelling of the word."""
    trial = with_values(helm, {path: False for path, _ in suspects})
    if trial is None:
        return False
    before, after = _content(helm.source), _content(trial)
    if before.keys() != after.keys():
        return True
    return before != after and not live_mentions(helm, RANDOM) and not live_mentions(helm, CLOCK)


def _content(source: RenderedSource) -> dict[KeyPath, str]:
    nodes = (((index, *path), node) for index, item in enumerate(source.objects) for path, node in item.walk())
    texts = ((path, _SPELLING.sub("", node.text.lower())) for path, node in nodes if isinstance(node, Scalar))
    return {path: re.sub(r"\b(?:no|off)\b", "false", text) for path, text in texts}
