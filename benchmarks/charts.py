"""The public charts that the benchmarks use. None has a dependency to fetch."""

from typing import NamedTuple

PROMETHEUS = "prometheus-community/helm-charts", "cf408a290aec489277a94450bb3511432477a53a"


class PublicChart(NamedTuple):
    repository: str
    commit: str
    name: str

    def fetch(self, public_repo):
        return public_repo(self.repository, self.commit) / "charts" / self.name


NODE_EXPORTER = PublicChart(*PROMETHEUS, "prometheus-node-exporter")
PUSHGATEWAY = PublicChart(*PROMETHEUS, "prometheus-pushgateway")
FLUENT_BIT = PublicChart("fluent/helm-charts", "5b81bf7a5a5d9f7c3513810efdef47cdb4e28239", "fluent-bit")
