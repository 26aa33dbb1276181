"""Finds the commit that an event is compared with, and fetches as much history as that takes."""

from __future__ import annotations

import os
from collections.abc import Mapping

from preflight.action.context import Event
from preflight.fetch.git.process import complaint, git_output, run_git
from preflight.fetch.git.working_copy import WorkingCopy
from preflight.model.errors import PreflightError

_DEEPER_BY = (1, 50, 1000, 1_000_000_000)
_FETCH_SECONDS = 600


class History:
    """The checkout's commits, which the default checkout cuts down to one."""

    def __init__(self, copy: WorkingCopy, login: Mapping[str, str]) -> None:
        self.copy = copy
        self.login = login
        self.notices: list[str] = []

    def base_of(self, event: Event) -> str | None:
        """None for the first push of a repository."""
        if event.name.startswith("pull_request"):
            return self.merge_base(self._target_of_pull_request(event))
        if event.name == "merge_group":
            return self.merge_base(event.text("merge_group", "base_sha"))
        return self._base_of_push(event)

    def merge_base(self, revision: str) -> str:
        if base := self.copy.merge_base(revision):
            return base
        shallow = git_output(self.copy.root, "rev-parse", "--is-shallow-repository") == "true"
        depth = int(git_output(self.copy.root, "rev-list", "--count", "HEAD") or 1)
        # `HEAD~3` is no name that a server knows: it appears once HEAD is deep enough.
        wanted = [] if revision.startswith("HEAD") else [revision.removeprefix("origin/")]
        for options in [[f"--depth={depth + more}"] for more in _DEEPER_BY] if shallow else [[]]:
            self._fetch(options, [*wanted, str(self.copy.head)])
            if base := self.copy.merge_base("FETCH_HEAD" if wanted else revision):
                return base
        raise PreflightError(f"{revision} and the checkout have no commit in common")

    def fetch_files(self, base: str) -> None:
        """A partial clone has commits without their files, and gets those that a diff needs."""
        if git_output(self.copy.root, "config", "remote.origin.promisor") == "true":
            self._online(["diff", "--shortstat", "--no-ext-diff", "--no-textconv", base, "HEAD", "--"], base)

    def _target_of_pull_request(self, event: Event) -> str:
        # The raw commit names its parents even where a shallow clone hides them.
        header = (git_output(self.copy.root, "cat-file", "commit", "HEAD") or "").partition("\n\n")[0]
        parents = [line.removeprefix("parent ") for line in header.split("\n") if line.startswith("parent ")]
        head = event.text("pull_request", "head", "sha")
        if parents[1:] == [head] or (not head and len(parents) == 2):
            # GitHub's merge commit. The event's own `base.sha` can be older than the commit that was merged into.
            return parents[0]
        if event.name == "pull_request_target" and self.copy.head == os.environ.get("GITHUB_SHA"):
            raise PreflightError("the checkout is the base, not the pull request: run on `pull_request`")
        return event.text("pull_request", "base", "sha")

    def _base_of_push(self, event: Event) -> str | None:
        before = event.text("before")
        if before.strip("0"):
            try:
                return self.merge_base(before)
            except PreflightError as error:
                self.notices.append(f"The commit before this push could not be compared with: {error}")
        default_branch = f"refs/heads/{event.text('repository', 'default_branch')}"
        if default_branch in ("refs/heads/", event.text("ref")):
            return None
        return self.merge_base(default_branch)

    def _fetch(self, options: list[str], revisions: list[str]) -> None:
        if not revisions[0] or revisions[0].startswith("+") or ":" in revisions[0]:
            raise PreflightError(f"cannot fetch the base: {revisions[0]!r} is no commit, branch or tag")
        fetch = ["fetch", "--quiet", "--no-tags", "--no-filter", *options, "--end-of-options", "origin"]
        self._online([*fetch, *revisions], revisions[0])

    def _online(self, arguments: list[str], base: str) -> None:
        env = {**self.login, "GIT_ALLOW_PROTOCOL": "https:http:ssh:file"}
        finished = run_git(arguments, self.copy.root, env=env, seconds=_FETCH_SECONDS)
        if finished.code:
            raise PreflightError(f"cannot fetch the base {base}: {complaint(finished.stderr)}")
