"""Lengths are those of finished games, and the others are told first."""

import json
import re
from dataclasses import replace

import numpy as np
import pytest

from reports.findings.cautions import warnings
from reports.model import Pace
from reports.render.frames import frames
from reports.render.sections import sections
from reports.render.summary import summarize
from reports.render.terminal import printout
from reports.stats.analysis import Analysis
from reports.stats.quantities import usual_pace
from reports.stats.results import TableResult

from . import synthetic as toy
from .test_intervals import covers
from .test_variant_verdicts import tables_for

TABLES = tables_for({"dry": {"stock": 1}}, lineups=["a"])
RUN = toy.run(TABLES, kind="compare", pace=Pace(15, 0))


def stalling(table, deals, seed=0, **how):
    """A game that does not finish stops at once, or runs on to a cap."""
    log = toy.play(table, deals, seed, **how)
    is_capped = log["outcome"] * (log["deal"] % 10 == 0)
    log["turns"] = np.where(log["outcome"], 4 + 500 * is_capped, log["turns"])
    log["lead_changes"] *= 1 - log["outcome"]
    log["outcome"] += is_capped
    return toy.tally_of(table, log)


def test_a_variant_that_stalls_half_its_games_says_so_first_and_is_timed_on_the_rest():
    tallies = [stalling(TABLES[0], 4000, turns=84), stalling(TABLES[1], 4000, turns=156, stalls=0.52)]
    summary = summarize(Analysis(RUN, tallies))
    table = summary["tables"][1]
    assert [table["minutes"][key] for key in ("mean", "median")] == pytest.approx([39, 39], abs=0.6)
    assert table["turns"]["p95"] < 234
    assert table["measures"]["lead_changes"]["value"] == pytest.approx(2, abs=0.1)
    assert table["measures"]["long_game"]["value"] < 0.01
    assert re.match(r"5\d% \(.*\) of games never finish with “dry”", summary["answer"][0])
    assert re.match(
        r"With “dry”, the number of games that never finish rises .* "
        r"a finished game is about 18 minutes longer \(8\d%\), from 21 to 39 minutes",
        summary["answer"][1],
    )
    assert printout(Analysis(RUN, tallies)).sheets[1].header[1:3] == ["Never finish", "Minutes"]
    assert sections(Analysis(RUN, tallies))[0].key == "endings"
    assert usual_pace(RUN.pace, 78, tallies[1:]).seconds_per_turn == pytest.approx(30, abs=0.5)


def test_a_table_where_no_game_finishes_has_no_length():
    tallies = [stalling(TABLES[0], 200), stalling(TABLES[1], 200, stalls=1)]
    summary = json.loads(json.dumps(summarize(Analysis(RUN, tallies)), allow_nan=False))
    table, effect = summary["tables"][1], summary["comparisons"][0]["effects"]["minutes"]
    assert {figure for unit in ("turns", "rounds", "minutes") for figure in table[unit].values()} == {None}
    assert (effect["before"], effect["after"], effect["change"]) == (pytest.approx(15, abs=1), None, None)
    assert frames(Analysis(RUN, tallies))["tables"]["minutes_mean"].isna().tolist() == [False, True]
    assert not re.search("longer|shorter", " ".join(summary["verdict"]))
    assert usual_pace(RUN.pace, 30, tallies[1:]) == RUN.pace


@pytest.mark.parametrize(("deals", "stalls"), [(600, 0.5), (100, 0.9)])
def test_the_length_of_finished_games_and_its_change_are_covered(deals, stalls):
    hits = []
    for seed in range(300):
        tallies = {0: stalling(TABLES[0], deals, seed, stalls=0.1, luck=0.9)}
        tallies[1] = stalling(TABLES[1], deals, seed, stalls=stalls, luck=0.9, turns=80)
        change = Analysis(RUN, [*tallies.values()]).comparisons[0].effect("minutes").change
        hits.append([covers(TableResult(RUN, tallies[1]).mean_minutes, 20), covers(change, 5)])
    assert np.mean(hits, axis=0) == pytest.approx(0.96, abs=0.035)


def test_stalls_are_not_passed_off_as_a_fairer_start():
    tallies = [stalling(table, 20_000, first_seat=1.5, stalls=table.index / 2) for table in TABLES]
    told = summarize(Analysis(RUN, tallies))["answer"][1]
    assert re.search(r"from \+10 to \+5 \(from \+10 to \+(9|10|11) in games with a winner\)", told)


def test_base_rules_that_are_extreme_too_go_by_that_name():
    tables = [replace(table, why_extreme=f"the deal leaves only {9 - table.index} cards") for table in TABLES]
    answer = summarize(
        Analysis(toy.run(tables, kind="compare"), [toy.played(table, 50) for table in tables])
    )["answer"]
    assert answer[-1].endswith("also at an extreme with the base rules.")


def test_a_page_does_not_warn_of_the_one_stall_that_opens_its_answer():
    one, both = (
        [stalling(table, 400, stalls=max(table.index / 2, least)) for table in TABLES] for least in (0, 0.2)
    )
    assert warnings(Analysis(RUN, one)) and not warnings(Analysis(RUN, one), beside_answer=True)
    assert warnings(Analysis(RUN, both), beside_answer=True) == warnings(Analysis(RUN, both)) != []


def test_a_finding_about_the_base_rules_goes_on_in_lower_case_unless_with_a_name():
    rivals = toy.table(["Ann", "Bo"])
    tables = [replace(table, entrants=rivals.entrants, seatings=rivals.seatings) for table in TABLES]
    told = summarize(
        Analysis(toy.run(tables, kind="compare"), [toy.played(t, 400, strengths=[3, 1]) for t in tables])
    )
    starts = re.findall(r"Under the base rules, (\w+)", " ".join(told["verdict"]))
    assert starts[:2] == ["Ann", "an"]
