"""Rebuilds preflight/workflows/facts.json from clones of argoproj/argo-workflows and argoproj/argo-helm.

Usage: python tests/workflows/derive_facts.py ARGO_WORKFLOWS_CLONE ARGO_HELM_CLONE > preflight/workflows/facts.json
"""

import json
import re
import subprocess
import sys
from itertools import groupby

GO_FOLDERS = ["config", "pkg/apis/workflow/v1alpha1"]
ROOTS = ["Config", "Workflow", "CronWorkflowSpec", "WorkflowEventBindingSpec"]
SCALAR, ANY = "scalar", "any"
GO_SCALARS = {"string": "string", "bool": "boolean", "int": "integer", "uint": "integer", "float": "number"}
INT_OR_STRING = "integer|string"
SINGLE_VALUES = {SCALAR, INT_OR_STRING, *GO_SCALARS.values()}
STRUCT = re.compile(r"^type (\w+) struct \{\n(.*?)^\}", re.M | re.S)
NAMED_TYPE = re.compile(r"^type (\w+) (?:= )?(?!struct|interface|func)(\S+)", re.M)
FIELD = re.compile(r'^\t(?:([A-Z]\w*) +)?([\w.*\[\]]+)(?: +`[^`]*?json:"([^",]*)[^`]*`)?\s*(?://.*)?$', re.M)
OWN_DECODER = re.compile(r"^func \(\w+ \*(\w+)\) UnmarshalJSON", re.M)


def git(clone, *arguments):
    return subprocess.run(["git", "-C", clone, *arguments], check=True, capture_output=True, text=True).stdout


def numbers(version):
    return tuple(map(int, version.split(".")))


def tagged(clone, prefix):
    return sorted(re.findall(rf"^{prefix}(\d+\.\d+\.\d+)$", git(clone, "tag"), re.M), key=numbers)


def kubernetes_types(schema):
    def shape(field):
        if "$ref" in field:
            full_name = field["$ref"].rpartition("/")[2]
            if full_name.endswith(".IntOrString"):
                return INT_OR_STRING
            return "k8s." + full_name.rpartition(".")[2] if "properties" in schema[full_name] else ANY
        if "items" in field:
            return "[]" + shape(field["items"])
        if "additionalProperties" in field:
            return "{}" + shape(field["additionalProperties"])
        return field["type"] if field.get("type") in SINGLE_VALUES else ANY

    return {
        "k8s." + name.rpartition(".")[2]: {key: shape(field) for key, field in definition["properties"].items()}
        for name, definition in schema.items()
        if name.startswith("io.k8s") and "properties" in definition
    }


def go_types(source, kubernetes):
    structs, named = dict(STRUCT.findall(source)), dict(NAMED_TYPE.findall(source))
    opaque = {*OWN_DECODER.findall(source), "WorkflowStatus"}

    def shape(go_type):
        go_type = go_type.lstrip("*").removeprefix("wfv1.")
        if go_type == "ParallelSteps":
            return "[]WorkflowStep"
        if go_type == "intstr.IntOrString":
            return INT_OR_STRING
        if go_type in opaque or go_type == "[]byte":
            return ANY
        if container := re.match(r"\[\]|map\[[\w.]+\]", go_type):
            return ("[]" if container[0] == "[]" else "{}") + shape(go_type[container.end() :])
        if go_type in named:
            return shape(named[go_type])
        if "." in go_type:
            name = "k8s." + go_type.partition(".")[2]
            # The published schema shows a Duration as an object, which Go never accepts.
            return name if name in kubernetes and name != "k8s.Duration" else ANY
        return go_type if go_type in structs else GO_SCALARS.get(go_type.rstrip("0123456789"), ANY)

    def fields(name):
        if name not in structs:
            return kubernetes.get(name, {"apiVersion": "string", "kind": "string"})  # metav1.TypeMeta has no entry
        found = {}
        for field, go_type, key in FIELD.findall(structs[name]):
            if not field and not key:
                found = fields(shape(go_type)) | found
            elif key != "-":
                found[key or field] = shape(go_type)
        return found

    return {name: fields(name) for name in structs}


def types_at(clone, tag, kubernetes):
    paths = git(clone, "ls-tree", "--name-only", tag, *(f"{folder}/" for folder in GO_FOLDERS)).split()
    wanted = [path for path in paths if path.endswith(".go") and not re.search("_test|generated", path)]
    return go_types(git(clone, "show", *(f"{tag}:{path}" for path in wanted)), kubernetes)


def history(name, key, by_version):
    """The shape of a key, then for each run of releases that have it the first of them and the first without it."""
    versions = list(by_version)
    shapes = {types[name][key] for types in by_version.values() if key in types.get(name, {})}
    runs = [(has, next(run)) for has, run in groupby(versions, lambda v: key in by_version[v].get(name, {}))]
    changes = [version for has, version in runs if has or version != versions[0]]
    shape = shapes.pop() if len(shapes) == 1 else SCALAR if shapes <= SINGLE_VALUES else ANY
    return shape if changes == versions[:1] else " ".join([shape, *changes])


def reachable(types):
    found, pending = {}, list(ROOTS)
    while pending:
        name = pending.pop()
        if name in types and name not in found:
            found[name] = types[name]
            pending += [shape.split()[0].lstrip("[]{}") for shape in types[name].values()]
    return dict(sorted(found.items()))


def app_versions(clone):
    """Every chart version, under the Workflows version that it installs."""
    charts = {}
    for chart in tagged(clone, "argo-workflows-"):
        text = git(clone, "show", f"argo-workflows-{chart}:charts/argo-workflows/Chart.yaml")
        charts.setdefault(re.search(r'appVersion: "?v?([\d.]+)', text)[1], []).append(chart)
    return {app: " ".join(versions) for app, versions in charts.items()}


def main(workflows_clone, helm_clone):
    versions = [version for version in tagged(workflows_clone, "v") if numbers(version) >= (3, 4, 0)]
    kubernetes = {}
    for version in versions:
        schema = json.loads(git(workflows_clone, "show", f"v{version}:api/jsonschema/schema.json"))["definitions"]
        for name, keys in kubernetes_types(schema).items():
            kubernetes.setdefault(name, {}).update(keys)
    by_version = {version: types_at(workflows_clone, f"v{version}", kubernetes) for version in versions}
    types = dict(kubernetes)
    for name in {name for found in by_version.values() for name in found}:
        # A type is judged over the releases that have it: the key that leads to it accounts for the others.
        having = {version: found for version, found in by_version.items() if name in found}
        keys = sorted({key for found in having.values() for key in found[name]})
        types[name] = {key: history(name, key, having) for key in keys}
    tables = {"charts": app_versions(helm_clone), "types": reachable(types)}
    print(f'{{"format": 1, "newest": "{versions[-1]}"', end="")
    for title, table in tables.items():
        rows = ",\n".join(f"{json.dumps(name)}: {json.dumps(row)}" for name, row in table.items())
        print(f',\n"{title}": {{\n{rows}\n}}', end="")
    print("}")


if __name__ == "__main__":
    main(*sys.argv[1:])
