"""Every built-in plays, on any system, the games that it played on x86-64 Linux."""

import json

import pytest

from simulator.games import find_game
from simulator.loading.strategies import installed_strategy
from simulator.studies.specs import Source

from . import golden

CHANGED = "If that is meant, raise VERSION in its module and run `python -m tests.games.golden`."


@pytest.mark.parametrize(("game", "name"), golden.BUILT_INS)
def test_the_same_seed_gives_the_same_log(game, name):
    pinned = json.loads(golden.BUILT_INS_FILE.read_text(encoding="utf-8"))
    assert golden.built_in_digests(game, name) == pinned[golden.built_in_key(game, name)], CHANGED


def test_a_run_knows_a_built_in_by_its_version_and_not_by_its_code(monkeypatch):
    planner = installed_strategy(find_game("skipbo"), "planner")
    before = Source("planner", planner).fingerprint
    monkeypatch.setitem(planner.function.__globals__, "SAFE_GAPS", 2)
    assert Source("planner", planner).fingerprint == before
    monkeypatch.setitem(planner.function.__globals__, "VERSION", 2)
    assert Source("planner", planner).fingerprint != before
