"""Every field that holds a length of time, with its grammar and what a bad value does."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from preflight.documents.nodes import Node
from preflight.model.keys import AppKey
from preflight.workflows.controllers import Controller, go_get
from preflight.workflows.durations import Grammar
from preflight.workflows.specs import DEFAULTS, Spec
from preflight.workflows.versions import Span, Version, behaviours

UNDECODABLE = "the object cannot be decoded"
NO_CONFIG = "the controller cannot load its config"
IGNORED = "the controller logs a warning and uses its default delay"
_AT_RUN = "the step ends in an error"
_AT_RETRY = "the step ends in an error instead of being retried"


class Field(NamedTuple):
    path: str
    grammar: Grammar
    effect: str = UNDECODABLE
    """Of a string that the grammar refuses. Any other effect than these two means that Go holds it as a string."""
    since: Version = Version(0, 0, 0)

    @property
    def is_text(self) -> bool:
        return self.effect not in (UNDECODABLE, NO_CONFIG)


class Use(NamedTuple):
    """A field as it is written. `readings` has one entry for each way in which the possible releases read it."""

    key: Node
    value: Node
    owner: str
    readings: list[Field]
    in_config: bool
    application: AppKey | None


DELETE_DELAY = "podGC.deleteDelayDuration"
_BACKOFF = [
    Field("retryStrategy.backoff.duration", Grammar.GO_OR_SECONDS, _AT_RETRY),
    Field("retryStrategy.backoff.maxDuration", Grammar.GO_OR_SECONDS, _AT_RETRY),
    Field("retryStrategy.backoff.cap", Grammar.GO_OR_SECONDS, _AT_RETRY, Version(3, 7, 0)),
]
_OF_SPEC = [
    *_BACKOFF,
    Field("activeDeadlineSeconds", Grammar.SECONDS),
    *(Field(f"ttlStrategy.secondsAfter{end}", Grammar.SECONDS) for end in ("Completion", "Success", "Failure")),
]
_OF_TEMPLATE = [
    *_BACKOFF,
    Field("suspend.duration", Grammar.GO_OR_SECONDS, _AT_RUN),
    Field("pendingTimeout", Grammar.GO_OR_SECONDS, _AT_RUN, Version(4, 1, 0)),
    Field("timeout", Grammar.GO, _AT_RUN),
    Field("memoize.maxAge", Grammar.GO, "the step ends in an error when the cache is consulted"),
    Field("containerSet.retryStrategy.duration", Grammar.GO_NOT_NEGATIVE, _AT_RUN),
    Field("activeDeadlineSeconds", Grammar.SECONDS_OR_DIGITS, _AT_RUN),
    Field("http.timeoutSeconds", Grammar.SECONDS),
]
_OF_CRON = [Field("startingDeadlineSeconds", Grammar.SECONDS)]
_OF_CONFIG = [
    *(Field(path, Grammar.GO, NO_CONFIG) for path in ("podGCDeleteDelayDuration", "initialDelay", "sso.sessionExpiry")),
    *(Field(f"{part}Config.metricsTTL", Grammar.TTL, NO_CONFIG) for part in ("metrics", "telemetry")),
    *(
        Field(f"{db}.connectionPool.connMaxLifetime", Grammar.TTL, NO_CONFIG)
        for db in ("persistence", "synchronization")
    ),
    Field("persistence.archiveTTL", Grammar.TTL, NO_CONFIG),
]


def uses_in_spec(spec: Spec) -> Iterator[Use]:
    places = [(spec.node, spec.title, _OF_SPEC)]
    places += [(one.node, f"{spec.title}/{one.name}", _OF_TEMPLATE) for one in spec.templates_and_defaults]
    if spec.kind == "CronWorkflow" and (schedule := spec.root.get("spec")):
        places.append((schedule, spec.title, _OF_CRON))
    versions, in_config = spec.versions, spec.kind == DEFAULTS
    for node, owner, fields in places:
        for field in fields:
            if field.since <= versions.last:
                yield from _use(node, owner, [field], in_config, spec.application)
    yield from _use(spec.node, spec.title, _delete_delay_readings(versions), in_config, spec.application)


def uses_in_config(controller: Controller) -> Iterator[Use]:
    if controller.config:
        for field in _OF_CONFIG:
            yield from _use(controller.config, "config", [field], True, controller.application)


def _delete_delay_readings(versions: Span) -> list[Field]:
    # Releases that lack the field are judged like the first that has it: no release takes what that one refuses
    # for its type.
    grammars = dict.fromkeys(row.delete_delay or Grammar.GO for row in behaviours(versions))
    return [Field(DELETE_DELAY, grammar, UNDECODABLE if grammar is Grammar.GO else IGNORED) for grammar in grammars]


def _use(node: Node, owner: str, readings: list[Field], in_config: bool, application: AppKey | None) -> Iterator[Use]:
    *parents, last = readings[0].path.split(".")
    parent = go_get(node, *parents)
    for entry in (one for name, one in parent.entries_at().items() if name.lower() == last.lower()) if parent else ():
        yield Use(entry.key, entry.value, owner, readings, in_config, application)
