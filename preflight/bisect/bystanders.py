"""Lines that a failure needs only because the render stops earlier without them, such as a required value."""

from __future__ import annotations

from collections.abc import Collection

from preflight.bisect.oracle import Oracle, Outcome
from preflight.bisect.reducer import Cause
from preflight.bisect.search import Bisection
from preflight.documents.nodes import Scalar
from preflight.documents.stream import readable_documents
from preflight.model.files import Edit, SourceFile


def without_bystanders(found: Bisection, oracle: Oracle, blamed: Collection[int]) -> Bisection:
    """They become context, and a cause with no other line goes. Lines that are `blamed` stay in any case."""
    causes = []
    for cause in found.causes:
        spared = {one for one in cause.lines if one not in (*blamed, *found.fix_lines) and _is_one(one, cause, oracle)}
        if lines := tuple(line for line in cause.lines if line not in spared):
            causes.append(cause._replace(lines=lines, context=tuple(sorted({*cause.context, *spared}))))
    oracle.finish()
    return found._replace(causes=causes, evaluations=oracle.evaluations)


def _is_one(line: int, cause: Cause, oracle: Oracle) -> bool:
    """Other values on the line fail in the same way, and neither they nor its removal mend anything."""
    file = oracle.file.with_text(cause.reproducer)
    line = sorted([*cause.lines, *cause.context]).index(line) + 1
    values = _values_on(file, line)
    if not values or oracle.ask(file.edited([Edit(file, *file.line_span(line), "")]).text) is Outcome.PASSES:
        return False
    for value in values:
        # The last keeps the value's shape, which a schema may demand.
        others = ("x", "1", f"x{value.text}") if value.text.replace(".", "").isalnum() else ("x", "1")
        texts = (file.edited([Edit(file, value.start, value.end, it)]).text for it in others if it != value.text)
        answers = set(map(oracle.ask, texts))
        if Outcome.PASSES in answers or cause.failure not in answers:
            return False
    return True


def _values_on(file: SourceFile, line: int) -> list[Scalar]:
    nodes = (node for document in readable_documents(file) for path, node in document.walk() if path)
    return [node for node in nodes if isinstance(node, Scalar) and node.text and node.line == line]
