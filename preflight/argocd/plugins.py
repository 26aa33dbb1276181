"""What is known of config management plugins without running one: what they render as, and their placeholders."""

from __future__ import annotations

import base64
import contextlib
import re
from collections.abc import Mapping
from enum import StrEnum

from preflight.argocd.controller.bodies import annotations_of

ANY_PLUGIN = "*"
"""The name that stands for every other, and for a plugin that has none."""
PLACEHOLDER = re.compile(r"<[^<>\n]+>|\$\{[^{}\n]+\}|\bref\+\w+://\S+")
"""Those of argocd-vault-plugin and argocd-vault-replacer, of envsubst, and of vals."""
_WITH_A_PATH = re.compile(r"<path:[^#<>]+#[^<>]+>")
_PATH_ANNOTATION = "avp.kubernetes.io/path"


class RendersAs(StrEnum):
    KUSTOMIZE = "kustomize"
    HELM = "helm"
    DIRECTORY = "directory"
    AUTO = "auto"  # whichever of these the folder's files suggest


def holds_placeholder(value: object) -> bool:
    """argocd-vault-plugin also looks inside base64, since a chart or a generator may have encoded the placeholder."""
    if not isinstance(value, str):
        return False
    with contextlib.suppress(ValueError):
        value = base64.b64decode(value, validate=True).decode()
    return PLACEHOLDER.search(value) is not None


def is_for_the_vault(body: Mapping[str, object], value: object) -> bool:
    """Whether a value of this object is plainly written for argocd-vault-plugin."""
    is_annotated = _PATH_ANNOTATION in annotations_of(body)
    return bool(_WITH_A_PATH.search(str(value))) or (is_annotated and holds_placeholder(value))
