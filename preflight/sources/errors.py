"""A source's answer, as opposed to its silence, which is `Unchecked`."""

from preflight.model.errors import PreflightError, Unchecked


class Refused(PreflightError):
    """The source answered, and Argo CD would fail on the answer: no such revision, chart or version, a bad archive."""


class Stalled(Unchecked):
    """The server took the request and did not answer in time, so asking it more costs as long again."""
