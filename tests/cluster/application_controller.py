"""The real application controller, which syncs the commits of one repository to a real API server.

Its metrics listen on every address, so it is started only through `on_cluster`, in a network of its own.
"""

import base64
import json
import time
from contextlib import ExitStack, contextmanager
from copy import deepcopy

import requests

from tests.builders import REPO_URL
from tests.cluster.api_server import ApiServer
from tests.cluster.controller import ARGO, CORE, install_argocd
from tests.cluster.git_host import GitHost, commit
from tests.harness.isolation import isolated
from tests.harness.processes import SELDOM_COLLECTING, reserved_port, wait_for
from tests.harness.repo_server import HELM_FOR, RepoServer
from tests.harness.tools import program

_REFRESH = "argocd.argoproj.io/refresh"
_SETTINGS = f"{CORE}/configmaps/argocd-cm"
_ONE_RETRY = {"limit": 1, "backoff": {"duration": "1s"}}
_STUCK_SECONDS = 25
_SILENT_SECONDS = 600
_FOR_DELETIONS = ("garbagecollector", "namespace", "serviceaccount", "pvc-protection")
_FOR_WORKLOADS = ("deployment", "replicaset", "statefulset", "job", "ttl-after-finished")
_FOR_OTHER_OBJECTS = ("clusterrole-aggregation", "persistentvolume-binder")
# Those of a stock installation of Argo CD 3 that a repository is likely to hold.
_EXCLUDED = [
    {"apiGroups": ["", "discovery.k8s.io"], "kinds": ["Endpoints", "EndpointSlice"]},
    {"apiGroups": ["coordination.k8s.io"], "kinds": ["Lease"]},
]


def on_cluster(work, *arguments, version, helm=None, workloads=True):
    """`work(cluster, *arguments)`, in a process of its own. Without `workloads`, no Pod is ever made."""
    helm = helm or HELM_FOR[version]
    program("argocd", version)
    program("helm", helm)
    for name in ("etcd", "kube-apiserver", "redis-server", "kustomize"):
        program(name)
    return isolated(_work_on_cluster, work, arguments, version, helm, workloads)


def _work_on_cluster(work, arguments, version, helm, workloads):
    with _cluster(version, helm, workloads) as cluster:
        return work(cluster, *arguments)


@contextmanager
def _cluster(version, helm, workloads):
    with ExitStack() as stack:
        repo_server = stack.enter_context(RepoServer(version, helm))
        api = stack.enter_context(ApiServer(service_accounts=True))
        _start_controller_manager(api, _FOR_DELETIONS + (_FOR_WORKLOADS + _FOR_OTHER_OBJECTS if workloads else ()))
        host = stack.enter_context(GitHost(api.scratch / "deploy", api.certificate))
        _configure(api, version, host)
        assert_alive = _start_controller(api, repo_server)
        wait_for(lambda: api.request("GET", f"{CORE}/serviceaccounts/default").ok, "kube-controller-manager")
        yield Cluster(api, repo_server, host, assert_alive)


def _start_controller_manager(api, controllers):
    port = reserved_port()
    api.start(
        [program("kube-apiserver").with_name("kube-controller-manager"), "--kubeconfig", api.kubeconfig,
         "--secure-port", port, "--leader-elect=false", "--kube-api-qps=500", "--kube-api-burst=500",
         "--controllers", ",".join(controllers)],
        port,
    )  # fmt: skip


def _configure(api, version, host):
    # The controller reads all schemas again whenever a CRD changes, and that of ApplicationSet is very large.
    install_argocd(api, version, ("Application", "AppProject"))
    if not version.startswith("2."):
        api.patch(f"{CORE}/configmaps/argocd-cm", {"data": {"resource.exclusions": json.dumps(_EXCLUDED)}})
    metadata = {"name": "deploy", "labels": {"argocd.argoproj.io/secret-type": "repository"}}
    repository = {"url": REPO_URL, "insecure": "true", "proxy": host.proxy}
    api.create(f"{CORE}/secrets", {"metadata": metadata, "stringData": repository})


def _start_controller(api, repo_server):
    port = reserved_port()
    return api.start(
        [program("argocd", repo_server.version), "--kubeconfig", api.kubeconfig, "--namespace", "argocd",
         "--repo-server", repo_server.address, "--repo-server-plaintext", "--repo-server-timeout-seconds", 600,
         "--redis", repo_server.redis_address, "--metrics-port", port, "--loglevel", "error",
         "--app-resync", 0, "--repo-error-grace-period-seconds", 0],
        port,
        ARGOCD_BINARY_NAME="argocd-application-controller", ARGOCD_FAKE_IN_CLUSTER="true", ARGOCD_GPG_ENABLED="false",
        ARGOCD_ENABLE_K8S_EVENT="none", KUBECONFIG=str(api.kubeconfig), TMPDIR=str(api.scratch), **SELDOM_COLLECTING,
    )  # fmt: skip


