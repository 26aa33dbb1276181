"""Small objects to ask about."""

import json

from ruamel.yaml import YAML

from preflight.kubernetes.questions import Manifest, Question
from tests.builders import REPO_URL

CONTAINER = ("spec", "template", "spec", "containers", 0)


def flow(text):
    return YAML(typ="safe", pure=True).load(f"{{{text}}}")


def thing(api_version, kind, text="", name="web", **metadata):
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name, **metadata}} | flow(text)


def template(container="", pod=""):
    containers = [{"name": "main", "image": "example.com/web:1"} | flow(container)]
    return {"metadata": {"labels": {"app": "web"}}, "spec": {"containers": containers} | flow(pod)}


def deployment(container="", pod="", spec="", kind="Deployment", **metadata):
    given = {"selector": {"matchLabels": {"app": "web"}}, "template": template(container, pod)} | flow(spec)
    return thing("apps/v1", kind, **metadata) | {"spec": given}


def job(container="", spec="", **metadata):
    given = {"template": template(container, "restartPolicy: Never")} | flow(spec)
    return thing("batch/v1", "Job", **metadata) | {"spec": given}


def claim(size):
    spec = f"spec: {{accessModes: [ReadWriteOnce], resources: {{requests: {{storage: {size}}}}}}}"
    return thing("v1", "PersistentVolumeClaim", spec)


def binding(role):
    text = f"roleRef: {{apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {role}}}"
    return thing("rbac.authorization.k8s.io/v1", "RoleBinding", text)


def definition(spec, *, versions=("v1",), extra=""):
    schema = {"openAPIV3Schema": {"type": "object", "properties": {"spec": {"type": "object"} | flow(spec)}}}
    served = [{"name": name, "served": True, "storage": name == versions[0], "schema": schema} for name in versions]
    names = {"kind": "Pool", "plural": "pools"}
    given = {"group": "example.com", "scope": "Namespaced", "names": names, "versions": served} | flow(extra)
    return thing("apiextensions.k8s.io/v1", "CustomResourceDefinition", name="pools.example.com") | {"spec": given}


def pool(spec, version="v1"):
    return thing(f"example.com/{version}", "Pool", f"spec: {{{spec}}}")


def policy(expression, resources="deployments", extra="", binding=""):
    rule = {"apiGroups": ["*"], "apiVersions": ["*"], "operations": ["CREATE", "UPDATE"], "resources": [resources]}
    spec = {"matchConstraints": {"resourceRules": [rule]}, "validations": [{"expression": expression}]} | flow(extra)
    bound = {"policyName": "rules", "validationActions": ["Deny"]} | flow(binding)
    api = "admissionregistration.k8s.io/v1"
    return [
        thing(api, "ValidatingAdmissionPolicy", name="rules") | {"spec": spec},
        thing(api, "ValidatingAdmissionPolicyBinding", name="rules") | {"spec": bound},
    ]


def question(body, live=None, crd=None, labels=None, policies=None, **method):
    return Question(
        Manifest(json.dumps(body), "shop", **method),
        live and Manifest(json.dumps(live), "shop", **method),
        json.dumps(crd) if crd else "",
        tuple((labels or {}).items()),
        policies,
    )


def app(name, *objects, cluster="https://kubernetes.default.svc", options=(), path=None, **spec):
    """The files of an Application that deploys these objects into the namespace shop."""
    spec = {
        "project": "default",
        "destination": {"server": cluster, "namespace": "shop"},
        "source": {"repoURL": REPO_URL, "path": path or name},
        "syncPolicy": {"syncOptions": ["CreateNamespace=true", *options]},
    } | spec
    application = thing("argoproj.io/v1alpha1", "Application", name=name, namespace="argocd") | {"spec": spec}
    files = {f"{name}/{index}.json": json.dumps(body, indent=1) for index, body in enumerate(objects)}
    return files | {f"apps/{name}.json": json.dumps(application, indent=1)}
