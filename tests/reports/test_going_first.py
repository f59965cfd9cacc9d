"""Going first is whoever makes the first move, in any seat."""

from dataclasses import replace

import numpy as np
import pytest

import simulator
from reports.render.summary import summarize
from reports.stats.analysis import Analysis

from . import synthetic as toy


@pytest.mark.parametrize(("table", "worth"), [(toy.table("a", 3), 1 / 6), (toy.partnered("aaaa"), 0.05)])
def test_the_advantage_follows_the_starter_and_the_seats_stay_seats(table, worth):
    table, count = replace(table, logs_starter=True), table.players
    log = toy.play(table, 12_000, first_seat=2)
    shift = log["deal"] % count
    log["winners"] = (log["winners"] << shift | log["winners"] >> count - shift) & 2**count - 1
    summary = summarize(Analysis(toy.run([table]), [toy.tally_of(table, log | {"first_to_move": shift})]))
    (found,) = summary["tables"]
    assert found["measures"]["first_seat"]["value"] == pytest.approx(worth, abs=0.01)
    assert [seat["win_rate"] for seat in found["seats"]] == pytest.approx([1 / count] * count, abs=0.01)
    assert summary["verdict"][-1].startswith("Going first is an advantage")


@pytest.mark.parametrize("is_by_player", [True, False])
def test_a_start_that_goes_to_the_better_player_is_not_taken_for_an_advantage(is_by_player):
    table = toy.table(logs_starter=True)
    log = toy.play(table, 1000, strengths=[3, 1])
    log["first_to_move"] = log["seating"] if is_by_player else np.random.default_rng(0).integers(0, 2, 2000)
    summary = summarize(Analysis(toy.run([table]), [toy.tally_of(table, log)]))
    value = summary["tables"][0]["measures"]["first_seat"]["value"]
    assert value == (None if is_by_player else pytest.approx(0, abs=0.03))
    assert ("going first" in " ".join(summary["verdict"]).lower()) != is_by_player


RACE = """
from simulator.kit import Game, State

game = Game("Race", State, players=(3, 3))

@game.after_deal
def choose_first(table, rng):
    table.set_next(rng.below(3))

@game.move
def go(table):
    table.win(table.me)

@game.offer
def moves(table):
    table.offer(go())
"""


def test_a_game_that_draws_for_the_start_is_read_from_its_log(tmp_path):
    (tmp_path / "race.py").write_text(RACE, encoding="utf-8")
    run = simulator.run(tmp_path / "race.py", games=60, out=tmp_path / "run", jit=False)
    for found in (run, simulator.resume(run.folder, jit=False)):
        assert found.summary["tables"][0]["measures"]["first_seat"]["value"] == pytest.approx(2 / 3)


def test_a_table_that_goes_against_the_average_is_named():
    tables = toy.crossed([["good"]], {"stock": [10, 20, 30]})
    tallies = [
        toy.played(one, 4000, first_seat=odds) for one, odds in zip(tables, (1.3, 0.4, 0.4), strict=True)
    ]
    said = summarize(Analysis(toy.run(tables), tallies))["verdict"][-1]
    assert said.startswith("Going first is a handicap") and "but is worth +" in said and "10-card" in said
