"""Applications over the repository in repository.py. The API server and the controller would accept each of them."""

# ruff: noqa: SIM905

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any

from preflight.argocd.releases import Feature, Release
from tests.builders import REPO_URL
from tests.differential.chance import Chance
from tests.differential.files import File
from tests.differential.globs import generate_pattern

_CHARTS = [f"charts/{name}" for name in "web web web strict parent parent overridden".split()]
_FOLDERS = "plain plain mixed mixed plain/sub jsonnet".split()
_KUSTOMIZATIONS = "kustomize/base kustomize/overlay".split()
_UNUSUAL_PATHS = [
    *". ./plain plain/ /plain .. plain/../mixed plain//sub plain/a.yaml missing linked values charts".split(),
    *"charts/both charts/linked charts/web/ charts/web/templates kustomize/broken kustomize/part".split(),
]
_SHARED_VALUES = "common shop numbers nulls two empty link".split()
_OWN_VALUES = "prod.yaml values.yaml envs/a.yaml envs/b.yaml ./envs/eu/c.yaml".split()
_UNUSUAL_VALUES = [
    *"missing.yaml envs envs/ . ../../../a.yaml /values/a,b.yaml /values/[x].yaml /values/broken/syntax.yaml".split(),
    *"envs/*.yaml envs/**/*.yaml envs/* envs/[ab].yaml envs/[!a].yaml envs/{b,a}.yaml".split(),
    *"envs/{b,a}*.yaml envs/?.yaml /values/\\[x\\].yaml ../*/prod.yaml /values/note.txt file:prod.yaml".split(),
    *"**/c.yaml envs/** envs/[a.yaml none/*.yaml /values/*o*.yaml /values/.*.yaml".split(),
    *"/values/$ARGOCD_APP_NAME.yaml ${UNSET}prod.yaml $other/values/common.yaml $values $values/".split(),
    *"$values/../a.yaml $values/values/n*.yaml $values//values/shop.yaml $values/values/missing.yaml".split(),
    *["", " prod.yaml", "prod.yaml#a", "prod.yaml?a", "%zz.yaml", "a:b/c.yaml", "/linked/notes.yaml"],
]
_NAMES = "image.tag image.tag image.name tier port replicas hosts hosts[0] sub.tier sub.enabled global.zone".split()
_UNUSUAL_NAMES = ["image", "hosts[3].a", "hosts[-1]", "hosts[", "a\\.b", "a..b", "a=b", "a,b", "", "-a", "extra", "é"]
_VALUES = "v1 1.10 7 007 true false null a,b {a,b} $ARGOCD_APP_NAME".split()
_UNUSUAL_VALUES_OF_PARAMETERS = [
    *"a,,b ,a a, a\\,b a\\\\,b a\\ {} {a {a},b=c {a},{b} [a] a=b 1e3 0x1F NULL True é $$a $ ${ ${} $1 $UNSET".split(),
    *"${ARGOCD_APP_NAMESPACE}x $ARGOCD_APP_SOURCE_PATH $ARGOCD_APP_PROJECT_NAME $ARGOCD_ENV_A pa$$word 'a' \"a".split(),
    *["", " ", "a: b", "kind: A", "a\nb", '{"a": 1, "b": 2}', "12345678901234567890"],
]
_SCALARS = ["v2", "1.10", "on", "", "a,b", "$ARGOCD_APP_NAME", "a\nb\n", "é", 2, 1.5, 1234567, True, None, ["c"], {}]
_UNUSUAL_TEXTS = ["", "# c\n", "a: [\n", "- a\n", "tier: a\n---\ntier: b\n", "tier: 010\n", "\ttier: a", "image: ~"]


def generate_application(chance: Chance, release: Release) -> File:
    chance.oddness *= 1.5
    has_ref = chance.maybe(0.25)
    sources = [_source(chance, release, has_ref) for _ in range(2 if chance.maybe(0.1) else 1)]
    if has_ref:
        ref = {"repoURL": REPO_URL, "targetRevision": "HEAD", "ref": "values"}
        sources.insert(chance.randint(0, 1), ref | ({"path": "values"} if chance.odd() else {}))
    spec = {"project": "default", "destination": {"name": "in-cluster", "namespace": chance.mostly(["shop"], [""])}}
    spec |= {"sources": sources} if len(sources) > 1 or chance.maybe(0.1) else {"source": sources[0]}
    name = chance.mostly(["app", "shop"], ["a.b", "x" * 54])
    application = {
        "apiVersion": "argoproj.io/v1alpha1",
        "kind": "Application",
        "metadata": {"name": name},
        "spec": spec,
    }
    return File("app.yaml", "".join(f"{line}\n" for line in _block(application)).encode())


def _source(chance: Chance, release: Release, has_ref: bool) -> dict[str, Any]:
    tools = {"helm": _CHARTS, "directory": _FOLDERS, "kustomize": _KUSTOMIZATIONS}
    tool = "helm" if has_ref else chance.choices(list(tools), (4, 4, 1))[0]
    source = {"repoURL": REPO_URL, "targetRevision": "HEAD", "path": chance.mostly(tools[tool], _UNUSUAL_PATHS)}
    blocks = {
        "helm": lambda: _helm(chance, release, has_ref),
        "directory": lambda: _directory(chance),
        "kustomize": lambda: _kustomize(chance),
    }
    second = chance.choice(list(tools)) if chance.maybe(chance.oddness / 4) else tool
    # A `kustomize` block beside a `$ref` to its own repository makes the repo-server wait for its own lock.
    for name in dict.fromkeys([tool] if has_ref else [tool, second]):
        # The controller drops a block that sets nothing, and no controller runs here.
        if any((block := blocks[name]()).values()):
            source[name] = block
    return source


