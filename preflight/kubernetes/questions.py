"""What the API server is asked about one object, and what comes back. A question holds all that its answer needs."""

from __future__ import annotations

from enum import StrEnum
from typing import NamedTuple

from preflight.documents.nodes import KeyPath

Labels = tuple[tuple[str, str], ...]


class Manifest(NamedTuple):
    """An object, and how Argo CD sends it."""

    json: str
    namespace: str
    server_side: bool = False
    replace: bool = False
    force: bool = False
    strips_nulls: bool = True
    server_side_diff: bool = False
    has_placeholders: bool = False
    """Whether a plugin may fill in some of its values first."""


class Policies(NamedTuple):
    """What admission policies bring to a cluster, each object as JSON."""

    objects: tuple[str, ...]
    """The ValidatingAdmissionPolicies and their bindings."""
    parameters: tuple[Manifest, ...] = ()
    definitions: tuple[str, ...] = ()
    """The CRDs of the parameters."""


class Question(NamedTuple):
    manifest: Manifest
    live: Manifest | None = None
    """The version that was synced before."""
    definition: str = ""
    """The CRD of a custom resource."""
    namespace_labels: Labels = ()
    policies: Policies | None = None


class Cause(StrEnum):
    NOT_SERVED = "not-served"
    WRONG_TYPE = "wrong-type"
    QUANTITY = "quantity"
    BASE64 = "base64"
    UNKNOWN_FIELD = "unknown-field"
    DUPLICATE = "duplicate"
    REQUIRED = "required"
    NOT_FOUND = "not-found"
    NOT_SUPPORTED = "not-supported"
    TOO_LARGE = "too-large"
    SELECTOR = "selector"
    INVALID = "invalid"
    OPTIONS = "options"  # kubectl refuses the way in which the object is to be sent
    IMMUTABLE = "immutable"
    LEFT_OVER = "left-over"  # the live object has a field that the new one cannot stand
    NOT_REPLACEABLE = "not-replaceable"  # no replace passes, whatever has changed
    POD_SECURITY = "pod-security"
    POLICY = "policy"
    DROPPED = "dropped"
    REWRITTEN = "rewritten"
    FILLED_IN = "filled-in"  # the server adds to a list that the diff compares as a whole


OF_UPDATES = (Cause.IMMUTABLE, Cause.LEFT_OVER, Cause.NOT_REPLACEABLE)


class Effect(StrEnum):
    REFUSED = "refused"
    POD_REFUSED = "pod-refused"
    OUT_OF_SYNC = "out-of-sync"
    LOST = "lost"  # something is not stored, and the diff does not show it


class Fault(NamedTuple):
    effect: Effect
    cause: Cause
    paths: tuple[KeyPath, ...]
    """The fields of the manifest that are to blame, the likeliest first. The last steps of one may not exist."""
    detail: str = ""
    """What the server says of this field."""
    error: str = ""
    """The server's error, as Argo CD shows it."""
    hint: str = ""
    """The type that is wanted, the field that may be meant, the value that is live or stored, or what denies it."""


class Answer(NamedTuple):
    faults: tuple[Fault, ...] = ()
    is_validated: bool = True
    """False if the server has no schema for the object, and cannot be expected to have one."""
    looks_synced: bool = False
    """Argo CD's diff sees no difference between the manifest and the live object."""
    met_live: bool = False
    """The earlier version was a whole object, which the server stored."""
