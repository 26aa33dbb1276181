"""Small repositories of plain manifests, which need no program. A line that ends in ` #<` is to get a finding."""

from tests.command import REPO_URL, report
from tests.rules.repositories import write

HERE = "name: in-cluster"
PRUNES = "syncPolicy: {automated: {prune: true}}"
FINALIZER = "finalizers: [resources-finalizer.argocd.argoproj.io]"


def manifest(kind, name, *lines, api="v1", metadata=()):
    """`lines` are at the top level, and `metadata` inside that."""
    inner = "".join(f"  {line}\n" for line in metadata)
    return f"---\napiVersion: {api}\nkind: {kind}\nmetadata:\n  name: {name}\n{inner}" + "".join(
        f"{one}\n" for one in lines
    )


def argo(kind, name, *spec, namespace="argocd", metadata=()):
    lines = (f"  {line}" for line in spec)
    metadata = (f"namespace: {namespace}", *metadata)
    return manifest(kind, name, "spec:", *lines, api="argoproj.io/v1alpha1", metadata=metadata)


def app(name="shop", *spec, project="default", cluster=HERE, to="default", path="web", source=(), **more):
    return argo(
        "Application",
        name,
        f"project: {project}",
        "destination:",
        f"  {cluster}",
        f"  namespace: {to}",
        "source:",
        f"  path: {path}",
        *(f"  {line}" for line in source or [f"repoURL: {REPO_URL}"]),
        *spec,
        **more,
    )


def project(name="team", *spec, repos="['*']", destinations="[{server: '*', namespace: '*'}]", **more):
    return argo("AppProject", name, f"sourceRepos: {repos}", f"destinations: {destinations}", *spec, **more)


def workload(name="web", *pod, kind="Deployment", spec=(), container="", annotations=None):
    lines = ["spec:", *(f"  {line}" for line in spec), "  template:", "    spec:", *(f"      {line}" for line in pod)]
    lines.append(f"      containers: [{{name: main, image: web, {container}}}]")
    api = "batch/v1" if kind == "Job" else "apps/v1"
    return manifest(kind, name, *lines, api=api, metadata=annotated(annotations) if annotations else ())


def annotated(text):
    return ("annotations:", f"  argocd.argoproj.io/{text}")


def settings(*data, name="argocd-cm"):
    return manifest("ConfigMap", name, "data:", *(f"  {line}" for line in data), metadata=["namespace: argocd"])


def secret(purpose, fields):
    labels = f"labels: {{argocd.argoproj.io/secret-type: {purpose}}}"
    return manifest("Secret", purpose, f"stringData: {{{fields}}}", metadata=["namespace: argocd", labels])


WEB = {"web/settings.yaml": manifest("ConfigMap", "settings")}


def check(folder, *flags):
    return report(folder, "--offline", "--stage", "sync", "--repo-url", REPO_URL, *flags)


def judge(folder, files, rule, *flags):
    """The findings of one rule, and the report. Each must have a fix, and they must be on the marked lines."""
    marked = write(folder, WEB | files)
    result = check(folder, *flags)
    findings = [one for one in result["findings"] if one["rule"] == rule]
    assert sorted(f"{one['path']}:{one['line']}" for one in findings) == sorted(marked), result["findings"]
    assert all(one["fix"] for one in findings)
    return findings, result
