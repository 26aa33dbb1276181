"""SARIF 2.1.0, as GitHub's code scanning takes it."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from preflight.model.files import Edit, Location, SourceFile
from preflight.model.findings import Finding
from preflight.model.results import CheckResult
from preflight.model.version import __version__
from preflight.model.words import shortened
from preflight.report import review
from preflight.report.masking import masker_for
from preflight.report.terminal import inert
from preflight.rules.registry import all_rules

RESULTS = 5000
"""GitHub keeps no more of a run."""

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_SENTENCE_CHARACTERS = 1000
_ESCAPES = str.maketrans({"\\": "\\\\", "[": "\\[", "]": "\\]", "{": "{{", "}": "}}"})
Json = dict[str, Any]


def render(result: CheckResult) -> str:
    findings = review.worst_first(result)[:RESULTS]
    rules = sorted({finding.rule for finding in findings})
    invocation = {"executionSuccessful": not result.errors, "toolExecutionNotifications": list(_notifications(result))}
    run = {
        "tool": {"driver": {"name": "preflight", "version": __version__, "rules": [_rule(rule) for rule in rules]}},
        "invocations": [invocation],
        "columnKind": "unicodeCodePoints",
        "results": [_result(finding, rules.index(finding.rule)) for finding in findings],
        "properties": {"argocd": result.argocd},
    }
    document = json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2)
    # The same JSON, but no command to a CI runner that finds it in a log.
    return document.replace("##[", "##\\u005b") + "\n"


def _notifications(result: CheckResult) -> Iterator[Json]:
    yield from ({"level": "error", "message": _message(error)} for error in result.errors)
    for name, reason in review.unchecked(result):
        yield {"level": "warning", "message": _message(f"{name} is unchecked: {reason}")}
    if len(result.findings) > RESULTS:
        yield {"level": "warning", "message": _message(f"Only the worst {RESULTS} of {len(result.findings)} are here")}
    yield from ({"level": "note", "message": _message(notice)} for notice in result.notices)


def _rule(rule_id: str) -> Json:
    rule = all_rules()[rule_id]
    return {
        "id": rule_id,
        "shortDescription": {"text": shortened(rule.summary.partition(". ")[0], _SENTENCE_CHARACTERS)},
        "fullDescription": {"text": shortened(rule.summary, _SENTENCE_CHARACTERS)},
        "help": {"text": rule.page, "markdown": rule.page},
        "properties": {"tags": [rule.group]},
    }


def _result(finding: Finding, rule_index: int) -> Json:
    at = review.anchor(finding)
    related = [place for place in review.places(finding) if place != at]
    result = {
        "ruleId": finding.rule,
        "ruleIndex": rule_index,
        "level": finding.severity.value,
        "message": _message(finding.message, *review.explanation(finding)),
        "locations": [_location(at)],
        "relatedLocations": [{"id": number, **_location(place)} for number, place in enumerate(related, 1)],
        "partialFingerprints": {"preflight/v1": finding.fingerprint},
    }
    if finding.apps:
        reached = [{"name": key.name, "environment": key.environment, "kind": key.kind} for key in finding.apps]
        result["properties"] = {"applications": reached}
    if finding.edits and not masker_for(finding).touches_value(finding.edits):
        result["fixes"] = [_fix(finding)]
    return result


def _message(*lines: str) -> Json:
    """Even plain text has links in SARIF, written with square brackets, and placeholders, written with braces."""
    text = "\n".join(inert(shortened(line, _SENTENCE_CHARACTERS)) for line in lines)
    return {"text": text.translate(_ESCAPES)}


def _location(location: Location) -> Json:
    region = {"startLine": location.line}
    if location.column and location.width:
        region |= {"startColumn": location.column, "endColumn": location.column + location.width}
    physical = {"physicalLocation": {"artifactLocation": _artifact(location.file), "region": region}}
    return physical | ({"message": _message(location.label)} if location.label else {})


def _artifact(file: SourceFile) -> Json:
    return {"uri": quote(review.repository_path(file), errors="surrogateescape")}


def _fix(finding: Finding) -> Json:
    by_file: defaultdict[str, list[Edit]] = defaultdict(list)
    for edit in sorted(finding.edits, key=lambda edit: (edit.start, edit.end)):
        by_file[edit.file.path].append(edit)
    changes = [
        {"artifactLocation": _artifact(edits[0].file), "replacements": [_replacement(edit) for edit in edits]}
        for edits in by_file.values()
    ]
    return {"description": _message(finding.fix or "Apply the edit"), "artifactChanges": changes}


def _replacement(edit: Edit) -> Json:
    region: Json = {}
    for side, offset in (("start", edit.start), ("end", edit.end)):
        line = edit.file.line_of(offset)
        region |= {f"{side}Line": line, f"{side}Column": offset - edit.file.line_starts[line - 1] + 1}
    return {"deletedRegion": region, "insertedContent": {"text": edit.replacement}}
