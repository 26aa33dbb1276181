"""Objects as YAML that Kubernetes reads back the same."""

from __future__ import annotations

import io
from collections.abc import Iterable
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.representer import SafeRepresenter

from preflight.documents.scalars import resolve_plain


class _Representer(SafeRepresenter):
    def represent_text(self, text: str) -> Any:
        # ruamel follows YAML 1.2, and would leave `on` and `0755` bare.
        style = "|" if "\n" in text else None if isinstance(resolve_plain(text), str) else '"'
        return self.represent_scalar("tag:yaml.org,2002:str", text, style)


_Representer.add_representer(str, _Representer.represent_text)


def render(objects: Iterable[dict[str, Any]]) -> str:
    yaml, stream = YAML(typ="safe", pure=True), io.StringIO()
    yaml.Representer = _Representer
    yaml.default_flow_style, yaml.explicit_start, yaml.width = False, True, 1_000_000
    yaml.dump_all(list(objects), stream)
    return stream.getvalue()
