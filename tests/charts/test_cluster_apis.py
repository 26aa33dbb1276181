"""Charts see the APIs that every cluster has, as the controller names them."""

import pytest

from preflight.argocd.controller.cluster_apis import cluster_apis
from tests.builders import REPO_URL, application, chart, config_map
from tests.command import preflight

pytestmark = pytest.mark.real


def test_the_table_is_what_the_server_lets_argocd_watch(api_client):
    served = set()
    for version in api_client.api_versions():
        resources = api_client.send("GET", "/api/v1" if version == "v1" else f"/apis/{version}").body["resources"]
        kinds = [one["kind"] for one in resources if {"list", "watch"} <= set(one["verbs"])]
        served |= {name for kind in kinds for name in (version, f"{version}/{kind}")}
    assert set(cluster_apis(api_client.send("GET", "/version").body["gitVersion"], ())) == served


@pytest.mark.parametrize(
    ("api", "helm", "flags", "seen"),
    [
        ("apiregistration.k8s.io/v1", {}, (), "true"),
        ("policy/v1/PodDisruptionBudget", {}, ("--api-versions", "example.com/v1"), "true"),
        ("policy/v1/PodDisruptionBudget", {}, ("--kube-version", "1.20"), "false"),
        ("policy/v1/PodDisruptionBudget", {"apiVersions": ["example.com/v1"]}, (), "false"),
    ],
)
def test_what_a_chart_sees(repository, api, helm, flags, seen):
    template = config_map(data=f'seen: is-{{{{ .Capabilities.APIVersions.Has "{api}" }}}}')
    repository.commit(chart(template) | {"app.yaml": application(path="chart", helm=helm)})
    assert f"seen: is-{seen}" in preflight("render", "demo", "--repo-url", REPO_URL, *flags).out
