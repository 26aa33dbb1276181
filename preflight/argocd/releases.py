"""All that differs between Argo CD releases."""

from __future__ import annotations

import re
from enum import Enum, StrEnum, auto
from typing import NamedTuple

from preflight.model.errors import PreflightError

Version = tuple[int, ...]

VERIFIED = ("2.12.3", "3.1.9", "3.3.6", "3.4.3")
"""Releases whose real binary was run. The others are read from source."""
DEFAULT = VERIFIED[-1]

# The newest patch that was read, of each release line.
_LINES: dict[Version, int] = {
    (2, 8): 21,
    (2, 9): 22,
    (2, 10): 20,
    (2, 11): 14,
    (2, 12): 13,
    (2, 13): 9,
    (2, 14): 21,
    (3, 0): 23,
    (3, 1): 16,
    (3, 2): 12,
    (3, 3): 14,
    (3, 4): 7,
    (3, 5): 1,
}
# The Helm and the Kustomize in the image from each release on, as hack/tool-versions.sh has them.
_BUNDLED: dict[Version, tuple[str, str]] = {
    (2, 8, 0): ("3.12.1", "5.1.0"),
    (2, 9, 0): ("3.12.1", "5.2.1"),
    (2, 9, 2): ("3.13.2", "5.2.1"),
    (2, 10, 0): ("3.14.0", "5.2.1"),
    (2, 10, 2): ("3.14.2", "5.2.1"),
    (2, 10, 4): ("3.14.3", "5.2.1"),
    (2, 10, 10): ("3.14.4", "5.2.1"),
    (2, 11, 0): ("3.14.3", "5.2.1"),
    (2, 11, 1): ("3.14.4", "5.2.1"),
    (2, 12, 0): ("3.15.2", "5.4.2"),
    (2, 13, 0): ("3.15.4", "5.4.3"),
    (2, 14, 0): ("3.16.3", "5.4.3"),
    (3, 0, 0): ("3.17.1", "5.6.0"),
    (3, 1, 0): ("3.18.4", "5.7.0"),
    (3, 3, 0): ("3.19.4", "5.8.0"),
    (3, 3, 1): ("3.19.4", "5.8.1"),
    (3, 5, 0): ("4.2.1", "5.8.1"),
}


class Tracking(StrEnum):
    LABEL = "label"
    ANNOTATION = "annotation"
    BOTH = "annotation+label"


class Feature(Enum):
    TRACKING_ERROR_HAS_PREFIX = auto()
    TRACKS_BY_ANNOTATION = auto()
    REPORTS_DECODING_ERROR = auto()
    SKIP_MARKER = auto()
    GIT_RANGES = auto()
    GIT_VERSION_IS_EXACT = auto()
    RANGE_KEEPS_SPELLING = auto()
    ONE_TERM_ADMITS_PRERELEASES = auto()
    SOLE_SOURCE_HAS_REF = auto()
    HYDRATOR_SENDS_NAMESPACE = auto()
    KEEPS_COMMAS_OF_LISTS = auto()
    LIST_NEEDS_NO_ELEMENTS = auto()
    JSON_MAY_BE_OCI_MANIFEST = auto()
    JSON_FALLS_BACK_TO_YAML = auto()
    TEMPLATE_HAS_SLUGIFY = auto()
    SPRIG_3_3 = auto()
    CLUSTERS_HAVE_PROJECT = auto()
    NESTED_SELECTORS_ALWAYS_APPLY = auto()
    MERGE_KEEPS_TYPES = auto()
    SELECTOR_SEES_STRING_MAPS = auto()
    MATRIX_LEAVES_VALUES = auto()
    MATRIX_RESOLVES_KNOWN_VALUES = auto()
    SHORT_REVISION_VARIABLE = auto()
    ERRORS_NAME_THEIR_STEP = auto()
    KUSTOMIZE_PATCHES = auto()
    KUSTOMIZE_COMPONENTS = auto()
    LABEL_WITHOUT_SELECTOR = auto()
    SOURCE_SETS_CAPABILITIES = auto()
    FILE_PARAMETERS_TAKE_REFS = auto()
    SHORT_8_REVISION_VARIABLE = auto()
    HELM_SKIP_FLAGS = auto()
    ESCAPES_EVERY_COMMA = auto()
    SOURCE_HYDRATOR = auto()
    PROJECT_VARIABLE = auto()
    PLUGINS_GET_EMPTY_VARIABLES = auto()
    LABEL_INCLUDE_TEMPLATES = auto()
    IGNORE_MISSING_COMPONENTS = auto()
    OCI_SOURCES = auto()
    PARSES_KUBE_VERSION = auto()
    VALUE_FILE_GLOBS = auto()
    VALUE_FILES_COUNT_ONCE = auto()
    HELM_VERSION_V4 = auto()
    KUBE_VERSION_HAS_PATCH = auto()
    POST_DELETE_HOOKS = auto()
    PRE_DELETE_HOOKS = auto()
    APPLY_STRIPS_NULLS = auto()
    TEMPLATE_HAS_YAML = auto()
    EMPTY_GIT_FILE_GENERATES = auto()
    EMPTY_GIT_LIST_GENERATES_NOTHING = auto()
    TRACKING_ERROR_NAMES_KEY = auto()
    CLEARS_INSTALLATION_ID = auto()
    PATCHES_FIND_ANY_KUSTOMIZATION = auto()
    FORCE_ANNOTATION = auto()
    NAMESPACE_REGEXES = auto()
    SERVER_SIDE_OPT_OUT = auto()
    CONFIRMS_DELETION = auto()
    DENIAL_NEEDS_WHOLE_DESTINATION = auto()
    RESOLVES_DESTINATION = auto()
    STOCK_EXCLUSIONS = auto()
    AUTOMATED_HAS_SWITCH = auto()
    APPLICATION_SKIPS_DRY_RUN = auto()
    APPLY_MIGRATION = auto()
    READS_LIVE_OPTIONS = auto()
    PROJECT_LISTS_NAMES = auto()
    APPLICATION_KEEPS_OBJECTS = auto()
    SERVER_SIDE_DIFF = auto()
    AUTOMATED_KEEPS_FALSE = auto()
    COMPARES_PRESERVE_UNKNOWN_FIELDS = auto()
    WINDOWS_HAVE_AND = auto()
    POLLING_HEEDS_REFRESH_PATHS = auto()
    REFRESH_PATHS_HAVE_GLOBS = auto()
    REFRESH_PATHS_ARE_TRIMMED = auto()


