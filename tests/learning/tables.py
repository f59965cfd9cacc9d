"""The tables that learners are tested at. Each game, with each set of files, is compiled for learning."""

from pathlib import Path

import pytest

import simulator

from ..product.commands import REPOSITORY

PIG, GOLF = (REPOSITORY / f"examples/games/{name}.py" for name in ("pig", "golf"))
THIEVES = Path(__file__).with_name("thieves.py")
PEEK, ANY_LEVEL, TIDY = (
    REPOSITORY / f"examples/rules/{name}.py" for name in ("peek", "any_level", "tidy_discards")
)
SHORT_SKIPBO = {"game": "skipbo", "rules": {"stock": 5}}
PEEKING = {"game": "santoska", "with_": [PEEK, ANY_LEVEL], "rules": {"peek": True, "any_level": True}}
TIDY_SKIPBO = {"game": "skipbo", "with_": TIDY, "rules": {"stock": 5, "tidy_discards": True}}


def slow(table, opponent, name):
    return pytest.param(table, opponent, id=name, marks=pytest.mark.slow)


every_table = pytest.mark.parametrize(
    ("table", "opponent"),
    [
        pytest.param(SHORT_SKIPBO, "greedy", id="skipbo"),
        pytest.param(
            {"game": "skipbo", "players": 4, "rules": {"stock": 3, "teams": True}}, "greedy", id="teams"
        ),
        pytest.param({"game": PIG, "players": 3, "rules": {"target": 30}}, "hold", id="pig"),
        slow(
            {"game": "santoska", "players": 3, "rules": {"limit": 40, "forget": 0.1}}, "counter", "santoska"
        ),
        slow({"game": GOLF, "rules": {"deals": 2}}, "thrifty", "golf"),
        slow(PEEKING, "greedy", "own-moves"),
        slow(TIDY_SKIPBO, "greedy", "forbidden-moves"),
    ],
)


def pettingzoo(module="pettingzoo"):
    return pytest.importorskip(module, reason="PettingZoo cannot be installed on Python 3.15")


def table_env(*arguments, **options):
    pettingzoo()
    return simulator.env(*arguments, **options)


def run(table, strategies, **options):
    given = {key: value for key, value in table.items() if key != "game"}
    return simulator.run(table["game"], strategies, out="played", progress=False, **given | options)
