"""Agreement with the real Argo CD on public repositories. It is here, and not in tests/, because it fetches them."""

import json
from pathlib import Path

import pytest

from benchmarks.gitops import EXAMPLES, GOVUK
from tests.builders import Link, write
from tests.render.parity import assert_same

pytestmark = [pytest.mark.real, pytest.mark.usefixtures("helm_on_path")]
VERDICTS = Path(__file__).parents[1] / "corpus/gitops.jsonl"
APP = "charts/generic-govuk-app"
MARKED = "# apiVersion: v1\n# kind: Secret\n# metadata:\nreplicas: 1\n"
NUMBER = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: planted\n  annotations:\n    port: 9090\n"

# The repository, the Application, what is appended to which file (None deletes it), and words of the real error.
FAULTS = [
    (EXAMPLES, "example.guestbook", "guestbook/values.yaml", MARKED, 'Failed to unmarshal "values.yaml"'),
    (EXAMPLES, "example.guestbook", "guestbook/guestbook-ui-svc.yaml", "\n---\na: b: c\n", "mapping values are not"),
    (EXAMPLES, "example.guestbook", "guestbook/settings.json", "[1]", 'Failed to unmarshal "settings.json"'),
    (EXAMPLES, "example.sync-waves", "sync-waves/port.yaml", NUMBER, "contains non-string value"),
    (EXAMPLES, "example.helm-guestbook", "helm-guestbook/values.yaml", "\nservice: 1\n", "can't evaluate field"),
    (EXAMPLES, "example.helm-guestbook", "helm-guestbook/templates/_helpers.tpl", None, "not defined"),
    (EXAMPLES, "example.blue-green", "blue-green/Chart.yaml", "\nkubeVersion: '<1.20'\n", "requires kubeVersion"),
    (EXAMPLES, "example.jsonnet-guestbook", "jsonnet-guestbook/params.libsonnet", None, "couldn't open import"),
    (EXAMPLES, "example.sock-shop", "sock-shop/base/carts-svc.yaml", None, "carts-svc.yaml: no such file"),
    (
        EXAMPLES,
        "example.kustomize-guestbook",
        "kustomize-guestbook/kustomization.yaml",
        "\nx: 1\n",
        'unknown field "x"',
    ),
    (EXAMPLES, "root", "docs/link", Link("../../x"), "out-of-bounds symlinks"),
    (GOVUK, "root", "charts/app-config/values-integration.yaml", None, "no such file or directory"),
    (GOVUK, "root", "charts/app-config/values-integration.yaml", "\n\tx: 1\n", "error converting YAML to JSON"),
    (GOVUK, "bouncer", f"{APP}/templates/planted.yaml", NUMBER, "contains non-string value"),
    (GOVUK, "bouncer", f"{APP}/templates/planted.yaml", '{{ required "needs x" .Values.x }}', "needs x"),
    (GOVUK, "bouncer", f"{APP}/templates/planted.yaml", "apiVersion: v1\nKind: Secret\n", "Object 'Kind' is missing"),
    (
        GOVUK,
        "bouncer",
        f"{APP}/Chart.yaml",
        "\ndependencies: [{name: x, version: 1.0.0, repository: 'file://../x'}]",
        "x not found",
    ),
]


@pytest.mark.parametrize("repository", [EXAMPLES, GOVUK], ids=lambda repository: repository.name)
def test_status_and_object_count(repository, public_repo):
    rows = map(json.loads, VERDICTS.read_text().splitlines())
    recorded = [row for row in rows if (row["repo"], row["commit"]) == repository[:2]]
    estate = repository.render(public_repo(*repository[:2]))

    def verdict(result):
        if result.status == "ok":
            return {"status": "ok", "objects": len(result.resources)}
        return {"status": "needs-outside" if result.status == "unchecked" else "fails"}

    assert len(estate.applications) == len(recorded)
    ours = {result.application.name: verdict(result) for result in estate.applications.values()}
    assert ours == {row["application"]: row["argocd"]["3.4.3"] for row in recorded}


@pytest.fixture(scope="module")
def applications():
    """Those of each repository as it is published, by name."""
    return {}


@pytest.mark.parametrize(("repository", "name", "path", "text", "error"), FAULTS, ids=[row[4] for row in FAULTS])
def test_planted_fault(repository, name, path, text, error, public_repo, repo_server, applications):
    folder = public_repo(*repository[:2])
    if repository.name not in applications:
        applications[repository.name] = {
            r.application.name: r.application for r in repository.render(folder).applications.values()
        }
    application, file = applications[repository.name][name], folder / path
    if text is None:
        file.unlink()
    else:
        write(folder, {path: file.read_text() + text if file.exists() else text})
    result = repository.walk(folder).render(application)
    real = repo_server().render(application.node.plain(), repo_server().commit(folder))
    assert_same(result, real)
    assert error in real.error
    assert error in result.failure.error