_SINCE: dict[Feature, Version] = {
    Feature.TRACKING_ERROR_HAS_PREFIX: (2, 9),
    Feature.TRACKS_BY_ANNOTATION: (3, 0),
    Feature.REPORTS_DECODING_ERROR: (3, 1),
    Feature.SKIP_MARKER: (3, 1),
    Feature.GIT_RANGES: (2, 12),
    Feature.GIT_VERSION_IS_EXACT: (2, 12, 5),
    Feature.RANGE_KEEPS_SPELLING: (3, 0, 6),
    Feature.ONE_TERM_ADMITS_PRERELEASES: (3, 2),
    Feature.SOLE_SOURCE_HAS_REF: (3, 5),
    Feature.HYDRATOR_SENDS_NAMESPACE: (3, 3),
    Feature.KEEPS_COMMAS_OF_LISTS: (2, 8, 5),
    Feature.LIST_NEEDS_NO_ELEMENTS: (2, 10, 5),
    Feature.JSON_MAY_BE_OCI_MANIFEST: (3, 1),
    Feature.JSON_FALLS_BACK_TO_YAML: (3, 1),
    Feature.TEMPLATE_HAS_SLUGIFY: (2, 10),
    Feature.SPRIG_3_3: (2, 13),
    Feature.CLUSTERS_HAVE_PROJECT: (2, 14),
    Feature.NESTED_SELECTORS_ALWAYS_APPLY: (3, 0),
    Feature.MERGE_KEEPS_TYPES: (3, 1),
    Feature.SELECTOR_SEES_STRING_MAPS: (3, 4),
    Feature.MATRIX_LEAVES_VALUES: (3, 4),
    Feature.MATRIX_RESOLVES_KNOWN_VALUES: (3, 5),
    Feature.SHORT_REVISION_VARIABLE: (2, 9),
    Feature.ERRORS_NAME_THEIR_STEP: (2, 9),
    Feature.KUSTOMIZE_PATCHES: (2, 9),
    Feature.KUSTOMIZE_COMPONENTS: (2, 10),
    Feature.LABEL_WITHOUT_SELECTOR: (2, 11),
    Feature.SOURCE_SETS_CAPABILITIES: (2, 13),
    Feature.FILE_PARAMETERS_TAKE_REFS: (2, 13),
    Feature.SHORT_8_REVISION_VARIABLE: (2, 14),
    Feature.HELM_SKIP_FLAGS: (2, 14),
    Feature.ESCAPES_EVERY_COMMA: (2, 14),
    Feature.SOURCE_HYDRATOR: (2, 14),
    Feature.PLUGINS_GET_EMPTY_VARIABLES: (3, 0),
    Feature.PROJECT_VARIABLE: (3, 0),
    Feature.LABEL_INCLUDE_TEMPLATES: (3, 0),
    Feature.IGNORE_MISSING_COMPONENTS: (3, 0),
    Feature.OCI_SOURCES: (3, 1),
    Feature.PARSES_KUBE_VERSION: (3, 1),
    Feature.VALUE_FILE_GLOBS: (3, 4),
    Feature.VALUE_FILES_COUNT_ONCE: (3, 4),
    Feature.HELM_VERSION_V4: (3, 5),
    Feature.KUBE_VERSION_HAS_PATCH: (3, 3, 3),
    Feature.POST_DELETE_HOOKS: (2, 10),
    Feature.PRE_DELETE_HOOKS: (3, 3),
    Feature.APPLY_STRIPS_NULLS: (3, 0),
    Feature.TEMPLATE_HAS_YAML: (2, 9, 1),
    Feature.EMPTY_GIT_FILE_GENERATES: (2, 10),
    Feature.EMPTY_GIT_LIST_GENERATES_NOTHING: (3, 2),
    Feature.TRACKING_ERROR_NAMES_KEY: (2, 12),
    Feature.CLEARS_INSTALLATION_ID: (2, 12, 7),
    Feature.PATCHES_FIND_ANY_KUSTOMIZATION: (2, 14, 3),
    Feature.FORCE_ANNOTATION: (2, 12),
    Feature.NAMESPACE_REGEXES: (2, 13),
    Feature.SERVER_SIDE_OPT_OUT: (2, 14),
    Feature.CONFIRMS_DELETION: (2, 14),
    Feature.DENIAL_NEEDS_WHOLE_DESTINATION: (2, 14),
    Feature.RESOLVES_DESTINATION: (3, 0),
    Feature.STOCK_EXCLUSIONS: (3, 0),
    Feature.AUTOMATED_HAS_SWITCH: (3, 1),
    Feature.APPLICATION_SKIPS_DRY_RUN: (3, 1),
    Feature.APPLY_MIGRATION: (3, 1),
    Feature.READS_LIVE_OPTIONS: (3, 3),
    Feature.PROJECT_LISTS_NAMES: (3, 3),
    Feature.APPLICATION_KEEPS_OBJECTS: (3, 4),
    Feature.SERVER_SIDE_DIFF: (2, 10),
    Feature.AUTOMATED_KEEPS_FALSE: (3, 4),
    Feature.COMPARES_PRESERVE_UNKNOWN_FIELDS: (3, 0),
    Feature.WINDOWS_HAVE_AND: (3, 0),
    Feature.POLLING_HEEDS_REFRESH_PATHS: (2, 11),
    Feature.REFRESH_PATHS_HAVE_GLOBS: (2, 12),
    Feature.REFRESH_PATHS_ARE_TRIMMED: (3, 4),
}
_BACKPORTED: dict[Feature, list[Version]] = {
    Feature.CLEARS_INSTALLATION_ID: [(2, 11, 12)],
    Feature.PATCHES_FIND_ANY_KUSTOMIZATION: [(2, 13, 6)],
    Feature.LIST_NEEDS_NO_ELEMENTS: [(2, 8, 14), (2, 9, 15)],
}


