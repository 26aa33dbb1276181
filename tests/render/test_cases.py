"""Every repository in corpus/cases gives the manifests that the real repo-server gives."""

import pytest

from preflight.model.errors import GapReason
from tests.builders import REPO_URL
from tests.harness.cases import all_cases
from tests.harness.repo_server import HELM_FOR, Cluster
from tests.harness.tools import program
from tests.render.parity import assert_same
from tests.render.walking import walk

pytestmark = pytest.mark.real
CASES = [case for case in all_cases() if "argocd" in case.expected and (case.folder / "app.yaml").exists()]
# For these the repo-server would ask a server that the test does not have.
CASES = [case for case in CASES if "not_run" not in case.expected]


@pytest.mark.parametrize("release", ["2.12.3", "3.4.3"])
@pytest.mark.parametrize("case", CASES, ids=str)
def test_same_manifests(case, release, tmp_path, repo_server, helm_on_path):
    folder = case.copy_to(tmp_path / "repository")
    helm, options = str(program("helm", HELM_FOR[release])), case.expected.get("kustomize_options", "")
    walker = walk(folder, release, helm_binaries=(helm,), **{"kustomize_options": (options,)} if options else {})
    estate = walker.run([walker.tree.read("app.yaml")])
    assert estate.applications or estate.sets
    urls = {REPO_URL: repo_server(release).commit(folder)}
    for result in estate.applications.values():
        if any(source.generators_not_run for source in result.sources):
            continue  # The real repo-server would need the plugin.
        if result.gap and not result.failure:
            assert result.gap.reason in (GapReason.PARAMETERS, GapReason.OFFLINE), result.gap.message
        elif result.refusal:
            # What the API server or the controller refuses never reaches the repo-server.
            assert case.expected["kind"] == "fails" or result.application.generated_by
        else:
            fields = result.application.node.plain()
            if fields["spec"].get("source", {}).get("kustomize") == {}:
                del fields["spec"]["source"]["kustomize"]  # as the controller does
            real = repo_server(release).render(fields, urls, Cluster(kustomize_options=options))
            assert_same(result, real, varies=case.expected.get("varies"))
