"""The check for cheap tricks accuses few harmless variants, and says no more than its figures."""

from dataclasses import replace

import pytest

from reports.render.summary import summarize
from reports.render.terminal import printout
from reports.stats.exploits import Trial, judge

from . import synthetic as toy
from .test_variant_verdicts import tables_for


def seated(index, players=4):
    return toy.table(["trick", "good"], players, index=index)


def tally(index, strength, players=4, deals=2000, **how):
    return toy.played(seated(index, players), deals, strengths=[strength, 1], **how)


def summary_with(before, after):
    tables = tables_for({"v": {"stock": 10}}, lineups=[["good"]])
    run, tallies = toy.run(tables, kind="compare"), [toy.played(table, 50) for table in tables]
    return summarize(run, tallies, [Trial(before, after, (1,))])


def false_alarms(variants, deals, trials):
    """The hardest case: every trick takes exactly its fair share, before and after."""
    tables = [seated(index) for index in range(3 * (1 + variants))]
    logs, alarms = [toy.play(table, deals * trials, stalls=0.05) for table in tables], 0
    for trial in range(trials):
        games = slice(4 * deals * trial, 4 * deals * (trial + 1))
        tallies = [toy.tally_of(table, toy.rows(log, games)) for table, log in zip(tables, logs, strict=True)]
        found = judge([Trial(tallies[index % 3], tallies[index]) for index in range(3, len(tables))])
        alarms += any(exploit.gains or exploit.wins or exploit.won_before for exploit in found)
    return alarms / trials


def test_harmless_variants_are_seldom_accused():
    assert false_alarms(variants=4, deals=100, trials=150) <= 0.05


@pytest.mark.slow
@pytest.mark.parametrize("variants", [1, 6])
def test_harmless_variants_are_seldom_accused_with_more_games(variants):
    assert false_alarms(variants, deals=500, trials=600) <= 0.05


@pytest.mark.parametrize(
    ("before", "after", "flags", "words"),
    [
        (0.6, 1.5, (True, True), "With “v”, a cheap trick wins"),
        (0.2, 0.6, (True, False), "With “v”, a cheap trick does better, but still loses"),
        (0.5, 1.0, (True, False), "With “v”, a cheap trick does better, but does not clearly win"),
        (1.5, 2.5, (True, True), "With “v”, a cheap trick that already wins does better"),
        (2.0, 1.5, (False, True), "trick already wins more than its fair share"),
        (0.6, 0.6, (False, False), "No cheap trick clearly gains from “v” (tried: trick); a gain of up to"),
    ],
)
def test_a_sentence_says_what_the_figures_show(before, after, flags, words):
    summary = summary_with(tally(0, before), tally(1, after))
    [comparison] = summary["comparisons"]
    [exploit] = comparison["tricks"]
    assert (exploit["gains"], exploit["wins"]) == flags
    assert comparison["exploits"] == [exploit] * flags[0]
    assert exploit["low"] < exploit["after"] - exploit["before"] < exploit["high"]
    verdict = " ".join(summary["verdict"])
    assert words in verdict
    assert ("a cheap trick wins" in verdict) == ("a cheap trick wins" in words)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({"players": 4, "strength": 1}, {"players": 2, "strength": 1}),
        ({"players": 2, "strength": 0.01}, {"players": 4, "strength": 0.01}),
        ({"strength": 0.6, "stalls": 0.5}, {"strength": 0.6}),
        ({"strength": 0.6}, {"strength": 0.6, "stalls": 0.5}),
    ],
    ids=["fewer players", "more players", "fewer stalls", "more stalls"],
)
def test_what_moves_every_win_rate_is_no_gain(before, after):
    [exploit] = judge([Trial(tally(0, **before), tally(1, **after))])
    assert not exploit.gains


def test_a_good_partner_is_no_gain():
    carried = toy.played(toy.partnered(["trick", "good", "good", "good"], index=1), 2000, strengths=[0.3, 1])
    summary = summary_with(tally(0, 0.3), carried)
    [exploit] = summary["comparisons"][0]["tricks"]
    assert exploit["low"] > 0
    assert not exploit["gains"]
    assert "gains from “v” is not judged" in " ".join(summary["verdict"])


def test_a_gain_is_seen_through_a_change_of_players():
    [exploit] = judge([Trial(tally(0, 0.6, players=2), tally(1, 1.5))])
    assert exploit.after.value < exploit.before.value
    assert exploit.gains
    assert exploit.wins


def test_the_sheet_of_own_measures_has_their_own_verdict():
    tables = [replace(t, own_measures=toy.OWN) for t in tables_for({"v": {"stock": 10}}, lineups=[["good"]])]
    own = toy.own_columns(tables[0], 20_000)
    tallies = [toy.tally_of(t, toy.play(t, 20_000, turns=60 - 30 * t.index) | own) for t in tables]
    sheets = printout(toy.run(tables, kind="compare"), tallies).sheets
    overall, measures = (sheet for sheet in sheets if sheet.title.startswith("Change from the base"))
    assert (overall.rows[1][-1], measures.rows[1][-1]) == ("changed", "no real change")
