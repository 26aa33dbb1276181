"""A real argocd-repo-server, and what it makes of Applications and of single files."""

from __future__ import annotations

import hashlib
import io
import json
import os
import re
import shutil
import subprocess
import tarfile
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any, Self

import git
import grpc

from tests.harness import protocol
from tests.harness.processes import LOOPBACK, no_network, reserved_port, running, wait_for
from tests.harness.tools import program

HELM_FOR = {"2.12.3": "3.15.1", "3.1.9": "3.18.5", "3.3.6": "3.19.0", "3.4.3": "3.19.0"}
"""The build of Helm on conda-forge that is nearest to the one in each release's image."""

_SERVICE = "/repository.RepoServerService/"
_SECONDS = 180
_NOT_A_VERDICT = (grpc.StatusCode.DEADLINE_EXCEEDED, grpc.StatusCode.RESOURCE_EXHAUSTED)
# An error can quote a whole file, and gRPC carries errors as metadata.
_CHANNEL_OPTIONS = [
    ("grpc.max_receive_message_length", 2**28),
    ("grpc.max_metadata_size", 2**28),
    ("grpc.absolute_max_metadata_size", 2**28),
    ("grpc.enable_http_proxy", 0),
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 200),
]


@dataclass(frozen=True)
class Cluster:
    """What the application controller tells the repo-server about the installation and the cluster."""

    tracking: str | None = None
    """`label`, `annotation` or `annotation+label`; without one, the release's default."""
    kube_version: str = "1.30.0"
    api_versions: Sequence[str] = ()
    kustomize_options: str = ""


@dataclass
class Rendering:
    error: str | None = None
    manifests: list[Any] = field(default_factory=list)
    types: list[str] = field(default_factory=list)
    commands: list[str] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        return self.error is None


