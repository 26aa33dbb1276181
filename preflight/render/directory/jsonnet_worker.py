"""The program that evaluates one Jsonnet file: a request in JSON on stdin, the answer on stdout."""

from __future__ import annotations

import contextlib
import json
import posixpath
import resource
import sys
from pathlib import Path
from typing import Any

from preflight.files.overlay import Overlay
from preflight.files.tree import Tree

_MEMORY_BYTES = 2_000_000_000


def answer(request: dict[str, Any]) -> dict[str, Any]:
    import _jsonnet

    tree = Tree(Path(request["root"]), hidden=request["hidden"])
    if overlay := request["overlay"]:
        tree = Overlay(tree, Tree(Path(overlay[0])), overlay[1])
    imports: list[str] = []

    def find(folder: str, name: str) -> tuple[str, bytes]:
        """Beside the importing file, and then from the last library to the first."""
        for base in (folder, *reversed(request["folders"])):
            path = posixpath.normpath(posixpath.join(base, name))
            if path.startswith(("/", "../")):
                continue
            imports.append(path)
            if tree.is_file(path):
                return path, tree.read(path).data
        raise RuntimeError("no match locally or in the Jsonnet library paths")

    try:
        output = _jsonnet.evaluate_snippet(
            request["path"], request["text"], import_callback=find, **request["arguments"]
        )
    except RuntimeError as error:
        return {"error": str(error), "imports": imports}
    return {"output": output, "imports": imports}


if __name__ == "__main__":
    # macOS does not let this limit be set.
    with contextlib.suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_AS, (_MEMORY_BYTES, _MEMORY_BYTES))
    json.dump(answer(json.load(sys.stdin)), sys.stdout)