class Cluster:
    """There are no nodes: a Pod that is admitted is marked Ready, or Succeeded if it is meant to end."""

    def __init__(self, api, repo_server, host, assert_alive):
        self.api, self.repo_server, self.host = api, repo_server, host
        self.kube_version = "{major}.{minor}".format(**api.request("GET", "/version").json())
        self._assert_alive = assert_alive
        self._first_keys = self._keys()
        self._first_settings = api.request("GET", _SETTINGS).json()
        del self._first_settings["metadata"]["resourceVersion"]
        self._said = {}

    def push(self, folder):
        self.revision = commit(folder, self.host.folder)
        self._said.clear()

    def declare(self, document):
        """Apply an AppProject or an Application. Gives the API server's refusal, if any."""
        if document["kind"] == "Application":
            document = deepcopy(document)
            document["metadata"].setdefault("annotations", {})[_REFRESH] = "hard"
            if "automated" in _policy(document):
                _policy(document)["retry"] = _ONE_RETRY
        response = self.api.apply(f"{ARGO}/{document['kind'].lower()}s/{document['metadata']['name']}", document)
        return None if response.ok else response.json()["message"]

    def sync(self, names):
        """Sync declared Applications, all at once: each by its own policy, or else as `app sync --prune` does.

        Gives them by name, as they are when their operations have ended.
        """
        for name, application in self._settle(names).items():
            if "automated" not in _policy(application):
                operation = {"sync": {"prune": True, "syncOptions": _policy(application).get("syncOptions")}}
                self.api.patch(f"{ARGO}/applications/{name}", {"operation": operation})
        return self._settle(names)

    def look(self, names):
        """The Applications by name, once the controller has compared them with git again."""
        terminating = {"fieldSelector": "status.phase=Terminating"}
        wait_for(lambda: not self.api.items("/api/v1/namespaces", **terminating), "a Namespace to go")
        applications = self.refresh(names, "hard")
        # The controller's cache of the cluster can lag behind its own writes.
        if doubtful := [name for name in names if applications[name]["status"]["sync"]["status"] != "Synced"]:
            time.sleep(1.5)
            applications |= self.refresh(doubtful, "normal")
        return applications

    def wipe(self):
        """Delete all that is new in etcd. Of what a fresh cluster already had, only argocd-cm is restored."""
        self.api.request("DELETE", f"{ARGO}/applications")
        self.api.request("PUT", _SETTINGS, self._first_settings)
        # Only the API gives addresses and node ports back.
        for service in self.api.items("/api/v1/services", fieldSelector="metadata.name!=kubernetes"):
            self.api.request("DELETE", "/api/v1/namespaces/{namespace}/services/{name}".format(**service["metadata"]))
        while keys := self._keys() - self._first_keys:
            for key in keys:
                self._etcd("deleterange", key=key)
            time.sleep(0.5)

    def refresh(self, names, kind):
        """A `normal` one is what the controller does by itself. A `hard` one renders again whatever is cached."""
        for name in names:
            self.api.patch(f"{ARGO}/applications/{name}", {"metadata": {"annotations": {_REFRESH: kind}}})
        return self._settle(names)

    def _settle(self, names):
        """The Applications by name, once each is refreshed and its operation has ended or waits in vain."""
        started = reminded = time.monotonic()
        while True:
            self._assert_alive()
            self._run_pods()
            found = {item["metadata"]["name"]: item for item in self.api.items(f"{ARGO}/applications")}
            busy = {name: doing for name in names if (doing := _doing(found[name]))}
            now = time.monotonic()
            since = max((self._said.setdefault(entry, now) for entry in busy.items()), default=now)
            only_waits = all(doing.startswith("waiting for") for doing in busy.values())
            if not busy or (only_waits and now - since > _STUCK_SECONDS):
                return {name: found[name] for name in names}
            if now - reminded > _STUCK_SECONDS:
                # With no periodic resync, a request for a refresh that the controller has missed would wait for ever.
                reminded, reminder = now, {"metadata": {"annotations": {"example.com/reminded": str(now)}}}
                for name in (name for name, doing in busy.items() if doing == "refreshing"):
                    self.api.patch(f"{ARGO}/applications/{name}", reminder)
            if now - max(since, started) > _SILENT_SECONDS:
                raise TimeoutError(f"the application controller does not get on: {busy}")
            time.sleep(0.2 + 0.03 * len(found))

    def _run_pods(self):
        for pod in self.api.items("/api/v1/pods", fieldSelector="status.phase=Pending"):
            ready = {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}
            pod["status"] |= ready if pod["spec"]["restartPolicy"] == "Always" else {"phase": "Succeeded"}
            # If the Pod has changed or gone meanwhile, this is refused, and the next round sees to it.
            self.api.request("PUT", "/api/v1/namespaces/{namespace}/pods/{name}/status".format(**pod["metadata"]), pod)

    def _keys(self):
        start, end = (base64.b64encode(key).decode() for key in (b"/registry/", b"/registry0"))
        return {pair["key"] for pair in self._etcd("range", key=start, range_end=end, keys_only=True)["kvs"]}

    def _etcd(self, verb, **body):
        with requests.Session() as session:
            session.trust_env = False
            return session.post(f"{self.api.etcd}/v3/kv/{verb}", json=body, timeout=120).json()


def _policy(application):
    return application["spec"].get("syncPolicy") or {}


def _doing(application):
    """What the controller is busy with, or None."""
    state = application.get("status", {}).get("operationState", {})
    if _REFRESH in application["metadata"].get("annotations", {}):
        return "refreshing"
    if state.get("phase") == "Running":
        return state.get("message") or "running"
    return "starting" if "operation" in application else None
