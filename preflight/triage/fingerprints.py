"""Names for findings that stay the same when lines move."""

from __future__ import annotations

import hashlib
import json
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable

from preflight.model.findings import Finding, owner
from preflight.model.keys import AppKey


def fingerprint(findings: Iterable[Finding], namesakes: Collection[str] = (), first: int = 0) -> list[Finding]:
    """The findings in their order, each with a fingerprint. The `first` of them are numbered before the others.

    An error's holds the name of its Application, and the rest of the key if that name is one of the `namesakes`.
    Baselines and code scanning store these, so a change to what is hashed needs a new format version of both.
    """
    named, numbers = list(findings), defaultdict[str, dict[Hashable, int]](dict)
    claimed: set[str] = set()

    def digest(finding: Finding, *whose: object) -> str:
        identity = json.dumps([*finding.fault, finding.known_at or finding.path, *whose])
        seen = numbers[identity]
        occurrence = seen.setdefault((finding.line, finding.location.column, finding.message), len(seen))
        return hashlib.sha256(f"{identity}{occurrence}".encode()).hexdigest()[:32]

    def order(pair: tuple[int, Finding]) -> tuple[object, ...]:
        index, finding = pair
        return index >= first, finding.line, finding.location.column, finding.app.order if finding.app else ()

    for index, finding in sorted(enumerate(named), key=order):
        key = owner(finding)
        short = digest(finding, finding.application if key else None)
        full = digest(finding, *_identity(key)) if key else ""
        if key and (key.environment or (finding.application and key.name in namesakes)):
            # A baseline from before the name was repeated accepts one of them.
            named[index] = finding._replace(fingerprint=full, other_fingerprint="" if short in claimed else short)
        else:
            named[index] = finding._replace(fingerprint=short, other_fingerprint=full)
        if key and not key.is_chart and _is_implied(key):
            named[index] = named[index]._replace(ownerless_fingerprint=digest(finding, None))
        claimed.add(short)
    return named


def _is_implied(key: AppKey) -> bool:
    """Whether it has an environment or descends from a root chart. The first release of the baseline knew neither."""
    return bool(key.environment) or (_is_implied(key.parent) if key.parent else key.declared_in.endswith("Chart.yaml"))


def _identity(key: AppKey) -> list[object]:
    if key.environment:
        # One Argo CD has it once, and it stays the same when the config comes to describe a root that was implied.
        return [key.environment, key.namespace or "argocd", key.name, key.occurrence]
    own = [key.environment, key.namespace, key.name, key.declared_in, key.occurrence]
    return [*own, *(_identity(key.parent) if key.parent else ())]
