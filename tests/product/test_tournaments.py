"""A tournament survives a faulty entrant, and does not play a pairing twice."""

import json
from pathlib import Path

import pytest

import simulator

from . import commands
from .commands import games, skipbo_file, words_of

FIELD = {"a": "greedy", "b": "greedy:slip=0.2", "c": "random", "d": "greedy:slip=0.5", "e": "greedy:slip=0.6"}


def line(labels, flags="--games 24"):
    entrants = " ".join(f"-s {label}={FIELD.get(label, 'mine.py')}" for label in labels)
    return f"tournament skipbo {entrants} --rule stock=4 --json {flags}"


def figures(summary):
    return [(table["games"], table["strategies"]) for table in summary["tables"]]


FAULTS = {
    "exception": ("x = 1 // (view.turn - 3)", "", "", "ZeroDivisionError"),
    "illegal move": ("return discard(lowest(view.hand), 9)", "", "--no-jit", "illegal move"),
    "does not compile": ("print(1)", "", "", "cannot be compiled"),
    "does not load": ("pass", "1 / 0", "", "mine.py, line 4: ZeroDivisionError"),
    "loads differently": ("x = LUCK", "LUCK = np.random.random()", "", "not be reproducible"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_faulty_entrant_is_withdrawn_and_the_rest_is_rated(cardsim, fault):
    body, top, flag, cause = FAULTS[fault]
    skipbo_file("mine.py", body, top)
    without = cardsim(line("abc", "--games 8")).json
    told = "x=mine.py was withdrawn" if fault == "does not load" else "x was withdrawn"
    for command in (line("axbc", f"--games 8 --out r {flag}"), f"resume r --json {flag}"):
        outcome = cardsim(command)
        summary = json.loads(outcome.out)
        assert outcome.status == 2 and told in outcome.err and cause in outcome.err
        assert summary["complete"] and figures(summary) == figures(without)
    later = simulator.open_run("r").summary
    assert figures(later) == figures(without) and later["verdict"] == without["verdict"]
    assert told in later["warnings"][0] and cause in later["warnings"][0]
    if fault in ("exception", "illegal move"):
        assert cause in cardsim("", *words_of(later["warnings"][0].split("with: cardsim ")[1])).err


@pytest.mark.usefixtures("bare_reports")
def test_a_fault_late_in_play_drops_the_games_that_were_already_counted(cardsim):
    skipbo_file("mine.py", "x = 1 // (view.turn - 3)")
    assert cardsim(line("xab", "--rule max_turns=1 --games 4 --out never")).status == 0
    with pytest.raises(simulator.StrategyError, match="mine was withdrawn") as raised:
        simulator.tournament(
            "skipbo", ["greedy", "mine.py", "random"], vary={"max_turns": [1, 50]}, games=4, jit=False
        )
    run = raised.value.run
    assert run.complete and [table["games"] for table in run.summary["tables"]] == [4, 4]
    assert run.new_games == len(games(run.folder)) == 16
    assert "mine was withdrawn" in run.write_report().read_text(encoding="utf-8")


@pytest.mark.slow
def test_an_entrant_that_never_answers_is_withdrawn():
    skipbo_file("mine.py", "while view.turn >= 7:\n    pass")
    outcome = commands.cardsim(line("axb"), env={"CARDSIM_DECISION_SECONDS": "0.5"})
    assert outcome.status == 2 and "x did not return from a decision" in outcome.err
    assert [table["games"] for table in json.loads(outcome.out)["tables"]] == [24]


@pytest.mark.parametrize("top", ["", "1 / 0"])
def test_with_no_table_left_the_fault_ends_the_tournament(cardsim, top):
    skipbo_file("mine.py", "print(1)", top)
    outcome = cardsim(line("ax"))
    assert "mine.py, line" in outcome.err
    assert (outcome.status, outcome.out) == (2, "") and not Path("runs").exists()


@pytest.mark.slow
@pytest.mark.parametrize("out", ["", "--out r"])
@pytest.mark.parametrize(("players", "new_tables"), [(2, [6, 4, 0, 0]), (3, [4, 6, 0, 0])])
def test_a_changed_field_reuses_exactly_the_games_that_it_would_play(cardsim, out, players, new_tables):
    flags = f"--players {players} --games 24"
    for labels, tables in zip(("abcd", "abcde", "edacb", "cbe"), new_tables, strict=True):
        outcome = cardsim(line(labels, f"{flags} {out}"))
        assert outcome.json["new_games"] == 24 * tables
        assert ("Reused" in outcome.err) == (labels != "abcd")
        fresh = cardsim(line(labels, f"{flags} --out {labels}")).json
        assert games(outcome.json["out"]).equals(games(labels))
        assert outcome.json["tables"] == fresh["tables"]


def test_an_edited_entrant_plays_again_and_another_seed_or_rule_reuses_nothing(cardsim):
    skipbo_file("mine.py", "x = 1 // (view.turn - 3)")
    assert cardsim(line("axb", "--games 24 --out r")).status == 2
    skipbo_file("mine.py", "pass")
    mended = cardsim(line("axb", "--games 24 --out r")).json
    assert (mended["new_games"], mended["warnings"]) == (48, [])
    assert "x was withdrawn" in simulator.open_run("r/earlier/run-1").summary["warnings"][0]
    cardsim(line("ab"))
    for flag in ("--seed 1", "--rule hand=4", "--rule slip=0.1"):
        assert cardsim(line("ab", f"--games 24 {flag}")).json["new_games"] == 24
    assert "different study" in cardsim(line("ab", "--games 24 --seed 1 --out r")).err


def test_reuse_stops_where_play_would_have(cardsim):
    cardsim(line("abc", "--games 4000"))
    reused = cardsim(line("cba", "--precision 5")).json
    cardsim(line("cba", "--precision 5 --out fresh"))
    assert reused["new_games"] == 0 and games(reused["out"]).equals(games("fresh"))
    assert cardsim(line("bac", "--games 4010")).json["new_games"] == 30
