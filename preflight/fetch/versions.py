"""Versions and ranges as Masterminds/semver reads them, which is the library of both Helm and Argo CD.

Its ranges are not npm's: `1.2` is a version, `!=` and commas exist, and a pre-release in a range admits all others.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from semantic_version import Version

_LABEL = r"[0-9A-Za-z-]+(?:\.[0-9A-Za-z-]+)*"
_SUFFIXES = rf"(?:-({_LABEL}))?(?:\+{_LABEL})?"
_VERSION = re.compile(rf"v?([0-9]+)(?:\.([0-9]+))?(?:\.([0-9]+))?{_SUFFIXES}")
_STRICT = re.compile(rf"(?:(?:0|[1-9][0-9]*)\.){{2}}(?:0|[1-9][0-9]*){_SUFFIXES}")
_PART = r"([0-9]+|[xX*])"
_TERM = re.compile(rf"\s*(!=|>=|=>|<=|=<|~>|[=><~^]?)\s*v?{_PART}(?:\.{_PART})?(?:\.{_PART})?{_SUFFIXES}(?:\s*,|\s+|$)")
_HYPHEN_RANGE = re.compile(r"([^\s,]+)\s+-\s+([^\s,]+)")
_LONGEST = 512


class Dialect(NamedTuple):
    """How one release of Argo CD or Helm reads a revision. The defaults are those of the newest."""

    each_term_refuses_prereleases: bool = False
    """Before Masterminds/semver 3.4, `>=1.0.0-0 <2.0.0` admitted none."""
    git_has_ranges: bool = True
    git_version_is_range: bool = False
    tag_prefix: str = ""
    range_drops_v: bool = False
    """The tag that a range picks in a registry is spelt out afresh, so that v1.2.3 is looked for as 1.2.3."""
    repeats_oci_tag: bool = False
    """`helm pull` adds the version to an index's oci:// URL that has one already."""


NEWEST = Dialect()


class _Term(NamedTuple):
    operator: str
    bound: Version
    given: int
    """How many of the three numbers stand before the first wildcard."""

    def admits(self, version: Version) -> bool:
        numbers = (version.major, version.minor, version.patch)
        wanted = (self.bound.major, self.bound.minor, self.bound.patch)
        given = self.given

        def from_bound_within(count: int) -> bool:
            return version >= self.bound and numbers[:count] == wanted[:count]

        match self.operator:
            case "<":
                return bool(version < self.bound)
            case ">=" | "=>":
                return bool(version >= self.bound)
            case ">":
                return numbers[:given] > wanted[:given] if given in (1, 2) else version > self.bound
            case "<=" | "=<":
                return numbers[: given or 2] <= wanted[: given or 2] if given < 3 else version <= self.bound
            case "!=" if given == 2:
                return (numbers[:2], version.prerelease) != (wanted[:2], self.bound.prerelease)
            case "!=":
                return bool(numbers[0] != wanted[0] if given == 1 else version != self.bound)
            case "^":
                return from_bound_within(1 if wanted[0] or given == 1 else 2 if wanted[1] or given == 2 else 3)
            case "" | "=" if given == 3:
                return bool(version == self.bound)
            case _:
                return from_bound_within(0 if wanted == (0, 0, 0) and given == 3 else min(given, 2))


def parse_version(text: str) -> Version | None:
    """`v1.2` is 1.2.0. Build metadata is dropped, as it plays no part in the order."""
    match = _VERSION.fullmatch(text) if len(text) <= _LONGEST else None
    return _version(match.groups("0")[:3], match[4]) if match else None


def is_range(text: str) -> bool:
    """Whether Argo CD looks for the highest match, as opposed to this very version or name."""
    return parse_version(text) is None and _parse_range(text) is not None


def is_partial(text: str) -> bool:
    """A version of fewer than three numbers."""
    return parse_version(text) is not None and not complete([text])


def is_strict(text: str) -> bool:
    """Three numbers with no `v` and no leading zero: the only tags that Helm lists."""
    return bool(_STRICT.fullmatch(text)) and parse_version(text) is not None


def matching(version_range: str, candidates: Iterable[str], dialect: Dialect = NEWEST) -> list[str]:
    """The candidates in a range, highest first. Nothing is in a range that does not parse."""
    alternatives = _parse_range(version_range) or []
    return [
        text
        for text, version in _descending(candidates)
        if any(_admit(terms, version, dialect) for terms in alternatives)
    ]


def highest(version_range: str, candidates: Iterable[str], dialect: Dialect = NEWEST) -> str | None:
    return next(iter(matching(version_range, candidates, dialect)), None)


def parses_as_range(text: str) -> bool:
    """An exact version does too."""
    return _parse_range(text) is not None


def git_name(revision: str, tags: Callable[[], Iterable[str]], dialect: Dialect) -> str:
    """The tag that a version or a range means. Anything else, and a range that nothing meets, is a name as it is."""
    prefix = dialect.tag_prefix
    if parse_version(revision) is not None and not dialect.git_version_is_range:
        return prefix + revision
    if not dialect.git_has_ranges or not parses_as_range(revision):
        return revision
    found = highest(revision, (tag.removeprefix(prefix) for tag in tags() if tag.startswith(prefix)), dialect)
    return prefix + found if found else revision


def newest_first(candidates: Iterable[str]) -> list[str]:
    """Without those that are no versions."""
    return [text for text, _ in _descending(candidates)]


def complete(tags: Iterable[str]) -> list[str]:
    """Those of three numbers. To Helm, a registry's tag such as `20221116` is not a version."""
    return [tag for tag in tags if (match := _VERSION.fullmatch(tag)) and match[3]]


def _descending(candidates: Iterable[str]) -> list[tuple[str, Version]]:
    parsed = [(text, version) for text in candidates if (version := parse_version(text)) is not None]
    return sorted(parsed, key=lambda pair: pair[1].precedence_key, reverse=True)


def _admit(terms: list[_Term], version: Version, dialect: Dialect) -> bool:
    if version.prerelease and dialect.each_term_refuses_prereleases:
        if not all(term.bound.prerelease or (term.operator == "!=" and term.given == 3) for term in terms):
            return False
    elif version.prerelease and not any(term.bound.prerelease for term in terms):
        return False
    return all(term.admits(version) for term in terms)


def _version(numbers: Iterable[str], prerelease: str | None) -> Version | None:
    from semantic_version import Version  # It is slow to load, and most checks compare no versions.

    try:
        return Version(".".join(str(int(number)) for number in numbers) + (f"-{prerelease}" if prerelease else ""))
    except ValueError:
        return None


def _parse_range(text: str) -> list[list[_Term]] | None:
    if len(text) > _LONGEST:
        return None
    alternatives = [_parse_terms(_HYPHEN_RANGE.sub(r">=\1, <=\2", part).strip()) for part in text.split("||")]
    return alternatives if all(alternatives) else None


def _parse_terms(text: str) -> list[_Term]:
    terms, position = [], 0
    while position < len(text):
        match = _TERM.match(text, position)
        if not match or text.endswith(","):
            return []
        parts = match.groups("x")[1:4]
        given = next((index for index, part in enumerate(parts) if not part.isdigit()), 3)
        bound = _version([*parts[:given], *"0" * (3 - given)], match[5])
        if bound is None:
            return []
        terms.append(_Term(match[1], bound, given))
        position = match.end()
    return terms
