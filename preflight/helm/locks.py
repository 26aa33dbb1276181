"""Whether Chart.lock still belongs to Chart.yaml, which `helm dependency build` insists on."""

from __future__ import annotations

import hashlib
import json
import re
from typing import Any

from preflight.documents.nodes import Node, Scalar

_FIELDS = ("name", "version", "repository", "condition", "tags", "enabled", "import-values", "alias")
_NEVER_OMITTED = ("name", "repository")


def is_in_sync(declarations: list[Node], lock: Node, *, takes_helm_2_digest: bool) -> bool:
    declared, locked = (
        [_as_go_writes(item) for item in items] for items in (declarations, lock.items_at("dependencies"))
    )
    digests = [_digest([declared, locked or None]), *[_digest({"dependencies": declared})] * takes_helm_2_digest]
    return lock.string_at("digest") in digests


def text_at(node: Node, name: str) -> str:
    """A string field. Go takes a number there too, as the number that it is and not as it was typed."""
    value = node.get(name)
    if not isinstance(value, Scalar) or value.value is None:
        return ""
    return value.value if isinstance(value.value, str) else json.dumps(value.value).removesuffix(".0")


def _as_go_writes(dependency: Node) -> dict[str, Any]:
    written: dict[str, Any] = {}
    for name in _FIELDS:
        node = dependency.get(name)
        is_text = node is None or name not in ("tags", "enabled", "import-values")
        value = text_at(dependency, name) if is_text or node is None else node.plain()
        if value or name in _NEVER_OMITTED:
            written[name] = json.loads(json.dumps(value, sort_keys=True))
    return written


def _digest(value: object) -> str:
    text = json.dumps(value, separators=(",", ":"), ensure_ascii=False)
    escaped = re.sub("[<>&\u2028\u2029]", lambda character: f"\\u{ord(character[0]):04x}", text)
    return f"sha256:{hashlib.sha256(escaped.encode(errors='replace')).hexdigest()}"
