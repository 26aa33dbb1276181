"""A quick slice of what `python -m tests.differential syncs` does at length, all on one cluster."""

import pytest

from preflight.argocd.releases import DEFAULT, find_release
from tests.differential.syncs.charts import charts_at_hand
from tests.differential.syncs.commits import Pairs
from tests.differential.syncs.controller import OUT_OF_SYNC, Controller, real_verdict
from tests.differential.syncs.judge import Preflight, compare_syncs
from tests.differential.syncs.known import KNOWN
from tests.harness.helm import Helm

pytestmark = pytest.mark.real
PREFLIGHT = Preflight(find_release(DEFAULT))


@pytest.fixture(scope="module")
def pairs(tmp_path_factory):
    maker = Pairs(charts_at_hand(Helm(), tmp_path_factory.mktemp("charts")))
    return [pair for pair, _ in KNOWN] + [maker.generate("slice", number) for number in range(15)]


@pytest.fixture(scope="module")
def controller(tmp_path_factory, pairs):
    controller = Controller(DEFAULT, None, tmp_path_factory.mktemp("store"))
    controller.answers(pairs)
    return controller


def test_preflight_agrees_with_the_real_controller(pairs, controller):
    tally = compare_syncs(pairs, controller, PREFLIGHT)
    assert not tally.wrong, "\n".join(map(str, tally.wrong))
    assert tally.is_balanced, tally
    for pair, result in KNOWN:
        (tries,) = controller.answers([pair])
        assert result in {real_verdict(answer["after"]).result for answer in tries}, pair.story


def test_a_wrong_model_is_caught(controller, one_api_server, monkeypatch):
    monkeypatch.setattr("preflight.kubernetes.trial.drift", lambda *_: ())
    pair = next(pair for pair, result in KNOWN if result == OUT_OF_SYNC)
    assert [found.pair for found in compare_syncs([pair], controller, PREFLIGHT, tries=1).wrong] == [pair]
