"""CustomResourceDefinitions made from preflight's own table of fields.

`python -m tests.cluster.definitions CLONE` compares that table with the definitions of every release in a clone of
argoproj/argo-cd, and prints what differs.
"""

import subprocess
import sys

from ruamel.yaml import YAML

from preflight.argocd.api.fields import CHOICES, fields, json_type, member_type, pattern_of
from preflight.argocd.releases import find_release

_FREE_FORM = {"x-kubernetes-preserve-unknown-fields": True}


def definition(kind, release):
    plural = f"{kind.lower()}s"
    schema = _schema("object" if kind == "AppProject" else kind, release)
    if "properties" in schema:
        schema["properties"]["metadata"] = {"type": "object"}
    version = {"name": "v1alpha1", "served": True, "storage": True, "schema": {"openAPIV3Schema": schema}}
    if kind == "ApplicationSet":
        version["subresources"] = {"status": {}}
    names = {"kind": kind, "plural": plural}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural}.argoproj.io"},
        "spec": {"group": "argoproj.io", "scope": "Namespaced", "names": names, "versions": [version]},
    }


def _schema(type_name, release):
    schema = {"type": json_type(type_name)}
    if type_name in ("any", "object"):
        return _FREE_FORM | (schema if type_name == "object" else {})
    if type_name == "integer,string":
        return {"x-kubernetes-int-or-string": True}
    if pattern := pattern_of(type_name, release):
        return schema | {"pattern": pattern, "minLength": 1}
    if member := member_type(type_name):
        return schema | {"items" if schema["type"] == "array" else "additionalProperties": _schema(member, release)}
    if known := fields(type_name, release):
        schema["properties"] = {name: _schema(field.type, release) for name, field in known.items()}
        schema["required"] = [name for name, field in known.items() if field.required]
    return schema | ({"enum": list(CHOICES[type_name])} if type_name in CHOICES else {})


def _facts(schema, path):
    yield path, schema.get("type"), tuple(sorted(schema.get("required", ()))), tuple(schema.get("enum", ()))
    for constraint in ("pattern", "minLength", "maxLength", "minimum", "maximum", "x-kubernetes-validations"):
        if constraint in schema:
            yield path, constraint, str(schema[constraint])
    below = schema.get("properties", {}) | {"*": schema.get("items") or schema.get("additionalProperties")}
    for name, inner in below.items():
        yield from _facts(inner, f"{path}.{name}") if inner else ()


def _spec_facts(crd):
    return set(_facts(crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"], "spec"))


if __name__ == "__main__":
    lines = [f"2.{minor}" for minor in range(8, 15)] + [f"3.{minor}" for minor in range(6)]
    for release in map(find_release, lines):
        for kind in ("Application", "ApplicationSet"):
            command = ["git", "-C", sys.argv[1], "show", f"v{release}:manifests/crds/{kind.lower()}-crd.yaml"]
            theirs = _spec_facts(YAML(typ="safe").load(subprocess.check_output(command)))
            ours = _spec_facts(definition(kind, release))
            print(release, kind, f"{len(theirs)} facts, {len(theirs ^ ours)} differ")
            for fact in sorted(theirs ^ ours, key=lambda fact: (len(fact[0]), str(fact)))[:8]:
                print("   ", "upstream" if fact in theirs else "preflight", *fact)
