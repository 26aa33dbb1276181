"""The ways in which Argo CD fails on an Application. The cause is set where the failure is found."""

from __future__ import annotations

from enum import Enum, StrEnum
from itertools import count
from typing import NamedTuple

from preflight.documents.nodes import KeyPath, Node
from preflight.model.files import Location


class Stage(StrEnum):
    """Who refuses an Application."""

    SPEC = "spec"  # the API server or the controller, before any source is read
    SOURCE = "source"  # a path, revision, chart, link or ref that is missing or not allowed
    VALUE_FILE = "value file"  # an entry of valueFiles or fileParameters
    FILE = "file"  # a file of a directory source does not decode
    TOOL = "tool"  # Helm, Kustomize or Jsonnet fails
    OUTPUT = "output"  # the tool succeeds, and Argo CD rejects its output or cannot track an object

    @property
    def rank(self) -> int:
        return list(Stage).index(self)


_numbers = count()


def _at(stage: Stage) -> tuple[Stage, int]:
    return stage, next(_numbers)


class Cause(Enum):
    NOT_YAML = _at(Stage.SPEC)
    FIELD_REFUSED = _at(Stage.SPEC)
    DESTINATION_TWICE = _at(Stage.SPEC)
    DESTINATION_MISSING = _at(Stage.SPEC)
    SOURCE_INCOMPLETE = _at(Stage.SPEC)
    CHART_VERSION_MISSING = _at(Stage.SPEC)
    BRANCH_MISSING = _at(Stage.SPEC)
    REF_NAME = _at(Stage.SPEC)
    REF_REPEATED = _at(Stage.SPEC)
    GENERATOR = _at(Stage.SPEC)

    REVISION_MISSING = _at(Stage.SOURCE)
    OCI_URL = _at(Stage.SOURCE)
    CHART_IN_GIT = _at(Stage.SOURCE)
    CHART_VERSION_IS_BRANCH = _at(Stage.SOURCE)
    LINK_OUTSIDE = _at(Stage.SOURCE)
    PATH_ABSOLUTE = _at(Stage.SOURCE)
    PATH_OUTSIDE = _at(Stage.SOURCE)
    PATH_IS_FILE = _at(Stage.SOURCE)
    PATH_MISSING = _at(Stage.SOURCE)
    TWO_TOOLS = _at(Stage.SOURCE)
    OVERRIDE_FILE = _at(Stage.SOURCE)
    REF_REVISIONS = _at(Stage.SOURCE)
    REF_TO_CHART = _at(Stage.SOURCE)
    GLOB_CRASH = _at(Stage.SOURCE)
    TOO_LARGE = _at(Stage.SOURCE)
    JSONNET_LIBRARY = _at(Stage.SOURCE)
    CHART_YAML_MISSING = _at(Stage.SOURCE)
    HELM_VERSION = _at(Stage.SOURCE)
    KUBE_VERSION = _at(Stage.SOURCE)
    LOCK_STALE = _at(Stage.SOURCE)
    DEPENDENCY = _at(Stage.SOURCE)
    DEPENDENCY_IGNORED = _at(Stage.SOURCE)
    REPLICA_COUNT = _at(Stage.SOURCE)
    PATCHES_NEED_KUSTOMIZATION = _at(Stage.SOURCE)
    RESOURCE_OUTSIDE = _at(Stage.SOURCE)
    REMOTE_MISSING = _at(Stage.SOURCE)

    REF_UNKNOWN = _at(Stage.VALUE_FILE)
    VALUE_FILE_MISSING = _at(Stage.VALUE_FILE)
    VALUE_FILE_OUTSIDE = _at(Stage.VALUE_FILE)
    VALUE_FILE_SCHEME = _at(Stage.VALUE_FILE)
    VALUE_FILE_IS_FOLDER = _at(Stage.VALUE_FILE)
    VALUE_FILE_QUOTE = _at(Stage.VALUE_FILE)
    VALUE_FILE_GLOB = _at(Stage.VALUE_FILE)

    MANIFEST = _at(Stage.FILE)

    RELEASE_NAME = _at(Stage.TOOL)
    PARAMETER_SYNTAX = _at(Stage.TOOL)
    VALUES_SYNTAX = _at(Stage.TOOL)
    OWN_VALUE_FILE_SYNTAX = _at(Stage.TOOL)
    VALUES_SCHEMA = _at(Stage.TOOL)
    SCHEMA_SYNTAX = _at(Stage.TOOL)
    SCHEMA_INVALID = _at(Stage.TOOL)
    CHART_METADATA = _at(Stage.TOOL)
    CHART_KUBE_VERSION = _at(Stage.TOOL)
    CHART_LINK = _at(Stage.TOOL)
    CHART_IGNORED = _at(Stage.TOOL)
    IGNORE_SYNTAX = _at(Stage.TOOL)
    LIBRARY_CHART = _at(Stage.TOOL)
    CHART_REFUSES = _at(Stage.TOOL)
    TEMPLATE_SYNTAX = _at(Stage.TOOL)
    TEMPLATE_UNDEFINED = _at(Stage.TOOL)
    ARGUMENT_COUNT = _at(Stage.TOOL)
    VALUE_UNSET = _at(Stage.TOOL)
    VALUE_NOT_A_STRING = _at(Stage.TOOL)
    TEMPLATE_FAILS = _at(Stage.TOOL)
    PRINTS_INVALID_YAML = _at(Stage.TOOL)
    HELM_FAILS = _at(Stage.TOOL)
    HELM_NOT_ENABLED = _at(Stage.TOOL)
    LOAD_RESTRICTED = _at(Stage.TOOL)
    RESOURCE_MISSING = _at(Stage.TOOL)
    RESOURCE_TWICE = _at(Stage.TOOL)
    KUSTOMIZATION_MISSING = _at(Stage.TOOL)
    KUSTOMIZATION_TWICE = _at(Stage.TOOL)
    KUSTOMIZATION_EMPTY = _at(Stage.TOOL)
    KUSTOMIZATION_SYNTAX = _at(Stage.TOOL)
    KUSTOMIZATION_FIELD = _at(Stage.TOOL)
    KUSTOMIZATION_TYPE = _at(Stage.TOOL)
    KUSTOMIZATION_HEAD = _at(Stage.TOOL)
    RESOURCE_SYNTAX = _at(Stage.TOOL)
    RESOURCE_KEY_TWICE = _at(Stage.TOOL)
    RESOURCE_INCOMPLETE = _at(Stage.TOOL)
    BASE_CYCLE = _at(Stage.TOOL)
    BASE_IS_COMPONENT = _at(Stage.TOOL)
    BASE_IS_NO_COMPONENT = _at(Stage.TOOL)
    PATCH_UNREADABLE = _at(Stage.TOOL)
    PATCH_WITHOUT_OBJECT = _at(Stage.TOOL)
    PATCH_OPERATION = _at(Stage.TOOL)
    PATCH_NEEDS_TARGET = _at(Stage.TOOL)
    PATCHES_WITH_TARGET = _at(Stage.TOOL)
    MERGE_WITHOUT_OBJECT = _at(Stage.TOOL)
    MERGE_NEEDED = _at(Stage.TOOL)
    LITERAL_SYNTAX = _at(Stage.TOOL)
    LITERAL_TWICE = _at(Stage.TOOL)
    REPLICAS_WITHOUT_OBJECT = _at(Stage.TOOL)
    REPLACEMENT_WITHOUT_OBJECT = _at(Stage.TOOL)
    REPLACEMENT_SOURCE_FIELD = _at(Stage.TOOL)
    REPLACEMENT_TARGET_FIELD = _at(Stage.TOOL)
    NAMESPACE_CONFLICT = _at(Stage.TOOL)
    KUSTOMIZE_FAILS = _at(Stage.TOOL)
    JSONNET_FAILS = _at(Stage.TOOL)
    PLUGIN_INPUT = _at(Stage.TOOL)
    PLUGIN_FAILS = _at(Stage.TOOL)

    METADATA_TYPE = _at(Stage.OUTPUT)
    KIND_MISSING = _at(Stage.OUTPUT)
    LIST_ITEM = _at(Stage.OUTPUT)
    UNDECODABLE = _at(Stage.OUTPUT)

    @property
    def stage(self) -> Stage:
        return self.value[0]


class Failure(NamedTuple):
    cause: Cause
    error: str
    """In the real tool's words, with no path of this machine and no quoted file content. Shown, never searched."""
    location: Location
    node: Node | None = None
    """The field or rendered value at fault, where one is."""
    value_path: KeyPath = ()
    """The value that a template was evaluating."""
    subchart_steps: int = 0
    """How many of the first steps of `value_path` only name a subchart."""
    refused_key: KeyPath = ()
    """The key of the values that a chart's schema does not allow."""
    names: tuple[str, ...] = ()
    """What Kustomize's error names, such as a kind and a name. Which ones depends on the cause."""
    printed: tuple[str, ...] = ()
    """The lines that a template printed around invalid YAML, with no Secret's value."""

    @classmethod
    def at(cls, cause: Cause, error: str, where: Node | Location) -> Failure:
        return cls(cause, error, where) if isinstance(where, Location) else cls(cause, error, where.location(), where)

    @property
    def stage(self) -> Stage:
        return self.cause.stage


class Failed(Exception):
    def __init__(self, cause: Cause, error: str, where: Node | Location) -> None:
        super().__init__(error)
        self.failure = Failure.at(cause, error, where)
