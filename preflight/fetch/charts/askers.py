"""Who names a chart's version. It stands alone so that a check which fetches nothing does not load the client."""

from __future__ import annotations

from enum import Enum, auto


class Asker(Enum):
    """For a registry, each of them has rules of its own."""

    USER = auto()
    """The command line, which takes whatever any of the others would."""
    SOURCE = auto()
    """An Application's `chart`: Argo CD resolves a range, and `helm pull` does the rest."""
    ARTIFACT = auto()
    """An Application's oci:// URL, which Argo CD fetches without Helm."""
    DEPENDENCY = auto()
    KUSTOMIZE = auto()
    """An entry of `helmCharts`, which goes to `helm pull` as it is."""
