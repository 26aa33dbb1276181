"""Which files of a tree are Helm values, going by their names and places."""

from __future__ import annotations

import re
from collections.abc import Callable

_YAML = (".yaml", ".yml")
_VALUES_NAME = re.compile(r"values.*\.ya?ml|.*-values\.ya?ml", re.DOTALL)


def is_values_file(path: str, exists: Callable[[str], bool]) -> bool:
    """`path` and the paths given to `exists` are relative to one root, with slashes."""
    if not path.endswith(_YAML):
        return False
    *folders, name = path.split("/")

    def in_chart_folder(wanted: str) -> bool:
        places = (index for index, folder in enumerate(folders) if folder == wanted)
        return any(exists("/".join([*folders[:index], "Chart.yaml"])) for index in places)

    return (has_values_name(name) or in_chart_folder("ci")) and not in_chart_folder("templates")


def has_values_name(path: str) -> bool:
    return _VALUES_NAME.fullmatch(path.rpartition("/")[2]) is not None
