"""A source's answer, as opposed to its silence, which is `Unchecked`."""

from preflight.model.errors import PreflightError


class Refused(PreflightError):
    """The source answered, and Argo CD would fail on the answer: no such revision, chart or version, a bad archive."""