class RepoServer:
    """Runs for the length of a `with` block."""

    def __init__(self, version: str, helm: str | None = None) -> None:
        self.version = version
        self.helm = program("helm", helm or HELM_FOR.get(version))

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            self.scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="argocd-")))
            self._environment = stack.enter_context(no_network()) | self._variables()
            redis_port = reserved_port()
            self.redis_address = f"{LOOPBACK}:{redis_port}"
            redis = [program("redis-server"), "--bind", LOOPBACK, "--port", redis_port, "--save", ""]
            stack.enter_context(running(redis, self.scratch, redis_port))
            self._process = stack.enter_context(ExitStack())
            self._start()
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def _variables(self) -> dict[str, str]:
        return {
            "ARGOCD_BINARY_NAME": "argocd-repo-server",
            "ARGOCD_GPG_ENABLED": "false",
            "ARGOCD_ASK_PASS_SOCK": str(self.scratch / "askpass.sock"),
            "ARGOCD_PLUGINSOCKFILEPATH": str(self.scratch),
            "GOGC": "400",
            "HOME": str(self.scratch),
            "TMPDIR": str(self.scratch),
            "PATH": os.pathsep.join([str(self.helm.parent), str(program("kustomize").parent), os.defpath]),
        }

    def _start(self) -> None:
        port = reserved_port()
        self.address = f"{LOOPBACK}:{port}"
        server = [program("argocd", self.version), "--disable-tls", "--loglevel=error", f"--redis={self.redis_address}"]
        server += [f"--address={LOOPBACK}", f"--port={port}"]
        server += [f"--metrics-address={LOOPBACK}", f"--metrics-port={reserved_port()}"]
        self._process.enter_context(running(server, self.scratch, port, self._environment))
        self._channel = self._process.enter_context(grpc.insecure_channel(self.address, _CHANNEL_OPTIONS))
        grpc.channel_ready_future(self._channel).result(timeout=_SECONDS)

    def _restart(self) -> str:
        """A panic ends the repo-server, which is a verdict too. Gives the panic's message."""
        self._process.close()
        log = self.scratch / "argocd.log"
        panic = re.search(r"^panic: (.*)", log.read_text(errors="replace"), re.MULTILINE)
        assert panic, "the repo-server is gone, but it did not panic"
        log.unlink()
        self._start()
        return panic[1]

    @contextmanager
    def plugin(self, name: str, command: str) -> Iterator[None]:
        """A real cmp-server beside this server, for sources that name it."""
        folder, socket = Path(tempfile.mkdtemp(dir=self.scratch)), self.scratch / f"{name}.sock"
        spec = {"generate": {"command": ["sh", "-c", command]}}
        config = {"kind": "ConfigManagementPlugin", "metadata": {"name": name}, "spec": spec}
        (folder / "plugin.yaml").write_text(json.dumps(config))
        own = {"ARGOCD_BINARY_NAME": "argocd-cmp-server", "ARGOCD_CMP_WORKDIR": str(folder)}
        server = [program("argocd", self.version), "--loglevel=error", f"--config-dir-path={folder}"]
        with subprocess.Popen(server, env=self._environment | own, stderr=subprocess.DEVNULL) as process:
            try:
                wait_for(socket.exists, "the cmp-server")
                yield
            finally:
                process.kill()
                socket.unlink(missing_ok=True)

    def commit(self, folder: Path) -> str:
        """The URL of a new repository whose one commit, on `main`, holds the files of `folder`."""
        copy = Path(tempfile.mkdtemp(dir=self.scratch)) / "deploy"
        shutil.copytree(folder, copy, symlinks=True, ignore=shutil.ignore_patterns(".git"))
        with git.Repo.init(copy, initial_branch="main") as repository:
            repository.git.add("--all", "--force")
            author = git.Actor("preflight", "preflight@example.com")
            repository.index.commit("Add the files", author=author, committer=author, skip_hooks=True)
        return copy.as_uri()

    def render(
        self, application: Mapping[str, Any], url: str | Mapping[str, str], cluster: Cluster | None = None
    ) -> Rendering:
        """The manifests of all sources of an Application, in order.

        With one `url`, every git source is read from its HEAD. With a mapping, each `repoURL` in it is replaced,
        and revisions are kept.
        """
        spec = application["spec"]
        sources = [_redirect(source, url) for source in spec.get("sources") or [spec["source"]]]
        shared = self._settings(cluster or Cluster()) | {
            "appName": application["metadata"]["name"],
            "namespace": spec.get("destination", {}).get("namespace"),
            "projectName": spec.get("project", "default"),
            "hasMultipleSources": bool(spec.get("sources")),
            "refSources": [_ref_entry(source) for source in sources if source.get("ref") and len(sources) > 1],
        }
        generate = self._method(self._channel.unary_unary, "GenerateManifest", protocol.Request)
        requests = (protocol.make_request(shared | _source_fields(source)) for source in sources)
        return self._collect(generate(request, timeout=_SECONDS) for request in requests) or Rendering(self._restart())

    def read_files(self, files: Iterable[tuple[str, bytes]], cluster: Cluster | None = None) -> list[Rendering]:
        """The verdict on each (name, content), alone in a directory source of the Application `app`."""
        return self.read_folders((({name: content}, None) for name, content in files), cluster)

    def read_folders(
        self, folders: Iterable[tuple[Mapping[str, bytes], Any]], cluster: Cluster | None = None
    ) -> list[Rendering]:
        """The verdict on each (files, `directory` block) as the source of the Application `app`.

        The files are uploaded as `argocd app diff --local` does it, which runs the same code and spares git.
        """
        shared = self._settings(cluster or Cluster()) | {"appName": "app", "namespace": "default"}

        def request_for(directory: Any) -> Any:
            return protocol.make_request(shared | _source_fields({"repoURL": "", "path": ".", "directory": directory}))

        plain = request_for(None)

        def read(folder: tuple[Mapping[str, bytes], Any]) -> Rendering | None:
            files, directory = folder
            generate = self._method(self._channel.stream_unary, "GenerateManifestWithFiles", protocol.Upload)
            upload = _upload(request_for(directory) if directory else plain, files)
            return self._collect(generate(iter(parts), timeout=_SECONDS) for parts in [upload])

        renderings, waiting = [], iter(folders)
        with ThreadPoolExecutor(4) as pool:
            while batch := list(islice(waiting, 40)):
                answers = list(pool.map(read, batch))
                if not all(answers):
                    self._restart()
                # One at a time, to learn which of them it was.
                pairs = zip(answers, batch, strict=True)
                renderings += [answer or read(folder) or Rendering(self._restart()) for answer, folder in pairs]
        return renderings

    def _settings(self, cluster: Cluster) -> dict[str, Any]:
        return {
            "noCache": True,
            "noRevisionCache": True,
            "appLabelKey": "app.kubernetes.io/instance",
            "trackingMethod": cluster.tracking or ("label" if self.version.startswith("2.") else "annotation"),
            "kubeVersion": cluster.kube_version,
            "apiVersions": list(cluster.api_versions),
            "kustomizeOptions": {"buildOptions": cluster.kustomize_options},
            "helmOptions": {"valuesFileSchemes": ["http", "https"]},
            "projectSourceRepos": ["*"],
        }

    @staticmethod
    def _method(arity: Callable[..., Any], name: str, sent: Any) -> Any:
        return arity(_SERVICE + name, sent.SerializeToString, protocol.Response.FromString)

    def _collect(self, responses: Iterable[Any]) -> Rendering | None:
        """None if the server has gone."""
        rendering = Rendering()
        try:
            for response in responses:
                if response is None:
                    return None
                rendering.manifests += map(json.loads, response.manifests)
                rendering.types += [response.sourceType] if response.sourceType else []
                rendering.commands += map(self._without_scratch, response.commands)
        except grpc.RpcError as error:
            if error.code() == grpc.StatusCode.UNAVAILABLE:
                return None
            if error.code() in _NOT_A_VERDICT:
                raise
            return Rendering(self._without_scratch(error.details()))
        return rendering

    def _without_scratch(self, text: str) -> str:
        return re.sub(re.escape(str(self.scratch)) + r"[\w/-]*?[0-9a-f-]{36}", "<tmp>", text)


def _redirect(source: Mapping[str, Any], url: str | Mapping[str, str]) -> dict[str, Any]:
    if not isinstance(url, str):
        return {**source, "repoURL": url.get(source["repoURL"], source["repoURL"])}
    return dict(source) if source.get("chart") else {**source, "repoURL": url, "targetRevision": "HEAD"}


def _repository(source: Mapping[str, Any]) -> dict[str, Any]:
    url, is_chart = source["repoURL"], bool(source.get("chart"))
    return {"repo": url, "type": "helm" if is_chart else "git", "enableOCI": is_chart and "://" not in url}


def _source_fields(source: dict[str, Any]) -> dict[str, Any]:
    wired = protocol.wire_source(source)
    return {"repo": _repository(source), "revision": source.get("targetRevision"), "applicationSource": wired}


def _ref_entry(source: Mapping[str, Any]) -> dict[str, Any]:
    target = {"repo": _repository(source), "targetRevision": source.get("targetRevision"), "chart": source.get("chart")}
    return {"key": f"${source['ref']}", "value": target}


def _upload(request: Any, files: Mapping[str, bytes]) -> list[Any]:
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz", compresslevel=1) as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    packed = buffer.getvalue()
    metadata = {"checksum": hashlib.sha256(packed).hexdigest(), "size": len(packed)}
    return [
        protocol.Upload(request=request),
        protocol.Upload(metadata=metadata),
        protocol.Upload(chunk={"chunk": packed}),
    ]
