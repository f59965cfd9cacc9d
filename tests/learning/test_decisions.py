"""`export --decisions`."""

import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

import simulator
from simulator.learning import exporting
from simulator.studies.tables import setup_of

from ..product.commands import REPOSITORY
from .tables import PIG, SHORT_SKIPBO, TIDY_SKIPBO, every_table, run

GAME = ["table", "deal", "seating"]


def exported(**options):
    count = simulator.export("played", "rows.parquet", decisions=True, **options)
    rows = pd.read_parquet("rows.parquet")
    assert len(rows) == count
    return rows


@every_table
def test_each_game_has_all_its_moves_with_their_makers_and_results(table, opponent):
    run(table, [f"{opponent}:slip=0.2", "random"], games=12)
    rows, games = exported(), simulator.load("played").set_index(GAME)
    assert rows["moves_made"].tolist() == rows.groupby(GAME).cumcount().tolist()
    assert rows.filter(like="legal.").to_numpy()[rows.index, rows["action"]].all()
    assert ("legal." + rows["move"]).tolist() == rows.filter(like="legal.").columns[rows["action"]].tolist()
    assert rows.groupby(GAME).ngroups == len(games)
    for row in rows.drop_duplicates([*GAME, "seat"]).itertuples():
        game = games.loc[row.table, row.deal, row.seating]
        assert row.strategy == game[f"seat_{row.seat}"]
        assert row.result == (0 if not game["winners"] else 1 if game["winners"] >> row.seat & 1 else -1)


def test_the_moves_are_those_of_a_replay_even_after_a_slip():
    run({"game": PIG}, ["hold:slip=0.3", "random"], games=10)
    told = [
        event for event in simulator.replay("played", deal=4, seating=1).events if event["event"] == "move"
    ]
    rows = exported().query("deal == 4 and seating == 1")
    assert rows[["seat", "move"]].to_numpy().tolist() == [[event["seat"], event["move"]] for event in told]


@pytest.mark.slow
def test_an_overruled_move_is_given_as_it_was_made():
    played = run(TIDY_SKIPBO, "greedy", games=20)
    assert played.summary["tables"][0]["strategies"][0]["overruled"] > 0
    rows = exported()
    assert rows.filter(like="legal.").to_numpy()[rows.index, rows["action"]].all()


def test_a_slice_may_end_in_the_middle_of_a_game(monkeypatch):
    run({"game": PIG}, ["hold", "random"], games=10)
    whole = exported()
    monkeypatch.setattr(exporting, "_CELLS_AT_ONCE", 500)
    assert exported().equals(whole)


def test_tables_share_a_file_only_if_they_share_a_layout(cardsim):
    run(SHORT_SKIPBO, "greedy", games=2, vary={"build_piles": [2, 3]})
    refused = cardsim("export played rows.csv --decisions")
    assert (refused.status, "Choose one with --table" in refused.err) == (2, True)
    rows = exported(table=1)
    assert ({*rows["table"]}, len(rows.filter(like="obs.needs").columns)) == ({1}, 3)
    simulator.run("skipbo", "greedy", games=2, vary={"stock": [2, 3]}, out="alike")
    told = cardsim("export alike rows.csv --decisions").err
    rows = pd.read_csv("rows.csv")
    assert f"Wrote {len(rows):,} decisions" in told
    assert {*rows["table"]} == {0, 1}
    assert cardsim("export alike rows.csv --table 0").status == 2


def test_games_that_go_otherwise_are_refused_and_leave_no_file(cardsim, monkeypatch):
    run({"game": PIG}, "hold", games=10)
    monkeypatch.setattr(exporting, "setup_of", lambda *given: replace(setup_of(*given), seed=1))
    refused = cardsim("export played rows.csv --decisions")
    assert (refused.status, "differs from the log" in refused.err) == (1, True)
    assert not Path("rows.csv").exists()


@pytest.mark.slow
def test_a_changed_game_is_named_and_refused(cardsim):
    run({"game": PIG}, "hold", games=10)
    [saved] = Path("played").rglob("pig.py")
    saved.write_text(saved.read_text(encoding="utf-8").replace("below(6)", "below(5)"), encoding="utf-8")
    refused = cardsim("export played rows.csv --decisions")
    assert refused.status == 1
    assert "pig.py has changed since this run" in refused.err
    assert "deal 0, seating 0 differs from the log" in refused.err
    assert not Path("rows.csv").exists()


@pytest.mark.slow
def test_the_example_learns_to_play():
    script = REPOSITORY / "examples/learning/imitate.py"
    told = subprocess.run([sys.executable, script], check=True, capture_output=True, text=True).stdout
    [lowest] = re.findall(r"Against greedy it wins \d+% \((\d+)% to", told)
    assert int(lowest) > 50
