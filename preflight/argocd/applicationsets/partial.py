"""What can be said of a Go template without running it."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.argocd.application import UNKNOWN
from preflight.argocd.applicationsets.actions import Action, Word, actions, field_path
from preflight.argocd.applicationsets.parameters import Parameters, is_unknown


def substituted(text: str, parameters: Parameters) -> str | None:
    """The result of a template that only names string parameters; None for any other."""
    pieces, position = [], 0
    for action in actions(text):
        path = action.only_field
        if not path or (action.opening, action.closing) != ("{{", "}}"):
            return None
        value = parameters.find(path)
        if value is None and parameters.may_have(path[0]):
            value = UNKNOWN
        if not isinstance(value, str):
            return None
        pieces += [text[position : action.start], value]
        position = action.end
    return None if "{{" in text[position:] else "".join(pieces) + text[position:]


def without_unknown(text: str, parameters: Parameters) -> str:
    """The template with UNKNOWN for each outermost action or block that may depend on a missing parameter."""
    pieces, position = [], 0
    lost_variable = False
    for group in _outermost(text):
        words = [word for action in group for word in action.terms]
        if not any(_may_be_unknown(word, parameters, lost_variable) for word in words):
            continue
        lost_variable |= any(word.text in (":=", "=", "define", "set", "merge", "mergeOverwrite") for word in words)
        is_silent = len(group) == 1 and [word.text for word in words[1:2]] in ([":="], ["="])
        pieces += [text[position : group[0].start], _stand_in(text, group, is_silent)]
        position = group[-1].end
    return "".join(pieces) + text[position:]


def _stand_in(text: str, group: list[Action], is_silent: bool) -> str:
    """It holds as many opening braces as the actions, so that `locate` still finds those that follow."""
    braces = "{{ " * (text.count("{{", group[0].start, group[-1].end) - 1)
    return ("" if is_silent else UNKNOWN) + "{{/*" + braces + "*/}}"


def names_only_known(text: str, parameters: Parameters) -> bool:
    return all(parameters.find(path) is not None for action in actions(text) for path in action.root_fields())


def _outermost(text: str) -> Iterator[list[Action]]:
    group: list[Action] = []
    for action in actions(text):
        if group and not action.blocks:
            yield group
            group = []
        group.append(action)
    if group:
        yield group


def _may_be_unknown(word: Word, parameters: Parameters, lost_variable: bool) -> bool:
    path = field_path(word)
    if path is None:
        return lost_variable and (word.kind == "reference" or word.text == "template")
    value = parameters.find(path)
    return not path or (parameters.may_have(path[0]) if value is None else is_unknown(value))
