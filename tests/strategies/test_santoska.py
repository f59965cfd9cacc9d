"""How strong each built-in Santoska strategy is, and the behaviour that defines it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pytest
from numpy.typing import NDArray

from simulator.games import find_game
from simulator.loading.strategies import built_in_names, installed_strategy
from simulator.play.batch import Batch, Player, Setup

GAME = find_game("santoska")
SMALL, MEDIUM, LARGE = ({"levels": levels, "columns": levels + 1} for levels in (2, 3, 4))
each_grid = pytest.mark.parametrize("grid", [SMALL, MEDIUM, LARGE], ids=["2x3", "3x4", "4x5"])

Rules = Mapping[str, Any]
Log = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class Seat:
    name: str
    params: Mapping[str, Any] = field(default_factory=dict)
    traits: Mapping[str, Any] = field(default_factory=dict)


def play(
    first: Seat | str, others: Seat | str, rules: Rules, games: int, players: int = 2, jit: bool = True
) -> Log:
    """The first strategy takes each seat in turn: in a row of the log, it sits in seat `seating`."""
    seats = [Seat(seat) if isinstance(seat, str) else seat for seat in (first, others)]
    lineup = tuple(Player(s.name, installed_strategy(GAME, s.name).using(s.params), s.traits) for s in seats)
    seatings = tuple(tuple(int(seat != mine) for seat in range(players)) for mine in range(players))
    all_rules = {option.name: option.default_for(players) for option in GAME.options} | dict(rules)
    batch = Batch(Setup(GAME, all_rules, lineup, seatings, seed=11), range(games // players), jit=jit)
    assert batch.play(), (batch.error, GAME.broken_rules.get(batch.harness.fault))
    return batch.columns()


def wins(log: Log) -> NDArray[np.float64]:
    winners = log["winners"].astype(np.int64)
    shares: NDArray[np.float64] = (winners >> log["seating"] & 1) / np.maximum(np.bitwise_count(winners), 1)
    return shares


def win_rate(
    first: Seat | str, others: Seat | str, rules: Rules, games: int = 2000, players: int = 2
) -> float:
    return float(wins(play(first, others, rules, games, players)).mean())


def hit_rate(log: Log) -> float:
    """The share of matches that the first strategy won on exactly the limit."""
    return float((wins(log) * log["exact"]).mean())


@each_grid
def test_counter_beats_greedy(grid: Rules) -> None:
    assert win_rate("counter", "greedy", grid) >= 0.65


def test_counter_beats_greedy_with_four_players_and_with_suits() -> None:
    assert win_rate("counter", "greedy", MEDIUM, players=4) >= 0.45
    assert win_rate("counter", "greedy", MEDIUM | {"same_suit": True}) >= 0.65


def test_counter_hits_the_limit_only_by_chance() -> None:
    assert hit_rate(play("counter", "greedy", MEDIUM, 1000)) < 0.08


@pytest.mark.parametrize("name", ["counter", "sniper", "champion"])
@pytest.mark.parametrize("traits", [{"forget": 1.0}, {"forget": 0.1}, {"span": 0}, {"span": 3}], ids=str)
def test_a_forgetful_player_still_moves_up_and_stops(name: str, traits: Mapping[str, Any]) -> None:
    forgetful = Seat(name, traits=traits)
    assert not play(forgetful, forgetful, MEDIUM, 40)["unstopped_rounds"].any()


@pytest.mark.parametrize(
    ("rules", "turns"),
    [
        ({}, 3),
        ({"arriba_costs_turn": True}, 5),
        ({"stop_costs_turn": True}, 4),
        ({"stop_anywhere": True}, 1),
    ],
    ids=str,
)
def test_rusher_stops_on_its_first_chance(rules: Rules, turns: int) -> None:
    log = play("rusher", "rusher", MEDIUM | dict(rules), 40)
    assert (log["turns"] == 2 * turns * log["rounds"]).all()


@pytest.mark.parametrize("rules", [{}, {"stop_costs_turn": True}, {"stop_anywhere": True}], ids=str)
def test_patient_never_stops(rules: Rules) -> None:
    log = play("patient", "patient", {"max_turns": 20, "max_rounds": 5, **rules}, 40)
    assert (log["unstopped_rounds"] == log["rounds"]).all()


@each_grid
def test_sniper_wins_by_hitting_the_limit(grid: Rules) -> None:
    assert hit_rate(play("sniper", "counter", grid, 1000)) >= 0.4


def test_sniper_plays_as_counter_when_the_limit_does_not_win() -> None:
    rules = MEDIUM | {"exact_win": False}
    np.testing.assert_equal(play("sniper", "greedy", rules, 100), play("counter", "greedy", rules, 100))


def test_sniper_counter_and_rusher_beat_each_other_in_a_circle_on_the_large_grid() -> None:
    for winner, loser in [("sniper", "counter"), ("counter", "rusher"), ("rusher", "sniper")]:
        assert win_rate(winner, loser, LARGE) > 0.55


@each_grid
@pytest.mark.parametrize("rival", [name for name in built_in_names(GAME) if name != "champion"])
def test_champion_beats_every_other_built_in(rival: str, grid: Rules) -> None:
    floor = {"greedy": 0.85, "counter": 0.7}.get(rival, 0.53)
    assert win_rate("champion", rival, grid, games=4000 if rival == "rusher" else 600) >= floor


def test_champion_beats_three_counters() -> None:
    assert win_rate("champion", "counter", MEDIUM, games=400, players=4) >= 0.55


@pytest.mark.parametrize(
    "rules",
    [
        {"stopper_penalty": 20},
        {"last_turn": False},
        {"arriba_costs_turn": True, "stop_costs_turn": True},
        {"same_suit": True},
        {"limit": 30},
        {"values": (0, 5, 10, 15, 20), "copies": 16},
    ],
    ids=str,
)
def test_champion_hits_the_limit_under_house_rules(rules: Rules) -> None:
    assert hit_rate(play("champion", "counter", MEDIUM | dict(rules), 300)) >= 0.55


@pytest.mark.parametrize(
    "rules",
    [{"exact_win": False}, {"values": (2, 4, 6, 8), "copies": 16, "santos": 0, "limit": 101}],
    ids=str,
)
def test_champion_plays_low_when_there_is_nothing_to_hit(rules: Rules) -> None:
    assert win_rate("champion", "counter", MEDIUM | dict(rules)) > 0.5


@pytest.mark.parametrize(
    ("name", "habit", "rival", "grid"),
    [
        ("counter", "explore", "greedy", MEDIUM),
        ("counter", "vertical_pairs", "greedy", MEDIUM),
        ("champion", "aim", "counter", SMALL),
        ("champion", "look_ahead", "counter", SMALL),
        ("champion", "watch_pace", "rusher", LARGE),
        ("champion", "spoil", "sniper", LARGE),
    ],
)
def test_a_main_habit_is_worth_having(name: str, habit: str, rival: str, grid: Rules) -> None:
    assert win_rate(name, rival, grid) > win_rate(Seat(name, {habit: False}), rival, grid) + 0.03


@pytest.mark.parametrize(
    "habit", [option.name for option in installed_strategy(GAME, "counter").options if option.default is True]
)
def test_each_of_counters_habits_changes_its_games(habit: str) -> None:
    without = play(Seat("counter", {habit: False}), "greedy", SMALL, 200)
    assert (without["turns"] != play("counter", "greedy", SMALL, 200)["turns"]).any()


@pytest.mark.parametrize(
    ("first", "second"), [("champion", "sniper"), ("counter", "rusher"), ("patient", "counter")]
)
def test_plain_python_plays_the_same_games(first: str, second: str) -> None:
    rules = {"levels": 3, "columns": 3, "limit": 50}
    np.testing.assert_equal(play(first, second, rules, 4, jit=False), play(first, second, rules, 4))
