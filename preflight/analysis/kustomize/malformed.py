"""Places the errors with which Kustomize refuses a kustomization before it builds anything."""

from __future__ import annotations

import json
import re

from preflight.analysis.diagnosis import Diagnosis, diagnose
from preflight.analysis.kustomize.kustomizations import Kustomization
from preflight.analysis.kustomize.source import KustomizeSource
from preflight.analysis.kustomize.wording import replaced
from preflight.argocd.failures import Cause, Failure
from preflight.documents.nodes import KeyPath, Node, Scalar, Sequence
from preflight.files.paths import joined
from preflight.model.words import closest

_GENERATOR = "name namespace behavior files literals envs env options type"
_TARGET = "group version kind name namespace labelSelector annotationSelector"
_PATCH = "path patch target options"
# By the key that holds them. Those of other maps are not listed.
_FIELDS = {
    "": "apiVersion kind metadata openapi namePrefix nameSuffix namespace commonLabels labels commonAnnotations "
    "patchesStrategicMerge patchesJson6902 patches images imageTags replacements replicas vars sortOptions resources "
    "components crds bases configMapGenerator secretGenerator helmGlobals helmCharts helmChartInflationGenerator "
    "generatorOptions configurations generators transformers validators buildMetadata",
    "images": "name newName newTag tagSuffix digest",
    "replicas": "name count",
    "labels": "pairs includeSelectors includeTemplates fields",
    "generatorOptions": "labels annotations disableNameSuffixHash immutable",
    "helmGlobals": "chartHome configHome",
    "helmCharts": "name version repo releaseName namespace additionalValuesFiles valuesFile valuesInline valuesMerge "
    "includeCRDs skipHooks apiVersions kubeVersion nameTemplate skipTests debug devel",
    "replacements": "source sourceValue targets path",
    "targets": "select reject fieldPaths options",
    **dict.fromkeys(("patches", "patchesJson6902"), _PATCH),
    **dict.fromkeys(("target", "select", "reject"), _TARGET),
    **dict.fromkeys(("configMapGenerator", "secretGenerator"), _GENERATOR),
}
_FREE_FORM = {"valuesInline", "valuesLocal", "pairs", "commonLabels", "commonAnnotations", "annotations"}
_GO_TYPES = {"string": (str,), "number": (int, float), "bool": (bool,), "object": (dict,), "array": (list,)}


def malformed_kustomization(kustomize: KustomizeSource, failure: Failure) -> Diagnosis | None:
    cause, names, family = failure.cause, failure.names, kustomize.top.family() if kustomize.top else []
    if cause is Cause.KUSTOMIZATION_FIELD:
        return _unknown_field(family, *names)
    if cause is Cause.KUSTOMIZATION_TYPE:
        return next(filter(None, (_wrong_type(one.node, *names) for one in family)), None)
    if cause is Cause.KUSTOMIZATION_MISSING and not family:
        return _no_kustomization(kustomize)
    named = next((one.node for one in family if names and one.folder == joined("", names[0])), None)
    if cause is Cause.KUSTOMIZATION_HEAD and named and (node := named.get(names[1])):
        return Diagnosis(
            f"Kustomize does not accept this {names[1]}", f"write  {names[1]}: {names[2]}", node.location()
        )
    if cause is Cause.KUSTOMIZATION_TWICE and named:
        return diagnose(failure)._replace(at=named.location())
    return diagnose(failure) if cause is Cause.KUSTOMIZATION_SYNTAX else None


def _no_kustomization(kustomize: KustomizeSource) -> Diagnosis:
    key, folder = kustomize.source.spec.key_at("kustomize"), kustomize.source.folder or "."
    message = f"The kustomize block makes Argo CD run Kustomize, and {folder} has no kustomization"
    fix = "add a kustomization.yaml that lists the manifests under resources, or remove the block"
    return Diagnosis(message, fix, key.location() if key else None)


def _unknown_field(family: list[Kustomization], name: str) -> Diagnosis | None:
    found = [
        (_FIELDS.get(_names(path)[-1] if path else "", "").split(), key)
        for one in family
        for path, node in one.node.walk()
        if (key := node.key_at(name)) and _FREE_FORM.isdisjoint(path)
    ]
    # A map whose fields are listed is surely wrong to have it. Of another, that is only likely.
    for known, key in sorted(found, key=lambda pair: not pair[0]):
        if name.casefold() not in map(str.casefold, known):
            near = closest(name, known, 0.7) or next((one for one in known if name.lower() in one.lower()), None)
            fix = f"did you mean {near}?" if near else "remove it, or indent it as the field that it belongs to"
            return Diagnosis(f"A kustomization has no field {name} here", fix, key.location())
    return None


def _wrong_type(root: Node, found: str, field: str, wanted: str) -> Diagnosis | None:
    # Go's path has no indexes and no keys of maps, and has the names of embedded structs.
    names = [name.casefold() for name in field.split(".") if not name[0].isupper()]
    for path, node in root.walk():
        own = [name.casefold() for name in _names(path)]
        is_there = own == names or (own[:-1] == names and wanted == "string")
        is_list_itself = isinstance(node, Sequence) and isinstance(path[-1], str) and found == "array"
        if not is_there or type(node.plain()) not in _GO_TYPES.get(found, ()) or (is_list_itself and "." in wanted):
            continue
        at, name = (root.key_at(*path) or node).location(), _names(path)[-1]
        if wanted == "string" and isinstance(node, Scalar):
            edits = replaced(node, json.dumps(node.text))
            return Diagnosis(f"Kustomize needs {name} to be a string", "put it in quotes", at, edits=edits)
        if wanted == "types.Patch" and isinstance(node, Scalar) and "\n" not in node.text:
            edits = replaced(node, f"path: {node.file.text[node.start : node.end]}")
            return Diagnosis(f"An item of {name} is a map", f"write  path: {node.text}", at, edits=edits)
        shape = "a list" if wanted.startswith("[]") else "a map" if re.search(r"\.|map", wanted) else None
        shape = shape or {"bool": "true or false", "string": "a string"}.get(wanted, "a number")
        return Diagnosis(f"Kustomize needs {shape} here", f"write it as {shape}", at)
    return None


def _names(path: KeyPath) -> list[str]:
    return [step for step in path if isinstance(step, str)] or [""]
