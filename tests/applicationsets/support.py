"""Builds ApplicationSets and expands them."""

import json
from pathlib import Path

from preflight.argocd.releases import DEFAULT
from preflight.documents.stream import readable_documents
from preflight.files.tree import Tree
from preflight.model.files import SourceFile
from preflight.model.keys import AppKey
from preflight.render.applicationset.expand import GeneratorContext, expand
from preflight.snapshot.expansions import Expansion
from tests.builders import REPO_URL
from tests.render.walking import walk

SPEC = {
    "project": "default",
    "destination": {"server": "https://kubernetes.default.svc", "namespace": "demo"},
    "source": {"repoURL": REPO_URL, "path": "chart"},
}


def application_set(name, generators, app="one", shows=(), spec=None, **fields):
    """`app` ends the name of each Application, and each template in `shows` becomes one of its annotations."""
    metadata = {"name": f"{name}-{app}", "annotations": {f"shows-{n}": text for n, text in enumerate(shows)}}
    return {
        "apiVersion": "argoproj.io/v1alpha1",
        "kind": "ApplicationSet",
        "metadata": {"name": name, "namespace": "argocd"},
        "spec": {"generators": generators, "template": {"metadata": metadata, "spec": SPEC | (spec or {})}, **fields},
    }


def node_of(document):
    text = document if isinstance(document, str) else json.dumps(document, indent=1)
    return readable_documents(SourceFile("set.yaml", text.encode()))[0]


def expanded(document, folder=None, helm=None, version=DEFAULT, secrets=(), **settings):
    walker = walk(folder or Path("/nonexistent"), version, helm_binaries=(str(helm or "no-helm"),), **settings)
    context = GeneratorContext(walker.prober.planner.tools, list(map(node_of, secrets)), lambda *_: Tree(folder))
    node = node_of(document)
    key = AppKey(None, "argocd", node.string_at("metadata", "name"), "set.yaml", kind="ApplicationSet")
    return expand(Expansion(key, node, None, walker.environment), context)
