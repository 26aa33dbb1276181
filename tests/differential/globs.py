"""Patterns for `directory.include`, and which of some fixed paths each one selects."""

# ruff: noqa: SIM905

from __future__ import annotations

import json
from collections.abc import Sequence

from preflight.argocd.globs.dialects import gobwas_match
from preflight.argocd.globs.gobwas.matchers import GlobCrash
from tests.differential.chance import Chance
from tests.differential.files import File
from tests.differential.outcomes import Outcome
from tests.harness.repo_server import RepoServer

_PATHS = sorted(
    "a.yaml b.yml ab.json values.yaml é.yaml sub/d.yaml sub/values.yaml sub/package.json sub/sub/a.yaml".split()
)
_TYPICAL = [
    *"*.yaml *.yml *.json values.yaml *values.yaml sub/* {a.yaml,b.yml} {sub/*,*.json} **/values.yaml *".split(),
    *"sub/**/values.yaml sub/{*.json,d.yaml} */{*.json,d.yaml} {*.yaml,*.yml} *.{yaml,yml} sub/*/*.yaml".split(),
]
_PIECES = "* * * ** ? ? / . a b d .yaml .yml .json ml sub sub/ values [a-c] [!a] [!a] [ab] [a] é".split()
_UNUSUAL_PIECES = [*"{ } [ ] , \\ ! - ./ {} [] [a-] [a-cx-z] [^a] [c-a] [!a-c] [!!] []-a] \\* \\a".split(), " "]


def generate_pattern(chance: Chance) -> str:
    if chance.maybe(0.3):
        return chance.choice(_TYPICAL)
    return chance.choice(["", "*"]) + _pieces(chance, 0) + chance.choice(["", "*", "*"])


def generate_glob(chance: Chance) -> File:
    return File("include", generate_pattern(chance).encode())


def _pieces(chance: Chance, depth: int) -> str:
    def piece() -> str:
        if chance.maybe(0.3 - depth / 8):
            return "{" + ",".join(chance.several(lambda: _pieces(chance, depth + 1), 1, 3)) + "}"
        return chance.mostly(_PIECES, _UNUSUAL_PIECES)

    return "".join(chance.several(piece, 0 if depth and chance.maybe(0.3) else 1, 3))


class ArgoCdGlobs:
    """A pattern counts as accepted if it selects a path."""

    def __init__(self, server: RepoServer) -> None:
        self.server, self.name = server, f"Argo CD {server.version}"

    def ours(self, glob: File) -> Outcome:
        pattern = glob.content.decode(errors="replace")
        try:
            selected = [path for path in _PATHS if not pattern or gobwas_match(pattern, path)]
        except GlobCrash as crash:
            return Outcome(True, str(crash))
        return Outcome(bool(selected), selected)

    def real(self, globs: Sequence[File]) -> list[Outcome]:
        files = {path: json.dumps({"kind": path}).encode() for path in _PATHS}
        folders = ((files, {"recurse": True, "include": glob.content.decode(errors="replace")}) for glob in globs)
        return [
            Outcome(True, rendering.error.partition(" [")[0])
            if rendering.error
            else Outcome(bool(rendering.manifests), sorted(item["kind"] for item in rendering.manifests))
            for rendering in self.server.read_folders(folders)
        ]
