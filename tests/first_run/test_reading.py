"""A first report stays readable, and its hints are right."""

import json

import pytest

from preflight.model.errors import GapReason
from preflight.model.lookalikes import Lookalikes
from preflight.model.results import ApplicationResult, CheckResult, Status
from preflight.model.words import closest
from preflight.report.formats import render
from tests.builders import REPO_URL, application, application_set, config_map, write
from tests.command import preflight, report


def flags(folder, files):
    return "--offline", "--repo-url", REPO_URL, write(folder, files)


def test_what_is_unchecked_is_summed_up_by_reason(tmp_path):
    files = {
        f"{n}.yaml": application(name=f"a{n}", repoURL=f"https://example.com/{n}.git", path="a") for n in range(40)
    }
    files["set.yaml"] = application_set(
        "s", {"clusters": {"selector": {"matchLabels": {"a": "b"}}}}, "{{name}}", path="."
    )
    words = flags(tmp_path, files)
    assert [(one["gap"], one["count"], one["supply"]) for one in report(*words)["unchecked"]] == [
        ("offline", 40, "run without --offline"),
        ("parameters", 1, "set cluster-secrets in the config"),
    ]
    text, full, markdown = (preflight("check", *words, *more).out for more in ([], ["--full"], ["--format=markdown"]))
    assert "unchecked: not in the cache (40)\n" in text
    assert "  and 37 more, which --full shows\n  to check them: run without  --offline\n" in text
    assert [one.count("https://example.com/") for one in (text, full, markdown)] == [3, 40, 5]
    assert "- **Not in the cache** (40). To check them, run without `--offline`.\n  - " in markdown


@pytest.mark.parametrize("gap", GapReason)
def test_every_reason_has_its_words(gap):
    result = CheckResult("3.4.3", applications=(ApplicationResult("a", None, "a", Status.UNCHECKED, gap=gap),) * 2)
    (group,) = json.loads(render(result, "json"))["unchecked"]
    assert f"unchecked: {group['cause']} (2)" in render(result, "text")


def test_hundreds_of_findings_hide_no_rule(tmp_path):
    files = {f"{n}/values.yaml": "a: 1\na: 2\n" for n in range(200)} | {"z.yaml": application(path="none")}
    words = flags(tmp_path, files | {f"{n}/Chart.yaml": "" for n in range(200)})
    text, full, markdown = (preflight("check", *words, *more).out for more in ([], ["--full"], ["--format=markdown"]))
    assert "    1 error[source-invalid]\n  200 warning[duplicate-key]\n" in text
    assert "warning[duplicate-key]: 197 more\n" in text
    assert "  and 185 more\n" in text
    assert "| 200 | warning | `duplicate-key` |" in markdown
    assert max(text.count("\n"), markdown.count("\n")) < 100
    assert (full.count("warning[duplicate-key]"), len(report(*words)["findings"])) == (200, 201)


@pytest.mark.parametrize(
    ("written", "there", "is_named"),
    [
        ("cert-manager/production/stone-prod-p01", ["components/kyverno/production/stone-prod-p01"], False),
        ("components/cert-manager/production/base", ["components/kyverno/rings/production/base"], False),
        ("components/web/production", ["components/production", "other/production"], False),
        ("clusters/stone-prod-p01", ["clusters/stone-prod-p02"], False),
        ("clusters/production-us-east", ["clusters/production-us-west"], False),
        ("overlays/staging", ["overlays/rd-staging"], False),
        ("overlays/stagnig", ["overlays/staging"], True),
        ("components/cert_manager/base", ["components/cert-manager/base"], True),
        ("components/web/production", ["components/team/web/production", "components/db/production"], True),
    ],
)
def test_a_missing_folder_gets_a_hint_only_for_a_near_match(tmp_path, written, there, is_named):
    files = {f"{folder}/a.yaml": config_map() for folder in there} | {"app.yaml": application(path=written)}
    (finding,) = report(*flags(tmp_path, files))["findings"]
    assert finding["fix"] == (
        f"write {there[0]}, if that is meant" if is_named else "correct the path, or add the folder"
    )


@pytest.mark.parametrize(
    ("written", "known", "is_near"),
    [
        ("team-a-production", "team-b-production", False),
        ("readinessprobe", "livenessprobe", False),
        ("example.com/platform/api", "example.com/platform/web", False),
        ("presync", "postsync", False),
        ("postsynk", "postsync", True),
        ("kubernetes-version", "kube-version", True),
        ("value-file", "valuefiles", True),
    ],
)
def test_what_two_names_share_does_not_make_them_near(written, known, is_near):
    assert closest(written, [known]) == (known if is_near else None)


def test_names_that_are_two_letters_apart_are_no_lookalikes():
    assert [Lookalikes(["us-west"]).of(name) for name in ("us-east", "us-wets", "US_West")] == [None, *["us-west"] * 2]
