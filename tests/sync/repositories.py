"""Small repositories of plain manifests, which need no program. A line that ends in ` #<` is to get a finding."""

from functools import partial

from tests import builders
from tests.builders import REPO_URL, write_marked
from tests.command import report

HERE = "name: in-cluster"


def _in_a_stream(build):
    """Each manifest starts with `---`, so that several can be added together. `metadata` is a list of lines."""
    return lambda *words, metadata=(), **more: "---\n" + build(*words, metadata="\n".join(metadata), **more)


manifest = _in_a_stream(builders.manifest)
argo = partial(_in_a_stream(builders.argo), namespace="argocd")
_application = partial(_in_a_stream(builders.application), namespace="argocd", cluster=HERE, to="default")


def app(name="shop", *spec, path="web", source=(), **more):
    return _application("\n".join([f"path: {path}", *source]), name=name, spec="\n".join(spec), **more)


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
    marked = write_marked(folder, WEB | files)
    result = check(folder, *flags)
    findings = [one for one in result["findings"] if one["rule"] == rule]
    assert sorted(f"{one['path']}:{one['line']}" for one in findings) == sorted(marked), result["findings"]
    assert all(one["fix"] for one in findings)
    return findings, result
