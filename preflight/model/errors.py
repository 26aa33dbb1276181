"""Failures of preflight itself, as opposed to verdicts of the tools that it models."""


class PreflightError(Exception):
    """The job cannot be done. The message is one line that names the cause."""


class Unchecked(PreflightError):
    """Something needed for a verdict is missing. The message names the flag or setting that supplies it."""
