"""etcd and kube-apiserver, with no nodes and no controllers."""

from __future__ import annotations

import contextlib
import json
import secrets
import subprocess
import tempfile
from pathlib import Path

import requests

from tests.harness.processes import SELDOM_COLLECTING, reserved_port, running, wait_for
from tests.harness.tools import program


class ApiServer(contextlib.ExitStack):
    """Use it in a `with` block. `kubeconfig` lets other programs in.

    With `service_accounts`, a Pod is refused unless its ServiceAccount exists, as in a whole cluster.
    """

    def __init__(self, *, service_accounts=False):
        super().__init__()
        self._admission = [] if service_accounts else ["--disable-admission-plugins", "ServiceAccount"]

    def __enter__(self):
        with contextlib.ExitStack() as on_failure:
            on_failure.push(self)
            self.scratch = Path(self.enter_context(tempfile.TemporaryDirectory()))
            self._token = secrets.token_hex()
            self._session = self.enter_context(requests.Session())
            self._session.trust_env = False
            self._session.headers["Authorization"] = f"Bearer {self._token}"
            self.certificate = self.scratch / "certificates" / "apiserver.crt"
            self.etcd = self._start_etcd()
            self._start_api_server(self.etcd)
            self._write_kubeconfig()
            wait_for(self._is_ready, "kube-apiserver")
            on_failure.pop_all()
        return self

    def request(self, method, path, body=None, **query):
        """One call of the API, such as `request("POST", "/api/v1/namespaces/default/pods", pod, dryRun="All")`."""
        return self._send(method, path, body, query, "application/json")

    def patch(self, path, body):
        response = self._send("PATCH", path, body, {}, "application/merge-patch+json")
        assert response.ok, response.text

    def apply(self, path, body):
        """A server-side apply, which creates the object or takes it over."""
        query = {"fieldManager": "kubectl", "force": "true"}
        return self._send("PATCH", path, body, query, "application/apply-patch+yaml")

    def items(self, path, **query):
        return self.request("GET", path, **query).json()["items"]

    def create(self, path, body):
        response = self.request("POST", path, body)
        assert response.ok, response.text
        return response.json()

    def kubectl(self, *arguments, stdin=""):
        command = [program("kubectl"), "--kubeconfig", self.kubeconfig, *arguments]
        return subprocess.run(command, input=stdin, env={"HOME": str(self.scratch)}, capture_output=True, text=True)

    def start(self, command, port, **environment):
        """Run a server until the block ends, with its output in `scratch/PROGRAM.log`."""
        return self.enter_context(running(command, self.scratch, port, environment | {"HOME": str(self.scratch)}))

    def _send(self, method, path, body, query, content_type):
        options = {"headers": {"Content-Type": content_type}, "verify": str(self.certificate), "timeout": 120}
        return self._session.request(method, self.url + path, json=body, params=query, **options)

    def _start_etcd(self):
        port = reserved_port()
        clients, peers = f"http://127.0.0.1:{port}", f"http://127.0.0.1:{reserved_port()}"
        self.start(
            [program("etcd"), "--data-dir", self.scratch / "etcd", "--unsafe-no-fsync",
             "--listen-client-urls", clients, "--advertise-client-urls", clients, "--listen-peer-urls", peers,
             "--initial-advertise-peer-urls", peers, "--initial-cluster", f"default={peers}"],
            port,
        )  # fmt: skip
        return clients

    def _start_api_server(self, etcd):
        key, tokens = self.scratch / "accounts.key", self.scratch / "tokens.csv"
        subprocess.run(["openssl", "genrsa", "-out", key, "2048"], check=True, capture_output=True)
        tokens.write_text(f"{self._token},admin,admin,system:masters\n")
        port = reserved_port()
        self.url = f"https://127.0.0.1:{port}"
        self._assert_alive = self.start(
            [program("kube-apiserver"), "--etcd-servers", etcd, "--cert-dir", self.certificate.parent,
             "--bind-address", "127.0.0.1", "--advertise-address", "127.0.0.1",
             "--secure-port", port, "--endpoint-reconciler-type", "none",
             "--token-auth-file", tokens, "--service-account-issuer", self.url,
             "--service-account-key-file", key, "--service-account-signing-key-file", key,
             "--service-cluster-ip-range", "10.0.0.0/16", "--allow-privileged", *self._admission],
            port,
            **SELDOM_COLLECTING,
        )  # fmt: skip

    def _write_kubeconfig(self):
        self.kubeconfig = self.scratch / "kubeconfig"
        cluster = {"server": self.url, "certificate-authority": str(self.certificate)}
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
        self._assert_alive()
        with contextlib.suppress(OSError):
            return self.request("GET", "/readyz").ok and self.request("GET", "/api/v1/namespaces/default").ok
        return False
