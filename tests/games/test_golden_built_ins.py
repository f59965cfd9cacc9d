"""Every built-in plays, on any system, the games that it played on x86-64 Linux."""

import json

import pytest

from . import golden

CHANGED = "If that is meant, delete its line of built-ins.json and run `python -m tests.games.golden`."


@pytest.mark.parametrize(("game", "name"), golden.BUILT_INS)
def test_the_same_seed_gives_the_same_log(game, name):
    pinned = json.loads(golden.BUILT_INS_FILE.read_text(encoding="utf-8"))
    assert golden.built_in_digests(game, name) == pinned[f"{game} {name}"], CHANGED
