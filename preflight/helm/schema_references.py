"""Rewrites a JSON schema so that it says where each reference leads, and Helm has nothing to work out.

Helm's two schema libraries differ on which ids count. So no id is left above a reference, and each reference
becomes a fragment of its own document or an address that the caller chose.
"""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from typing import Any
from urllib.parse import quote, urljoin

from preflight.model.errors import Unchecked

_REFERENCES = ("$ref", "$dynamicRef", "$recursiveRef")
_IDS = ("$id", "id")
_NAME_MAPS = ("properties", "patternProperties", "definitions", "$defs", "dependencies", "dependentSchemas")
_COMPARED = ("const", "enum")
_SAMPLES = ("default", "examples")
_DIALECT = re.compile(r"https?://json-schema\.org/(draft-0[467]/|draft/(2019-09|2020-12)/)?schema#?")
_IN_EVERY_HELM = re.compile(r"https?://(json-schema\.org/draft-0[467]/schema)")


def with_references_replaced(data: bytes, url: str, address_of: Callable[[str], str]) -> bytes:
    """`url` is where the schema is. `address_of` gives what stands for the URL of another document."""
    text = data.decode(errors="replace").lstrip("\ufeff \t\r\n")
    try:
        schema, end = json.JSONDecoder().raw_decode(text)
    except json.JSONDecodeError:
        # Helm cannot read it either, and says so.
        return data
    rewriting = _Rewriting(schema, url)
    if not rewriting.apply(address_of):
        return data
    return (json.dumps(schema) + text[end:]).encode()


class _Rewriting:
    def __init__(self, schema: Any, url: str) -> None:
        dialect = str(schema.get("$schema")) if isinstance(schema, dict) else ""
        self._id = "id" if "draft-04" in dialect else "$id"
        self._reference_hides_id = "draft-0" in dialect
        self._pointers = {url: ""}
        self._references: list[tuple[dict[str, Any], str, str]] = []
        self._has_lost_id = False
        self._visit(schema, url, "")

    def apply(self, address_of: Callable[[str], str]) -> bool:
        """Whether anything changed."""
        is_changed = self._has_lost_id
        for holder, key, base in self._references:
            address, mark, fragment = holder[key].partition("#")
            url = urljoin(base, address) if address else base
            if url in self._pointers and key != "$schema":
                is_anchor = fragment[:1] not in ("", "/")
                new = f"#{'' if is_anchor else self._pointers[url]}{fragment}"
            elif built_in := _IN_EVERY_HELM.fullmatch(url):
                new = f"http://{built_in[1]}{mark}{fragment}"
            else:
                new = f"{address_of(url)}{mark}{fragment}"
            is_changed |= new != holder[key]
            holder[key] = new
        return is_changed

    def _visit(self, node: Any, base: str, pointer: str, *, is_names: bool = False, is_sample: bool = False) -> None:
        """Goes everywhere, since a reference can make a schema of any part."""
        before = len(self._references)
        if isinstance(node, list):
            for index, item in enumerate(node):
                self._visit(item, base, f"{pointer}/{index}", is_sample=is_sample)
        if not isinstance(node, dict):
            return
        own = node.get(self._id)
        is_ignored = is_sample or (self._reference_hides_id and "$ref" in node)
        if isinstance(own, str) and own.partition("#")[0] and not is_ignored:
            base = urljoin(base, own.partition("#")[0])
            self._pointers.setdefault(base, pointer)
        for key, value in node.items():
            if isinstance(value, str):
                if key in _REFERENCES or (key == "$schema" and not _DIALECT.fullmatch(value)):
                    self._references.append((node, key, base))
            elif isinstance(value, dict | list):
                keyword, known = "" if is_names else key, len(self._references)
                step = quote(key.replace("~", "~0").replace("/", "~1"), safe="$", errors="replace")
                is_data = is_sample or keyword in (*_SAMPLES, *_COMPARED)
                self._visit(value, base, f"{pointer}/{step}", is_names=keyword in _NAME_MAPS, is_sample=is_data)
                if keyword in _COMPARED and len(self._references) > known:
                    raise Unchecked(f"it has a reference inside `{key}`")
        if len(self._references) > before:
            for key in _IDS:
                if isinstance(node.get(key), str) and not node[key].startswith("#"):
                    del node[key]
                    self._has_lost_id = True
