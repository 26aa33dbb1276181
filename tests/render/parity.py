"""Compares a rendered Application with what the real repo-server makes of it."""

from preflight.model.results import Status

_TRACKING = (("labels", "app.kubernetes.io/instance"), ("annotations", "argocd.argoproj.io/tracking-id"))


def assert_same(result, real, *, varies=False):
    """`varies` is for a chart that prints random values."""
    ours = result.failure.error if result.failure else result.gap and result.gap.message
    assert result.status is (Status.OK if real.ok else Status.FAILS), f"ours: {ours}; real: {real.error}"
    if not real.ok:
        return
    assert [source.type for source in result.sources if source.type != "Ref"] == real.types
    view = (lambda manifest: manifest["kind"]) if varies else _untracked
    objects, manifests = [view(item.plain()) for item in result.objects], [*map(view, real.manifests)]
    assert objects == manifests, f"ours: {objects}\nreal: {manifests}"


def _untracked(manifest):
    metadata = dict(manifest.get("metadata") or {})
    for field, key in _TRACKING:
        metadata[field] = {name: value for name, value in (metadata.get(field) or {}).items() if name != key}
    return manifest | {"metadata": metadata}