def _helm(chance: Chance, release: Release, has_ref: bool) -> dict[str, Any]:
    def value_file() -> str:
        shared = [
            f"{root}/values/{chance.choice(_SHARED_VALUES)}.yaml" for root in ("", "../..", *["$values"] * 4 * has_ref)
        ]
        return chance.choice(_UNUSUAL_VALUES if chance.maybe(2 * chance.oddness) else [*_OWN_VALUES, *shared])

    def parameter() -> dict[str, Any]:
        value = chance.choice(_UNUSUAL_VALUES_OF_PARAMETERS if chance.maybe(2 * chance.oddness) else _VALUES)
        return {"name": chance.mostly(_NAMES, _UNUSUAL_NAMES), "value": value, "forceString": chance.maybe(0.3)}

    fields = _some(
        chance,
        valueFiles=(0.6, lambda: chance.several(value_file, 1, 4)),
        parameters=(0.5, lambda: chance.several(parameter, 1, 3)),
        fileParameters=(0.1, lambda: [{"name": "image.tag", "path": value_file()}]),
        values=(0.3, lambda: chance.mostly(["\n".join(_block(_values(chance)))], _UNUSUAL_TEXTS)),
        valuesObject=(0.3, lambda: {} if chance.odd() else _values(chance)),
        ignoreMissingValueFiles=(0.25, lambda: True),
        releaseName=(0.15, lambda: chance.mostly(["other"], ["Upper", "a_b", "-a", "$ARGOCD_APP_NAME"])),
        skipCrds=(0.1, lambda: True),
        version=(0.05, lambda: chance.choice(["v3", "v3", "v2", "3"])),
    )
    if release.has(Feature.HELM_SKIP_FLAGS):
        fields |= _some(
            chance,
            namespace=(0.1, lambda: "own"),
            kubeVersion=(0.1, lambda: chance.choice(["1.27.0", "v1.31.2", "1.29", "1.30+", "1.30.1-eks-1", "1", "x"])),
            apiVersions=(0.1, lambda: ["a.io/v1"]),
            skipTests=(0.1, lambda: True),
            skipSchemaValidation=(0.1, lambda: True),
        )
    return fields


def _values(chance: Chance) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for name in chance.several(lambda: chance.choice([name for name in _NAMES if "[" not in name]), 1, 3):
        parent, _, child = name.partition(".")
        values[parent] = {child: chance.choice(_SCALARS)} if child and not chance.odd() else chance.choice(_SCALARS)
    return values


def _directory(chance: Chance) -> dict[str, Any]:
    def pattern() -> str:
        return generate_pattern(chance)

    def variable() -> list[dict[str, Any]]:
        return [{"name": "name", "value": chance.choice(["a", "1 + 1", "$ARGOCD_APP_NAME"]), "code": chance.maybe(0.4)}]

    def jsonnet() -> dict[str, Any]:
        libraries = [chance.mostly(["lib"], ["/lib", "../lib", "missing"])]
        return {"libs": libraries} | _some(chance, extVars=(0.7, variable), tlas=(0.5, variable))

    return _some(
        chance, recurse=(0.6, lambda: True), include=(0.4, pattern), exclude=(0.5, pattern), jsonnet=(0.2, jsonnet)
    )


def _kustomize(chance: Chance) -> dict[str, Any]:
    def pairs() -> dict[str, str]:
        return {
            chance.choice(["team", "a/b"]): chance.mostly(["b", "1"], ["a:b", "a,b", "", "$ARGOCD_APP_NAME", "a b"])
        }

    patch = '[{"op": "%s", "path": "/spec/paused", "value": true}]'
    return _some(
        chance,
        namePrefix=(0.3, lambda: chance.choice(["a-", "-a"])),
        nameSuffix=(0.2, lambda: "-z"),
        namespace=(0.2, lambda: "own"),
        images=(
            0.3,
            lambda: [chance.mostly(["nginx:2", "nginx=web:3"], ["nginx", "nginx=", "nginx:$ARGOCD_APP_NAME"])],
        ),
        commonLabels=(0.3, pairs),
        commonAnnotations=(0.3, pairs),
        replicas=(0.2, lambda: [{"name": chance.mostly(["web"], ["none"]), "count": chance.mostly([2], ["3", "x"])}]),
        patches=(0.2, lambda: [{"target": {"kind": "Deployment"}, "patch": patch % chance.choice(["add", "remove"])}]),
        components=(0.15, lambda: [chance.mostly(["../part"], ["../missing", "../base"])]),
    )


def _some(chance: Chance, **fields: tuple[float, Callable[[], Any]]) -> dict[str, Any]:
    return {name: make() for name, (probability, make) in fields.items() if chance.maybe(probability)}


def _block(value: dict[str, Any] | list[Any]) -> list[str]:
    """YAML with a line for each scalar, which gives the reducer the most to work with."""
    lines = []
    for lead, item in (
        ((f"{k}:", v) for k, v in value.items()) if isinstance(value, dict) else (("-", v) for v in value)
    ):
        is_nested = isinstance(item, dict | list) and item
        lines += [lead, *(f"  {line}" for line in _block(item))] if is_nested else [f"{lead} {json.dumps(item)}"]
    return lines
