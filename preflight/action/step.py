"""One run of the Action, from its inputs to its exit code."""

from __future__ import annotations

import argparse
import contextlib
import os
from importlib.util import find_spec
from pathlib import Path

from preflight.action import git_settings, outputs, program_cache
from preflight.action.base import History
from preflight.action.comment import Comments
from preflight.action.context import Event, Inputs
from preflight.action.review import Review
from preflight.argocd.releases import DEFAULT, find_release
from preflight.cli.console import TerminalProgress, verbose, write
from preflight.cli.flags import options_from
from preflight.cli.main import CANNOT_RUN, build_parser
from preflight.fetch.git.working_copy import WorkingCopy
from preflight.fetch.network import Network
from preflight.jobs.check.run import check, exit_code
from preflight.jobs.diff import check_and_diff
from preflight.model.errors import GapReason, PreflightError
from preflight.model.keys import CHART
from preflight.model.results import CheckResult, Status
from preflight.programs.choice import Programs
from preflight.programs.needs import Given, helm_of
from preflight.report import github
from preflight.report.masking import masked
from preflight.settings.options import Options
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
    words += [f"--plugin={plugin}" for plugin in inputs.plugins]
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
    errors = (*result.errors, *_no_helm(result, options))
    return Review(masked(result._replace(notices=(*notices, *result.notices), errors=errors)), difference, link)


def _no_helm(result: CheckResult, options: Options) -> list[str]:
    """With no Helm at all, every Application with a chart would be unchecked and the step would pass."""
    stopped = [it for it in result.applications if it.status is Status.UNCHECKED and it.kind != CHART]
    reasons = [it.reason for it in stopped if it.gap is GapReason.PROGRAM_MISSING]
    # Where Jsonnet is not installed, it may be all that was missing.
    if not reasons or not find_spec("_jsonnet"):
        return []
    at_hand = Programs(Given(options.helm_binaries), Network(offline=True)).plan(helm_of(find_release())).at_hand
    return [] if at_hand else [f"Applications cannot be rendered on this runner: {reasons[0]}"]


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
