"""Where an expression treats a loop's collected output, which is JSON text, as a list."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from preflight.workflows.expression_sites import Expression
from preflight.workflows.expressions import Reader, Reference

# For each function, the positions of the arguments that must be lists.
_FIRST, _SECOND, _EVERY = range(1), range(1, 2), range(256)
_SPRIG = {
    **dict.fromkeys(("first", "last", "rest", "initial", "reverse", "uniq", "compact", "slice"), _FIRST),
    **dict.fromkeys(("append", "push", "prepend", "without", "sortAlpha"), _FIRST),
    **dict.fromkeys(("has", "chunk", "join"), _SECOND),
    "concat": _EVERY,
}
_LIST_ARGUMENTS = {
    **dict.fromkeys(("first", "last", "take", "reverse", "uniq", "flatten", "sort", "sortBy", "join", "len"), _FIRST),
    **dict.fromkeys(("all", "any", "one", "none", "map", "filter", "count", "reduce", "groupBy"), _FIRST),
    **dict.fromkeys(("find", "findIndex", "findLast", "findLastIndex", "sum", "mean", "median", "min", "max"), _FIRST),
    "concat": _EVERY,
    **{f"sprig.{name}": positions for name, positions in _SPRIG.items()},
    **{f"sprig.must{name.title()}": positions for name, positions in _SPRIG.items()},
}
_SIZE_OF_EMPTY_LIST = "2"


class ListUse(NamedTuple):
    reference: Reference
    size: int
    """How many members of the reference name the output."""
    user: str
    """The function or operator that wants a list."""

    @property
    def is_all_parameters(self) -> bool:
        """Expressions see `outputs.parameters` as a map by name, so there is no text to decode."""
        return self.reference.path[self.size - 1] == "parameters" and self.size == 4

    @property
    def may_be_meant(self) -> bool:
        return self.user == "len"


def list_uses(expression: Expression) -> Iterator[ListUse]:
    sized = [(one, size) for one in expression.references if (size := _size_of_loop_output(one, expression))]
    arguments = _arguments(expression.reader) if sized else {}
    for reference, size in sized:
        if user := _list_user(expression, reference, size, arguments):
            yield ListUse(reference, size, user)


def _size_of_loop_output(reference: Reference, expression: Expression) -> int:
    match reference.path[:5]:
        case ("steps" | "tasks", name, "outputs", "result" | "parameters" as group, *rest):
            # In its own hooks, a step's name means one iteration.
            if expression.scope.is_loop(name) and expression.scope.steps[name or ""] is not expression.step:
                return 5 if group == "parameters" and rest else 4
    return 0


def _list_user(expression: Expression, reference: Reference, size: int, arguments: dict[int, tuple[str, int]]) -> str:
    token = expression.reader.token
    if len(reference.members) > size:
        index = reference.members[size]
        is_position = expression.text[index.start + 1 : index.end - 1].strip().removeprefix("-").isdigit()
        return "an index" if is_position else ""
    after = token(reference.stop).text
    if token(reference.first - 1).text == "in" and after != "|":
        return "`in`"
    if after == "|":
        words = [token(reference.stop + step).text for step in (1, 2, 3)]
        function, position = "".join(words) if words[0] == "sprig" else words[0], 0
    elif after in (",", ")"):
        function, position = arguments.get(reference.first, ("", 0))
    else:
        return ""
    if function == "len" and _SIZE_OF_EMPTY_LIST in (token(reference.stop + step).text for step in (2, 3)):
        return ""
    return function if position in _LIST_ARGUMENTS.get(function, ()) else ""


def _arguments(reader: Reader) -> dict[int, tuple[str, int]]:
    """For each token that starts an argument, the function and the argument's position."""
    found: dict[int, tuple[str, int]] = {}
    calls: list[tuple[str, int]] = []
    for index, token in enumerate(reader.tokens):
        if token.text in ("(", "[", "{"):
            first = index - 3 if reader.token(index - 2).text == "." else index - 1
            name = "".join(reader.token(at).text for at in range(first, index)) if token.text == "(" else ""
            calls.append((name, int(reader.token(first - 1).text == "|")))
        elif token.text == "," and calls:
            calls[-1] = (calls[-1][0], calls[-1][1] + 1)
        else:
            if token.text in (")", "]", "}") and calls:
                calls.pop()
            continue
        found[index + 1] = calls[-1]
    return found
