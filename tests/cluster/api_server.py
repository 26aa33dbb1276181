"""etcd and kube-apiserver, with no nodes and no controllers."""

from __future__ import annotations

import contextlib
import json
import secrets
import subprocess
import tempfile
import time
from pathlib import Path

import requests

from tests.harness.processes import free_port
from tests.harness.tools import program


def wait_for(condition, what, seconds=120):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {seconds} seconds for {what}")
        time.sleep(0.1)
    return result


class ApiServer(contextlib.ExitStack):
    """Use it in a `with` block. `kubeconfig` lets other programs in."""

    def __enter__(self):
        with contextlib.ExitStack() as on_failure:
            on_failure.push(self)
            self.scratch = Path(self.enter_context(tempfile.TemporaryDirectory()))
            self.url = f"https://127.0.0.1:{free_port()}"
            self._token = secrets.token_hex()
            self._certificate = self.scratch / "certificates" / "apiserver.crt"
            self._start_api_server(self._start_etcd())
            self._write_kubeconfig()
            wait_for(self._is_ready, "kube-apiserver")
            on_failure.pop_all()
        return self

    def request(self, method, path, body=None, **query):
        """One call of the API, such as `request("POST", "/api/v1/namespaces/default/pods", pod, dryRun="All")`."""
        with requests.Session() as session:
            session.trust_env = False
            session.headers["Authorization"] = f"Bearer {self._token}"
            return session.request(
                method, self.url + path, json=body, params=query, verify=str(self._certificate), timeout=60
            )

    def create(self, path, body):
        response = self.request("POST", path, body)
        assert response.ok, response.text
        return response.json()

    def kubectl(self, *arguments, stdin=""):
        command = [program("kubectl"), "--kubeconfig", self.kubeconfig, *arguments]
        return subprocess.run(command, input=stdin, env={"HOME": str(self.scratch)}, capture_output=True, text=True)

    def start(self, name, command, **environment):
        """Run a program until the block ends, with its output in `scratch/NAME.log`."""
        log = self.enter_context((self.scratch / f"{name}.log").open("w"))
        environment["HOME"] = str(self.scratch)
        process = subprocess.Popen(list(map(str, command)), env=environment, stdout=log, stderr=log)
        self.callback(process.wait)
        self.callback(process.kill)
        return process

    def _start_etcd(self):
        clients, peers = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
        self.start(
            "etcd",
            [program("etcd"), "--data-dir", self.scratch / "etcd", "--unsafe-no-fsync",
             "--listen-client-urls", clients, "--advertise-client-urls", clients, "--listen-peer-urls", peers,
             "--initial-advertise-peer-urls", peers, "--initial-cluster", f"default={peers}"],
        )  # fmt: skip
        return clients

    def _start_api_server(self, etcd):
        key, tokens = self.scratch / "accounts.key", self.scratch / "tokens.csv"
        subprocess.run(["openssl", "genrsa", "-out", key, "2048"], check=True, capture_output=True)
        tokens.write_text(f"{self._token},admin,admin,system:masters\n")
        self._process = self.start(
            "kube-apiserver",
            [program("kube-apiserver"), "--etcd-servers", etcd, "--cert-dir", self._certificate.parent,
             "--bind-address", "127.0.0.1", "--advertise-address", "127.0.0.1",
             "--secure-port", self.url.rpartition(":")[2], "--endpoint-reconciler-type", "none",
             "--token-auth-file", tokens, "--service-account-issuer", self.url,
             "--service-account-key-file", key, "--service-account-signing-key-file", key,
             "--service-cluster-ip-range", "10.0.0.0/24", "--disable-admission-plugins", "ServiceAccount"],
        )  # fmt: skip

    def _write_kubeconfig(self):
        self.kubeconfig = self.scratch / "kubeconfig"
        cluster = {"server": self.url, "certificate-authority": str(self._certificate)}
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "test",
            "clusters": [{"name": "test", "cluster": cluster}],
            "users": [{"name": "test", "user": {"token": self._token}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        }
        self.kubeconfig.write_text(json.dumps(config))

    def _is_ready(self):
        assert self._process.poll() is None, (self.scratch / "kube-apiserver.log").read_text()[-2000:]
        with contextlib.suppress(OSError):
            return self.request("GET", "/readyz").ok and self.request("GET", "/api/v1/namespaces/default").ok
        return False
