"""etcd and kube-apiserver as two child processes, with no nodes and no controllers."""

from __future__ import annotations

import base64
import contextlib
import platform
import secrets
import socket
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from preflight.kubernetes.client import ARGO_CD_USER, SETUP_USER, Client, ServerFault
from preflight.model.errors import GapReason
from preflight.system import cache, processes

SERVICE_RANGES = ("10.96.0.0/16", "fd00:10:96::/112")
_START_SECONDS = 120
_ATTEMPTS = 3
_READY = "/readyz?exclude=poststarthook/scheduling/bootstrap-system-priority-classes"  # that hook sleeps for a second
# etcd wants a socket's name to look like host:port. Both programs run in the private folder that holds it.
_CLIENTS, _PEERS = "clients:0", "peers:0"
_ETCD = (
    "--data-dir=etcd",
    f"--listen-client-urls=unix://{_CLIENTS}",
    f"--advertise-client-urls=unix://{_CLIENTS}",
    f"--listen-peer-urls=unix://{_PEERS}",
    f"--initial-advertise-peer-urls=unix://{_PEERS}",
    f"--initial-cluster=default=unix://{_PEERS}",
    "--heartbeat-interval=10",
    "--election-timeout=100",
)
_NOT_ADMITTING = (
    # These would call out.
    "MutatingAdmissionWebhook",
    "ValidatingAdmissionWebhook",
    # These judge by what only the live cluster holds.
    "NamespaceLifecycle",
    "ServiceAccount",
    "Priority",
    "RuntimeClass",
    "LimitRanger",
    "ResourceQuota",
    "DefaultStorageClass",
    "DefaultIngressClass",
    "PersistentVolumeClaimResize",
    # These add what nothing here would read or remove.
    "StorageObjectInUseProtection",
    "DefaultTolerationSeconds",
)
_API_SERVER = (
    f"--etcd-servers=unix://{_CLIENTS}",
    "--bind-address=127.0.0.1",
    "--advertise-address=127.0.0.1",
    "--endpoint-reconciler-type=none",
    "--cert-dir=.",
    "--anonymous-auth=false",
    "--token-auth-file=tokens.csv",
    "--service-account-issuer=https://kubernetes.default.svc",
    "--service-account-key-file=accounts.key",
    "--service-account-signing-key-file=accounts.key",
    f"--service-cluster-ip-range={','.join(SERVICE_RANGES)}",
    "--service-node-port-range=1-65535",
    "--allow-privileged",
    f"--disable-admission-plugins={','.join(_NOT_ADMITTING)}",
    "--enable-priority-and-fairness=false",
    "--watch-cache=false",
    "--profiling=false",
)
# Collecting garbage only near the limit saves a fifth of the time.
_GO = {"GOGC": "400", "GOMEMLIMIT": "220MiB"}


@contextlib.contextmanager
def running(api_server: str, etcd: str) -> Iterator[Client]:
    """A server that is ready, given the paths of the two programs."""
    with cache.scratch() as folder, contextlib.ExitStack() as stack:
        tokens = {user: secrets.token_hex() for user in (ARGO_CD_USER, SETUP_USER)}
        lines = [f"{token},{user},{user},system:masters\n" for user, token in tokens.items()]
        (folder / "tokens.csv").write_text("".join(lines), encoding="ascii")
        (folder / "accounts.key").write_text(_signing_key(), encoding="ascii")
        log = folder / "etcd.log"
        child = stack.enter_context(processes.running([etcd, *_ETCD], log=log, cwd=folder, env=_etcd_environment()))
        if not _wait(child, (folder / _CLIENTS).exists):
            raise _not_started("etcd", log)
        log = folder / "kube-apiserver.log"
        for _ in range(_ATTEMPTS):  # another program may take the port first
            port = _free_port()
            command = [api_server, *_API_SERVER, f"--secure-port={port}"]
            child = stack.enter_context(processes.running(command, log=log, cwd=folder, env=_GO))
            client = stack.enter_context(contextlib.closing(Client(port, folder / "apiserver.crt", tokens)))
            if _wait(child, lambda client=client: _is_ready(client)):  # type: ignore[misc]
                yield client
                return
            if b"address already in use" not in log.read_bytes():
                break
        raise _not_started("kube-apiserver", log)


def _etcd_environment() -> dict[str, str]:
    # Unlike a flag, a variable is passed over by a version that does not know it.
    is_arm = platform.machine().lower() in ("aarch64", "arm64")
    return {"ETCD_UNSAFE_NO_FSYNC": "true"} | ({"ETCD_UNSUPPORTED_ARCH": "arm64"} if is_arm else {})


def _signing_key() -> str:
    """A P-256 key is 32 random bytes in a fixed frame. The server insists on one, though it signs nothing here."""
    der = bytes.fromhex("30310201010420 7f") + secrets.token_bytes(31) + bytes.fromhex("a00a06082a8648ce3d030107")
    label = "EC PRIVATE KEY"
    return f"-----BEGIN {label}-----\n{base64.encodebytes(der).decode()}-----END {label}-----\n"


def _free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def _is_ready(client: Client) -> bool:
    try:
        return client.send("GET", _READY).ok
    except ServerFault:
        return False


def _wait(child: processes.Child, is_ready: Callable[[], bool]) -> bool:
    deadline = time.monotonic() + _START_SECONDS
    while child.poll() is None and time.monotonic() < deadline:
        if is_ready():
            return True
        time.sleep(0.04)
    processes.raise_if_stopped()
    return False


def _not_started(name: str, log: Path) -> ServerFault:
    last = log.read_text(encoding="utf-8", errors="replace").strip().rpartition("\n")[2]
    return ServerFault(f"{name} did not start" + (f": {last[:300]}" if last else ""), GapReason.PROGRAM_MISSING)
