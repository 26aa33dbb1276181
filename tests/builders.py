"""The files of small repositories, as text, and how they are written to a folder."""

import json
from typing import NamedTuple

REPO_URL = "https://git.example.com/team/deploy.git"
HERE = "server: https://kubernetes.default.svc"
PRUNES = "syncPolicy: {automated: {prune: true}}"
FINALIZER = "finalizers: [resources-finalizer.argocd.argoproj.io]"
MARKED = "controller:\n  kind: Deployment\n  keda:\n    apiVersion: v1\n    # metadata:\n"
"""Values that Helm reads and Argo CD fails on."""
CONFIG_MAP = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\n"
PROBE = """\
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Chart.Name }}
data:
  values: {{ toJson .Values | quote }}
"""
"""A template that prints the values it was given."""
RELEASE_PROBE = PROBE + (
    "  release: {{ .Release.Name }}/{{ .Release.Namespace }}/{{ .Chart.Version }}\n"
    '  cluster: {{ .Capabilities.KubeVersion.Version }}/{{ .Capabilities.APIVersions.Has "example.com/v1" }}\n'
)


class Link(NamedTuple):
    target: str


def indented(text, width):
    return "".join(f"{' ' * width}{line}\n" for line in text.splitlines())


def block(fields):
    """YAML text as it is, or a map with each of its keys on one line."""
    if isinstance(fields, str):
        return fields
    return "".join(f"{key}: {json.dumps(value, ensure_ascii=False)}\n" for key, value in fields.items())


def manifest(kind, name, *lines, api="v1", metadata=""):
    """`lines` are at the top level. The name is on line 4."""
    head = f"apiVersion: {api}\nkind: {kind}\nmetadata:\n  name: {name}\n{indented(block(metadata), 2)}"
    return head + "".join(indented(block(one), 0) for one in lines)


def stream(*manifests):
    return "---\n".join(manifests)


def config_map(name="probe", data="k: v", metadata=""):
    return manifest("ConfigMap", name, "data:", indented(block(data), 2), metadata=metadata)


def argo(kind, name, *spec, namespace=None, metadata=""):
    metadata = (f"namespace: {namespace}\n" if namespace else "") + block(metadata)
    lines = (indented(block(one), 2) for one in spec)
    return manifest(kind, name, "spec:", *lines, api="argoproj.io/v1alpha1", metadata=metadata)


def application(
    *sources,
    name="demo",
    project="default",
    cluster=HERE,
    to="demo",
    spec="",
    namespace=None,
    metadata="",
    is_list=False,
    **source,
):
    """A source is YAML text or a map. It gets the keywords too, and this repository's URL unless it has one.

    With one source and no further metadata, `repoURL` is on line 11 and the source's own lines start on 12.
    """
    texts = [block(source) + block(one) for one in sources or [""]]
    texts = [text if "\nrepoURL:" in f"\n{text}" else f"repoURL: {REPO_URL}\n{text}" for text in texts]
    if len(texts) == 1 and not is_list:
        placed = f"source:\n{indented(texts[0], 2)}"
    else:
        placed = "sources:\n" + "".join(f"  - {indented(text, 4).lstrip()}" for text in texts)
    head = f"project: {project}\ndestination:\n  {cluster}\n  namespace: {to}"
    return argo("Application", name, head, placed, spec, namespace=namespace, metadata=metadata)


def application_set(name, generator, made_name, **source):
    spec = {"project": "default", "destination": {"name": "in-cluster", "namespace": "demo"}}
    template = {"metadata": {"name": made_name}, "spec": spec | {"source": {"repoURL": REPO_URL} | source}}
    return argo("ApplicationSet", name, {"generators": [generator], "template": template})


def chart_yaml(name, version="1.0.0"):
    return f'apiVersion: v2\nname: {name}\nversion: "{version}"\n'


def chart(template=PROBE, values="colour: grey\n", folder="chart", version="1.0.0", more="", files=None):
    """It is named after its folder. `more` are further lines of Chart.yaml, and `files` further files in the folder."""
    own = {
        "Chart.yaml": chart_yaml(folder.rpartition("/")[2], version) + more,
        "values.yaml": values,
        "templates/object.yaml": template,
    }
    return {f"{folder}/{path}": text for path, text in (own | (files or {})).items() if text is not None}


def write(folder, files):
    """A file is text, bytes or a `Link`. One that is None is deleted."""
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        if content is None or isinstance(content, Link):
            (folder / path).unlink(missing_ok=True)
        if isinstance(content, Link):
            (folder / path).symlink_to(content.target)
        elif content is not None:
            (folder / path).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def write_marked(folder, files):
    """Writes the files, and returns as `path:line` the lines that ended in ` #<`."""
    lines = {path: f"{text}\n".split("\n") for path, text in files.items()}
    write(folder, {path: text.replace(" #<\n", "\n").removesuffix(" #<") for path, text in files.items()})
    return {f"{path}:{n}" for path in files for n, line in enumerate(lines[path], 1) if line.endswith(" #<")}
