"""The single files in corpus/cases/files.jsonl, and what the real tools make of them."""

from __future__ import annotations

import base64
import json
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from tests.harness.cases import CASES, helm

if TYPE_CHECKING:
    from tests.harness.repo_server import RepoServer

FILES = CASES / "files.jsonl"


def file_cases() -> list[dict[str, Any]]:
    return [json.loads(line) for line in FILES.read_bytes().splitlines()]


def new_case(name: str, file: str, content: bytes) -> dict[str, Any]:
    try:
        return {"name": name, "file": file, "text": content.decode()}
    except UnicodeDecodeError:
        return {"name": name, "file": file, "base64": base64.b64encode(content).decode()}


def content_of(case: dict[str, Any]) -> bytes:
    return case["text"].encode() if "text" in case else base64.b64decode(case["base64"])


def observe_argocd(cases: Sequence[dict[str, Any]], server: RepoServer) -> list[dict[str, Any]]:
    return [
        {"ok": True, "objects": len(rendering.manifests)} if rendering.ok else _failure(rendering.error)
        for rendering in server.read_files((case["file"], content_of(case)) for case in cases)
    ]


def observe_helm(cases: Sequence[dict[str, Any]], version: str) -> list[dict[str, Any]]:
    readings = (helm(version).read(content_of(case)) for case in cases)
    return [{"ok": True, "values": reading.values} if reading.ok else _failure(reading.error) for reading in readings]


def _failure(error: str) -> dict[str, Any]:
    return {"ok": False, "error": error}
