"""One run of the Action, from its inputs to its exit code."""

from __future__ import annotations

import argparse
import contextlib
import os
from pathlib import Path

from preflight.action import git_settings, outputs, program_cache
from preflight.action.base import History
from preflight.action.comment import Comments
from preflight.action.context import Event, Inputs
from preflight.action.review import Review
from preflight.argocd.releases import DEFAULT
from preflight.cli.console import TerminalProgress, verbose, write
from preflight.cli.flags import options_from
from preflight.cli.main import CANNOT_RUN, build_parser
from preflight.fetch.git.working_copy import WorkingCopy
from preflight.jobs.check.run import check, exit_code
from preflight.jobs.diff import check_and_diff
from preflight.model.errors import PreflightError
from preflight.model.results import CheckResult
from preflight.report import github
from preflight.report.masking import masked
from preflight.system import cache


def main() -> int:
    try:
        return _run(Inputs.take(), Event.read())
    except (PreflightError, OSError) as error:
        write(github.command("error", str(error), title="preflight") + "\n")
        return CANNOT_RUN


def _run(inputs: Inputs, event: Event) -> int:
    arguments = _arguments(inputs)
    try:
        with verbose() if arguments.verbose else contextlib.nullcontext():
            review = _review(inputs, event, arguments)
    except PreflightError as error:
        # The summary and the comment must not go on showing an earlier verdict, or none.
        review = Review(CheckResult(arguments.argocd or DEFAULT, errors=(str(error),)))
    if inputs.comment and (refusal := _comment(review, inputs, event)):
        review = review._replace(result=review.result._replace(notices=(*review.result.notices, refusal)))
    write(github.render(review.result))
    outputs.set_output("programs", program_cache.contents())
    outputs.publish(review, inputs.sarif_file)
    return exit_code(review.result, arguments.fail_on, arguments.strict)


def _arguments(inputs: Inputs) -> argparse.Namespace:
    words = ["check", f"--fail-on={inputs.fail_on}", *inputs.scope]
    words += [f"--argocd={inputs.argocd_version}"] if inputs.argocd_version else []
    return build_parser("check").parse_args([*words, *inputs.arguments, "--", *inputs.paths])


def _review(inputs: Inputs, event: Event, arguments: argparse.Namespace) -> Review:
    server, repository = os.environ["GITHUB_SERVER_URL"], os.environ["GITHUB_REPOSITORY"]
    os.environ.update(git_settings.variables(git_settings.trust(arguments.targets)))
    since = "none" if arguments.upgrade_to or arguments.write_baseline else arguments.since or inputs.since
    base, notices, link = None, [], ""
    if since != "none" and (since != "auto" or event.is_change):
        copy = _checkout(arguments.targets)
        login = git_settings.base_login(copy, server, repository, inputs.github_token)
        history = History(copy, git_settings.variables(login))
        base = history.base_of(event) if since == "auto" else history.merge_base(since)
        notices = history.notices
        if base:
            history.fetch_files(base)
        if git_settings.is_checkout_of(copy, server, repository):
            link = f"{server}/{repository}/blob/{copy.head}"
    login = git_settings.sources_login(server, repository, inputs.github_token, inputs.token)
    os.environ.update(git_settings.variables(login))
    with TerminalProgress() as progress:
        options = options_from(arguments, progress)
        branches = (*options.branches, *event.branches)
        options = options._replace(since=base, helm_mirror=inputs.helm_mirror or None, branches=branches)
        if base and inputs.diff:
            result, difference = check_and_diff(arguments.targets, options)
        else:
            result, difference = check(arguments.targets, options), None
    return Review(masked(result._replace(notices=(*notices, *result.notices))), difference, link)


def _checkout(paths: list[str]) -> WorkingCopy:
    if copy := WorkingCopy.find(Path(paths[0])):
        return copy
    raise PreflightError(f"{paths[0]} is in no git repository: run actions/checkout first, or set `since: none`")


def _comment(review: Review, inputs: Inputs, event: Event) -> str | None:
    number = event.text("pull_request", "number")
    if not number:
        return None
    comments = Comments(os.environ["GITHUB_API_URL"], os.environ["GITHUB_REPOSITORY"], number, inputs.github_token)
    # The jobs of a matrix share their name, and differ in their inputs.
    job = (os.environ.get("GITHUB_WORKFLOW", ""), os.environ.get("GITHUB_JOB", ""))
    key = cache.key(*job, inputs.argocd_version, *inputs.paths, *inputs.arguments, *inputs.scope)
    return comments.publish(review, key)
