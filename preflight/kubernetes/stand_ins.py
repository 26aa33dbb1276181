"""Judges an object whose placeholders a plugin fills in later: all of it but those fields.

The server stops at the first value that it cannot decode, so each placeholder is sent as something that it can.
"""

from __future__ import annotations

import json
import re
import zlib
from collections.abc import Callable, Mapping
from typing import Any

from preflight.argocd.plugins import PLACEHOLDER, holds_placeholder
from preflight.documents.nodes import KeyPath
from preflight.kubernetes.bodies import ABSENT, get, load, walk, with_value
from preflight.kubernetes.questions import Answer, Cause, Effect, Fault, Manifest, Question

_A_WORD = object()
_OTHER_TYPES = (1, True, None)
_OF_THE_KEY = (Cause.UNKNOWN_FIELD, Cause.DROPPED)
_MOST_ROUNDS = 12
# A longer text is a file, whose size matters and whose form does not.
_LONGEST_REPLACED = 1000


def answer_around_placeholders(question: Question, ask: Callable[[Question], Answer]) -> Answer:
    body = load(question.manifest.json)
    blanks = {path for path, value in walk(body) if holds_placeholder(value)}
    tried: dict[KeyPath, int] = {}

    def is_of_blank(fault: Fault) -> bool:
        if fault.cause in _OF_THE_KEY:
            return False
        return not blanks.isdisjoint(fault.paths) or any(word in fault.detail for word in words)

    def asked_with(values: Mapping[KeyPath, Any]) -> Answer:
        live = question.live and _filled(question.live, values)
        return ask(question._replace(manifest=_filled(question.manifest, values), live=live))

    words = {_word(blank): blank for path in blanks for blank in PLACEHOLDER.findall(get(body, *path))}
    for _ in range(_MOST_ROUNDS):
        answer = asked_with({path: _OTHER_TYPES[index] for path, index in tried.items()})
        refused = (fault for fault in answer.faults if fault.effect is Effect.REFUSED and is_of_blank(fault))
        blamed = {path for fault in refused for path in fault.paths if path in blanks}
        if not (further := {path for path in blamed if tried.get(path, -1) + 1 < len(_OTHER_TYPES)}):
            break
        tried |= {path: tried.get(path, -1) + 1 for path in further}
    faults = [fault for fault in answer.faults if not is_of_blank(fault)]
    if faults and tried:
        # A limit of 1 makes the request beside it too high. What holds for one stand-in only is no fault.
        other = {path: _A_WORD if _OTHER_TYPES[index] is None else None for path, index in tried.items()}
        lasting = {(fault.cause, fault.paths) for fault in asked_with(other).faults}
        faults = [fault for fault in faults if (fault.cause, fault.paths) in lasting or fault.cause in _OF_THE_KEY]
    return answer._replace(faults=tuple(_in_own_words(fault, words) for fault in faults))


def _filled(manifest: Manifest, values: Mapping[KeyPath, Any]) -> Manifest:
    body = load(manifest.json)
    for path, value in list(walk(body)):
        if not holds_placeholder(value):
            continue
        if (chosen := values.get(path, _A_WORD)) is not _A_WORD:
            # Server-side apply reads a null as zero. An item stays, so that the others keep their numbers.
            body = with_value(body, path, ABSENT if chosen is None and isinstance(path[-1], str) else chosen)
        elif len(value) <= _LONGEST_REPLACED:
            body = with_value(body, path, _with_words(value))
    return manifest._replace(json=json.dumps(body), namespace=_with_words(manifest.namespace))


def _with_words(text: str) -> str:
    return PLACEHOLDER.sub(lambda blank: _word(blank[0]), text)


def _word(blank: str) -> str:
    """Valid as a name, as a label and as base64, and the same wherever the placeholder is."""
    return f"p{zlib.crc32(blank.encode(errors='replace')) >> 4:07x}"


def _in_own_words(fault: Fault, words: Mapping[str, str]) -> Fault:
    def restored(text: str) -> str:
        return re.sub(r"p[0-9a-f]{7}", lambda word: words.get(word[0], word[0]), text)

    return fault._replace(error=restored(fault.error), hint=restored(fault.hint))