class Release(NamedTuple):
    version: Version

    def __str__(self) -> str:
        return ".".join(map(str, self.version))

    def has(self, feature: Feature) -> bool:
        backports = (first for first in _BACKPORTED.get(feature, ()) if first[:2] == self.version[:2])
        return self.version >= next(backports, _SINCE[feature])

    @property
    def helm(self) -> str:
        return self._bundled[0]

    @property
    def kustomize(self) -> str:
        return self._bundled[1]

    @property
    def helm_major(self) -> int:
        return int(self.helm.partition(".")[0])

    @property
    def default_tracking(self) -> Tracking:
        return Tracking.ANNOTATION if self.has(Feature.TRACKS_BY_ANNOTATION) else Tracking.LABEL

    @property
    def is_newer_than_known(self) -> bool:
        """It then behaves as the newest known one, and may have fields that preflight has not heard of."""
        return self.version[:2] > max(_LINES)

    @property
    def notices(self) -> list[str]:
        if not self.is_newer_than_known:
            return []
        newest = Release((*max(_LINES), _LINES[max(_LINES)]))
        return [
            f"Argo CD {self} is newer than preflight knows, so it is taken to behave as {newest}, "
            "and an unknown field is only a note; a newer preflight may know it"
        ]

    @property
    def _bundled(self) -> tuple[str, str]:
        return _BUNDLED[max(first for first in _BUNDLED if first <= self.version)]


def find_release(name: str = DEFAULT) -> Release:
    """The release for `3.4.3`, `v3.4.3+abc` or `3.4`, which means the newest patch of that line."""
    match = re.fullmatch(r"v?(\d{1,3})\.(\d{1,3})(?:\.(\d{1,3}))?(?:[-+][\w.+-]+)?", name.strip(), re.ASCII)
    line = (int(match[1]), int(match[2])) if match else ()
    # Two major versions ahead is a slip of the finger.
    if not match or not (line in _LINES or max(_LINES) < line < (max(_LINES)[0] + 2,)):
        known = " to ".join(str(Release(version)) for version in (min(_LINES), max(_LINES)))
        raise PreflightError(f"unknown Argo CD release {name!r}: preflight knows {known}, written like {DEFAULT}")
    return Release((*line, int(match[3]) if match[3] else _LINES.get(line, 0)))
