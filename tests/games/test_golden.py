"""The same seed gives the same games for as long as a game's version stays the same."""

import json

import pytest

from simulator.games import game_names

from . import golden

CHANGED = (
    "The games have changed. If that is meant, raise Game.version and run `python -m tests.games.golden`."
)

pytestmark = pytest.mark.parametrize("game", game_names())


def test_the_logs(game):
    pinned = json.loads(golden.path(game, ".json").read_text(encoding="utf-8"))
    digests = {name: golden.digest(table, pinned["columns"]) for name, table in golden.LOGS[game].items()}
    assert digests == pinned["digests"], CHANGED


def test_the_events(game):
    assert golden.jsonl(game) == golden.path(game, ".jsonl").read_text(encoding="utf-8"), CHANGED


def test_the_telling(game):
    hint = "If only the wording has changed, run `python -m tests.games.golden`."
    assert golden.text(game) == golden.path(game, ".txt").read_text(encoding="utf-8"), hint
