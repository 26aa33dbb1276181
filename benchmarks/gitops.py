"""Public repositories, at fixed commits. Neither of the two GitOps ones commits a root Application."""

from typing import NamedTuple

from preflight.model.files import SourceFile
from tests.builders import application
from tests.render.walking import walk


class Public(NamedTuple):
    name: str
    commit: str
    source: dict

    @property
    def url(self):
        return f"https://github.com/{self.name}"

    @property
    def root(self):
        return application(name="root", repoURL=self.url, **self.source)

    def walk(self, folder):
        return walk(folder, repo_urls=(self.url,))

    def render(self, folder):
        return self.walk(folder).run([SourceFile("root.yaml", self.root.encode())])


GOVUK = Public(
    "alphagov/govuk-helm-charts",
    "6aa2976855200d4d6339e6f086c3113286d752ef",
    {"path": "charts/app-config", "helm": {"valueFiles": ["values-integration.yaml"]}},
)
EXAMPLES = Public("argoproj/argocd-example-apps", "0d521c6e049889134f3122eb32d7ed342f43ca0d", {"path": "apps"})
BITNAMI = ("bitnami/charts", "5165628ae06697f8f68a670bef7739d93c4b7f44")
PROMETHEUS = ("prometheus-community/helm-charts", "cf408a290aec489277a94450bb3511432477a53a")
