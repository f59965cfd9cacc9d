"""Every built-in plays, on any system, the games that it played on x86-64 Linux."""

import json
from dataclasses import replace

import pytest

from simulator.engine.loading.catalogue import installed_strategy
from simulator.engine.players.fingerprint import run_fingerprint
from simulator.games import find_game

from . import golden

RELEASED = {
    ("skipbo", "greedy"): "56b00ca0d1b1",
    ("skipbo", "planner"): "95a0276e083c",
    ("skipbo", "random"): "b6577a404fad",
    ("skipbo", "sprinter"): "1e74d39e302d",
    ("santoska", "champion"): "385f99a4f5d1",
    ("santoska", "counter"): "176df7be5cc3",
    ("santoska", "greedy"): "3414ed0f606e",
    ("santoska", "patient"): "4f5536e23ba3",
    ("santoska", "random"): "4121d30a65d5",
    ("santoska", "rusher"): "39c9451d84a6",
    ("santoska", "sniper"): "4d9bda3d5132",
}
CHANGED = "If that is meant, delete its line of built-ins.json and run `python -m tests.games.golden`."


@pytest.mark.parametrize(("game", "name"), golden.BUILT_INS)
def test_the_same_seed_gives_the_same_log(game, name):
    pinned = json.loads(golden.BUILT_INS_FILE.read_text(encoding="utf-8"))
    assert golden.built_in_digests(game, name) == pinned[f"{game} {name}"], CHANGED


@pytest.mark.parametrize(("game", "name"), RELEASED)
def test_a_built_in_that_plays_as_released_keeps_the_fingerprint_of_its_runs(game, name):
    strategy = installed_strategy(find_game(game), name)
    assert run_fingerprint(strategy).startswith(RELEASED[game, name]), "Run `python -m tests.games.golden`."


def test_an_edited_built_in_does_not(monkeypatch):
    planner = installed_strategy(find_game("skipbo"), "planner")
    monkeypatch.setitem(planner.function.__globals__, "SAFE_GAPS", 2)
    edited = replace(planner)
    assert not run_fingerprint(edited).startswith(RELEASED["skipbo", "planner"])
