"""The text of the job summary and of the comment: the findings, and under them the diff."""

from __future__ import annotations

from typing import NamedTuple

from preflight.diff.results import DiffResult
from preflight.model.findings import Severity
from preflight.model.results import CheckResult
from preflight.report import markdown

# The diff keeps room for saying what it left out.
_SLACK_BYTES = 1000


class Review(NamedTuple):
    result: CheckResult
    """With Secrets masked."""
    difference: DiffResult | None = None
    link: str = ""
    """The address of the checkout's files."""

    @property
    def has_news(self) -> bool:
        result = self.result
        found = result.total(Severity.ERROR) or result.total(Severity.WARNING) or result.fixed or result.errors
        return bool(found or (self.difference and self.difference.applications))

    def markdown(self, limit: int = markdown.SUMMARY_BYTES) -> str:
        """Where both are too long, the findings get two thirds of the bytes. Either takes what the other leaves."""
        # A repository with no Application, such as one of charts, need not be told that none changes.
        if not self.difference or not (self.difference.applications or self.result.applications):
            return markdown.render(self.result, limit)
        from preflight.report.diff import markdown as diff_markdown

        wanted = len(diff_markdown.render(self.difference, limit, link=self.link).encode())
        findings = markdown.render(self.result, limit - min(wanted + _SLACK_BYTES, limit // 3)) + "\n"
        return findings + diff_markdown.render(self.difference, limit - len(findings.encode()), link=self.link)
