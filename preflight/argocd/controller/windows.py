"""A project's sync windows: which Applications one is for, and whether the controller can read its schedule."""

from __future__ import annotations

import re

from preflight.argocd.controller.bodies import Body, texts_at
from preflight.argocd.globs.dialects import gobwas_match
from preflight.argocd.releases import Feature, Release
from preflight.documents.nodes import Node

SELECTORS = ("applications", "clusters", "namespaces")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_DAYS = ("sun", "mon", "tue", "wed", "thu", "fri", "sat")
_FIELDS = (
    ("minute", 0, 59, ()),
    ("hour", 0, 23, ()),
    ("day", 1, 31, ()),
    ("month", 1, 12, _MONTHS),
    ("weekday", 0, 6, _DAYS),
)
_NUMBER = re.compile(r"\+?[0-9]{1,18}")


def is_for(window: Body, application: Node, release: Release) -> bool:
    name, server, namespace = (
        application.string_at("spec", "destination", one) for one in ("name", "server", "namespace")
    )
    own = [application.string_at("metadata", "name")], list(filter(None, (name, server))), [namespace]
    matches = [
        any(gobwas_match(pattern, text) for pattern in patterns for text in texts)
        for field, texts in zip(SELECTORS, own, strict=True)
        if (patterns := texts_at(window, field))
    ]
    needs_all = window.get("andOperator") is True and release.has(Feature.WINDOWS_HAVE_AND)
    return any(matches) and (all(matches) or not needs_all)


def schedule_advice(schedule: str) -> str | None:
    """What to change so that Argo CD's cron parser takes it, or None if it does."""
    fields = schedule.split()
    if schedule.startswith(("TZ=", "CRON_TZ=")):
        del fields[0]
    if len(fields) != len(_FIELDS):
        return "write five fields: minute, hour, day, month and weekday"
    for text, (unit, lowest, highest, names) in zip(fields, _FIELDS, strict=True):
        if not all(_is_range(part, lowest, highest, names) for part in text.split(",") if part):
            return f"write the {unit} with numbers from {lowest} to {highest}, and the lower end of a range first"
    return None


def _is_range(text: str, lowest: int, highest: int, names: tuple[str, ...]) -> bool:
    span, *steps = text.split("/")
    if len(steps) > 1 or not all(_NUMBER.fullmatch(step) and int(step) for step in steps):
        return False
    words = span.lower().split("-")
    if words[0] in ("*", "?"):
        return True
    ends = [
        lowest + names.index(word) if word in names else int(word) if _NUMBER.fullmatch(word) else -1 for word in words
    ]
    return len(ends) <= 2 and lowest <= ends[0] <= ends[-1] <= highest
