"""Evaluates the Jsonnet files of a directory source, in a process that can be stopped."""

from __future__ import annotations

import json
import posixpath
import re
import sys
from importlib.util import find_spec
from typing import Any

from preflight.argocd.failures import Cause, Failed
from preflight.argocd.repo_server.manifests import as_object
from preflight.argocd.repo_server.source_types import is_outside
from preflight.argocd.repo_server.variables import substitute
from preflight.documents.errors import DecodeError
from preflight.documents.nodes import Mapping, Scalar, is_null, node_from
from preflight.documents.scalars import go_quoted
from preflight.files.overlay import Overlay
from preflight.files.paths import joined
from preflight.model.errors import GapReason, Unchecked
from preflight.model.files import Location, SourceFile
from preflight.render.directory import jsonnet_worker
from preflight.render.job import Job

_PLACE = re.compile(r"(?:^|\s)([^\s:]+):\(?(\d+):\d+")


def evaluate_file(job: Job, path: str, file: SourceFile) -> list[Mapping]:
    if not find_spec("_jsonnet"):
        advice = "install the extra `gitops-preflight[jsonnet]`, which may take a C++ compiler"
        raise Unchecked(f"{file.path} needs Jsonnet, which is not installed; {advice}", GapReason.PROGRAM_MISSING)
    name = go_quoted(posixpath.basename(path))
    request = {
        "root": str(job.tree.root),
        "overlay": job.tree.description if isinstance(job.tree, Overlay) else None,
        "hidden": sorted(job.tree.hidden),
        "path": path,
        "text": file.data.decode(errors="replace"),
        "folders": [job.source.folder, *_libraries(job)],
        "arguments": _arguments(job),
    }
    job.require_known(request["arguments"])
    command = [sys.executable, "-P", jsonnet_worker.__file__]
    done = job.tools.run(command, stdin=json.dumps(request).encode())
    if done.code:
        raise Unchecked(f"Jsonnet stopped while it evaluated {file.path}", GapReason.LIMIT)
    answer = json.loads(done.stdout)
    for imported in answer["imports"]:
        job.depends_on(job.tree, imported)
    if "error" in answer:
        error = f"Failed to evaluate jsonnet {name}: {answer['error'].strip()}"
        raise Failed(Cause.JSONNET_FAILS, error, _place(job, answer["error"]) or file.at(1))
    result = node_from(json.loads(answer["output"]), Scalar(file, 0, 0, None, ""))
    items = result.items_at() if answer["output"].startswith("[") else [result]
    try:
        return [as_object(item) for item in items if not is_null(item)]
    except DecodeError as error:
        raise Failed(Cause.UNDECODABLE, f"Failed to unmarshal generated json {name}: {error}", file.at(1)) from None


def _libraries(job: Job) -> list[str]:
    folders = []
    for entry in job.source.spec.items_at("directory", "jsonnet", "libs"):
        folders.append(joined("", entry.string_at()))
        if is_outside(folders[-1]) or job.tree.resolve(folders[-1]) is None:
            raise Failed(
                Cause.JSONNET_LIBRARY, f"file '{entry.string_at()}' resolved to outside repository root", entry
            )
    return folders


def _arguments(job: Job) -> dict[str, Any]:
    arguments: dict[str, Any] = {}
    for field, prefix in (("extVars", "ext"), ("tlas", "tla")):
        last = {item.string_at("name"): item for item in job.source.spec.items_at("directory", "jsonnet", field)}
        for name, item in last.items():
            values = arguments.setdefault(f"{prefix}_{'codes' if item.is_true('code') else 'vars'}", {})
            values[name] = substitute(item.string_at("value"), job.variables)
    return arguments


def _place(job: Job, error: str) -> Location | None:
    places = ((path, int(line)) for path, line in _PLACE.findall(error) if job.tree.is_file(path))
    return next((job.read(job.tree, path).at(line) for path, line in places), None)
