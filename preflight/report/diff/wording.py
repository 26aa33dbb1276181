"""The sentences that the formats for people share."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator

from preflight.compare.objects import Change
from preflight.diff.entries import Block, Entry, folded
from preflight.diff.results import Cause, DiffResult, Effect, Fold
from preflight.model.keys import AppKey
from preflight.model.words import counted, listed

FOLDS = {
    Fold.VERSION: "version labels",
    Fold.CHECKSUM: "checksums",
    Fold.RANDOM: "values that differ on every render",
    Fold.IGNORED: "fields under ignoreDifferences",
    Fold.CONFIG: "what the config folds",
}
_MOST_OBJECTS = 3


def noun(keys: Iterable[AppKey]) -> str:
    return "chart render" if all(key.is_chart for key in keys) else "Application"


def headline(result: DiffResult) -> str:
    counts = result.counts
    changes = _tally(changed=counts.changed, added=counts.added, removed=counts.removed, unchecked=counts.unchecked)
    if not changes:
        return "The comparison could not finish" if result.errors else "Nothing changes in the cluster"
    number, first = changes[0]
    what = noun(application.key for application in result.applications)
    return ", ".join([f"{counted(number, what)} {first}", *(f"{n} {word}" for n, word in changes[1:])])


def totals(result: DiffResult) -> str:
    counts = result.counts
    changes = _tally(changed=counts.objects_changed, added=counts.objects_added, removed=counts.objects_removed)
    objects = f" Objects: {', '.join(f'{number} {word}' for number, word in changes)}." if changes else ""
    return f"Compared with {result.base[:10]}.{objects}"


def effects(entries: Iterable[Entry]) -> list[tuple[Effect, int]]:
    """How many objects each effect that deserves a look reaches."""
    outcomes = (pair for entry in entries for block in entry.blocks for pair in block.outcomes.items())
    reached = Counter(effect for effect, _ in {(it.effect, place) for it, places in outcomes for place in places})
    return sorted(pair for pair in reached.items() if pair[0] < Effect.UPDATED)


def subject(block: Block) -> str:
    """`Deployment web`, or `40 Deployment objects`."""
    kind, *other_kinds = block.kinds
    if other_kinds:
        return f"{len(block.places)} objects ({listed(block.kinds)})"
    names = list(dict.fromkeys(place.key.name or "(generated name)" for place in block.places))
    if len(names) > _MOST_OBJECTS:
        return f"{len(block.places)} {kind} objects"
    times = f" ({len(block.places)} objects)" if len(block.places) > len(names) else ""
    return f"{kind} {listed(names)}{times}"


def title(entry: Entry) -> str:
    own = {place for block in entry.blocks for place in block.places} - set(entry.blocks[0].places)
    return subject(entry.blocks[0]) + (f", and {counted(len(own), 'more object')}" if own else "")


def outcomes(block: Block) -> Iterator[str]:
    """Where the Applications' sync policies differ, each sentence says which ones it is about."""
    is_grave = block.effect < Effect.UPDATED
    seen = set()
    for outcome, places in sorted(block.outcomes.items(), key=lambda pair: (pair[0].effect, -len(pair[1]))):
        if not outcome.sentence or (is_grave and outcome.effect is Effect.UPDATED) or outcome.sentence in seen:
            continue
        seen.add(outcome.sentence)
        applications = list(dict.fromkeys(place.application.title for place in places))
        what = noun(place.application for place in places)
        some = listed(applications) if len(applications) <= _MOST_OBJECTS else counted(len(applications), what)
        yield outcome.sentence if len(places) == len(block.places) else f"In {some}: {outcome.sentence}"
    if block.change is Change.CHANGED and not block.fields and block.effect is not Effect.ORPHANED:
        yield "A checksum or a version label brings this about."


def place(cause: Cause) -> str:
    return f"{cause.path}:{cause.line}{' (removed)' * cause.is_removed}"


def by_environment(keys: Iterable[AppKey]) -> dict[str, list[str]]:
    """The names of Applications, under "" where there are no environments."""
    names: dict[str, list[str]] = {}
    for key in keys:
        names.setdefault(key.environment or "", []).append(key.name)
    return names


def unchecked(result: DiffResult) -> dict[str, list[str]]:
    """The Applications that cannot be compared, or only in part, by the reason."""
    names: dict[str, list[str]] = {}
    for application in result.applications:
        if application.reason:
            names.setdefault(application.reason, []).append(application.key.title)
    return names


def folds(result: DiffResult) -> str:
    counts = folded(result)
    parts = [f"{words} ({counts[fold]})" for fold, words in FOLDS.items() if counts[fold]]
    return f"Folded: {listed(parts)}. The HTML and JSON reports list them." if parts else ""


def _tally(**numbers: int) -> list[tuple[int, str]]:
    return [(number, word) for word, number in numbers.items() if number]
