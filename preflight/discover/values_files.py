"""Which files of a tree are Helm values, going by their names and places, or by how they fail as manifests."""

from __future__ import annotations

import re
from collections.abc import Callable

from preflight.argocd.repo_server.manifests import FileDecoding
from preflight.model.files import SourceFile

_YAML = (".yaml", ".yml")
_VALUES_NAME = re.compile(r"values.*\.ya?ml|.*-values\.ya?ml", re.DOTALL)
_MANIFEST_KEY = re.compile(r"""\n["']?(apiversion|kind|metadata)["']? *:""", re.IGNORECASE)


def is_values_file(path: str, exists: Callable[[str], bool]) -> bool:
    """`path` and the paths given to `exists` are relative to one root, with slashes."""
    if not path.endswith(_YAML) or ("values" not in path and "ci/" not in path):
        return False
    *folders, name = path.split("/")

    def in_chart_folder(wanted: str) -> bool:
        places = (index for index, folder in enumerate(folders) if folder == wanted)
        return any(exists("/".join([*folders[:index], "Chart.yaml"])) for index in places)

    return (has_values_name(name) or in_chart_folder("ci")) and not in_chart_folder("templates")


def has_values_name(path: str) -> bool:
    return _VALUES_NAME.fullmatch(path.rpartition("/")[2]) is not None


def is_meant_as_manifest(file: SourceFile) -> bool:
    """Whether two of a manifest's three keys start a line, in any case. Values have `kind` alone, if any."""
    return len({key.lower() for key in _MANIFEST_KEY.findall(f"\n{file.text}")}) > 1


def fails_as_values_do(file: SourceFile, decoding: FileDecoding) -> bool:
    """Whether a file of a directory source, whatever its name, seems to be values that harm the source."""
    if decoding.by_markers:
        return decoding.cause is not None and decoding.cause.missing_kind
    is_bare = len(decoding.objects) == 1 and decoding.objects[0].get("apiVersion") is None
    return is_bare and not file.path.endswith(".json") and not is_meant_as_manifest(file)
