"""The real ApplicationSet controller, with the API server and the repo-server that it needs."""

from contextlib import contextmanager

from preflight.argocd.releases import find_release
from tests.cluster.api_server import ApiServer
from tests.cluster.definitions import definition
from tests.harness.processes import LOOPBACK, no_network, reserved_port, wait_for
from tests.harness.tools import program

ARGO = "/apis/argoproj.io/v1alpha1/namespaces/argocd"
CORE = "/api/v1/namespaces/argocd"
_ALLOWS_ANYTHING = {
    "sourceRepos": ["*"],
    "destinations": [{"server": "*", "namespace": "*"}],
    "clusterResourceWhitelist": [{"group": "*", "kind": "*"}],
}


def install_argocd(api, version, kinds=("Application", "ApplicationSet", "AppProject")):
    for kind in kinds:
        api.create("/apis/apiextensions.k8s.io/v1/customresourcedefinitions", definition(kind, find_release(version)))
        wait_for(lambda kind=kind: api.request("GET", f"{ARGO}/{kind.lower()}s").ok, kind)
    api.create("/api/v1/namespaces", {"metadata": {"name": "argocd"}})
    labels = {"app.kubernetes.io/part-of": "argocd"}
    api.create(f"{CORE}/configmaps", {"metadata": {"name": "argocd-cm", "labels": labels}})
    secret = {"metadata": {"name": "argocd-secret", "labels": labels}, "stringData": {"server.secretkey": "test"}}
    api.create(f"{CORE}/secrets", secret)
    project = {"apiVersion": "argoproj.io/v1alpha1", "kind": "AppProject", "metadata": {"name": "default"}}
    api.create(f"{ARGO}/appprojects", project | {"spec": _ALLOWS_ANYTHING})


@contextmanager
def controller(repo_server, *flags):
    """An `ApiServer` on which the controller of the repo-server's release runs."""
    with ApiServer() as api, no_network() as proxies:
        install_argocd(api, repo_server.version)
        command = [program("argocd", repo_server.version), "--kubeconfig", api.kubeconfig, "--namespace", "argocd"]
        command += ["--argocd-repo-server", repo_server.address, "--repo-server-plaintext", *flags]
        command += ["--enable-scm-providers=false", "--loglevel=error"]
        ports = {name: reserved_port() for name in ("metrics", "probe", "webhook")}
        command += [f"--{name}-addr={LOOPBACK}:{port}" for name, port in ports.items()]
        environment = {"KUBECONFIG": str(api.kubeconfig), "ARGOCD_BINARY_NAME": "argocd-applicationset-controller"}
        api.start(command, ports["metrics"], **environment, **proxies)
        yield api


def reconcile(api, application_sets):
    """For each ApplicationSet by name, its error or None, and the Applications that were created for it."""
    outcomes = {}
    for application_set in application_sets:
        response = api.request("POST", f"{ARGO}/applicationsets", application_set)
        if not response.ok:
            outcomes[application_set["metadata"]["name"]] = response.json()["message"], []

    def settled():
        items = api.request("GET", f"{ARGO}/applicationsets").json()["items"]
        return all(item.get("status", {}).get("conditions") for item in items) and {"items": items}

    for item in wait_for(settled, "the ApplicationSet controller")["items"]:
        errors = [
            c["message"] for c in item["status"]["conditions"] if (c["type"], c["status"]) == ("ErrorOccurred", "True")
        ]
        outcomes[item["metadata"]["name"]] = errors[0] if errors else None, []
    for application in api.request("GET", f"{ARGO}/applications").json()["items"]:
        outcomes[application["metadata"]["ownerReferences"][0]["name"]][1].append(application)
    return outcomes
