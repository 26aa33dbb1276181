"""Names for findings that stay the same when lines move."""

from __future__ import annotations

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import count

from preflight.model.findings import Finding, owner


def fault(finding: Finding) -> tuple[str, str]:
    """What is wrong, wherever it is."""
    return finding.rule, finding.subject or " ".join(finding.location.text.split())


def fingerprint(findings: Iterable[Finding]) -> list[Finding]:
    """The findings in their order, each with a fingerprint of its own. One that has a fingerprint keeps it.

    Baselines and code scanning store these, so a change to what is hashed needs a new format version of both.
    """
    named = list(findings)
    taken = {finding.fingerprint for finding in named}
    occurrences: defaultdict[str, Iterator[int]] = defaultdict(count)
    for index, finding in sorted(enumerate(named), key=lambda pair: (pair[1].line, pair[1].location.column)):
        if not finding.fingerprint:
            identity = json.dumps([*fault(finding), finding.path, owner(finding)])
            digests = (_digest(identity, occurrence) for occurrence in occurrences[identity])
            named[index] = finding._replace(fingerprint=next(digest for digest in digests if digest not in taken))
    return named


def _digest(identity: str, occurrence: int) -> str:
    return hashlib.sha256(f"{identity}{occurrence}".encode()).hexdigest()[:32]
