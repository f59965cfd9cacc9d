"""What a reader sees first: a few sentences in the game's words, and what to play."""

import json
import math
import re
from dataclasses import replace

import pytest

from reports.model import Vocabulary
from reports.render import heading
from reports.render.summary import summarize
from reports.stats.analysis import Analysis
from reports.stats.contest import growth, log_ratio, skill_ratio
from reports.stats.intervals import Confidence, Estimate
from reports.words import settings, text
from simulator.games import find_game
from simulator.runs.read.describe import vocabulary

from . import synthetic as toy
from .test_variant_verdicts import tables_for

EXTREME = "the deal leaves only 3 cards to draw"


def sweep(how, stocks=(10, 20, 30), extreme_at=None, deals=3000):
    tables = toy.crossed([["good"], ["good", "weak"]], {"stock": stocks, "players": [2, 4]})
    tables = [replace(t, why_extreme=EXTREME * ((t.rules["stock"], t.players) == extreme_at)) for t in tables]
    usual = [{"turns": 3 * t.rules["stock"] + 5 * t.players, "strengths": [2, 1]} | how(t) for t in tables]
    return toy.run(tables), [toy.played(t, deals, **one) for t, one in zip(tables, usual, strict=True)]


@pytest.mark.parametrize("players", [2, 3, 6])
def test_skill_is_the_same_at_any_number_of_players_and_its_interval_covers(players):
    table, trials = toy.table("ab", players), 150
    log, games = toy.play(table, 200 * trials, strengths=[3, 1], stalls=0.2), 200 * players
    tallies = (toy.tally_of(table, toy.rows(log, slice(n * games, (n + 1) * games))) for n in range(trials))
    ratios = [skill_ratio(tally, Confidence()) for tally in tallies]
    assert sum(ratio.low < 3 < ratio.high for ratio in ratios) >= 0.92 * trials
    assert max(ratio.high / ratio.low for ratio in ratios) < 2


def test_a_change_in_skill_has_an_interval_that_covers():
    two, four = toy.table("ab"), toy.table("ab", 4, index=1)
    pairs = (
        (toy.played(two, 300, seed, strengths=[2, 1]), toy.played(four, 300, seed, strengths=[3, 1]))
        for seed in range(150)
    )
    shifts = (log_ratio(after) - log_ratio(before) for before, after in pairs)
    growths = [growth(Confidence().estimate(one.sample())) for one in shifts]
    assert 0.91 <= sum(growth.low < 0.5 < growth.high for growth in growths) / 150 < 1


def test_a_player_who_never_loses_has_only_a_least_skill():
    table = toy.table()
    summary = summarize(Analysis(toy.run([table]), [toy.played(table, 100, strengths=[1, 1e-30])]))
    ratio = json.loads(json.dumps(summary, allow_nan=False))["tables"][0]["measures"]["skill_ratio"]
    assert ratio["value"] is ratio["high"] is None and 20 < ratio["low"] < 60


def test_more_players_alone_are_not_said_to_change_skill():
    varied = toy.crossed([["good", "weak"]], {"players": [2, 6]})
    for tables in (varied, tables_for({"six": {"players": 6}}, lineups=[["good", "weak"]])):
        tallies = [toy.played(table, 5000, strengths=[3, 1]) for table in tables]
        assert "skill counts" not in " ".join(summarize(Analysis(toy.run(tables), tallies))["verdict"])


def test_what_to_play_has_most_skill_among_what_fits():
    run, tallies = sweep(lambda t: {"strengths": [{10: 1.5, 20: 4, 30: 2.5}[t.rules["stock"]], 1]})
    chosen = {
        (c["players"], c["minutes"]): c["settings"] for c in summarize(Analysis(run, tallies))["what_to_play"]
    }
    # With 2 players, the stocks take 11.5, 19 and 26.5 minutes. With 4, they take 2.5 more.
    assert {key: rules["stock"] for key, rules in chosen.items()} == {
        **{(2, 15): 10, (2, 20): 20, (2, 30): 20},
        **{(4, 15): 10, (4, 20): 10, (4, 30): 20},
    }
    assert "*" not in repr(heading.lead_sheet(Analysis(run, tallies)))


def test_a_choice_that_may_be_luck_is_marked():
    sheet = heading.lead_sheet(
        Analysis(*sweep(lambda t: {"strengths": [2 + (t.rules["stock"] > 10), 1]}, deals=500))
    )
    assert sheet.rows[-1][-1].endswith("*") and "as much skill" in sheet.note


@pytest.mark.parametrize("is_edge", [True, False])
def test_what_is_extreme_or_gets_stuck_is_not_recommended(is_edge):
    def how(table):
        is_last = (table.rules["stock"], table.players) == (30, 4)
        return {"strengths": [table.rules["stock"] / 5, 1], "stalls": 0.05 * (is_last and not is_edge)}

    chosen = summarize(Analysis(*sweep(how, extreme_at=is_edge and (30, 4))))["what_to_play"]
    assert {c["players"]: c["settings"]["stock"] for c in chosen} == {2: 30, 4: 20}


@pytest.mark.parametrize(
    ("oddity", "words"),
    [
        ({"strengths": [9, 1]}, r"probably why the better player can win (8|9|10)\.\d times"),
        ({"stalls": 0.05}, r"probably why about 1 game in (1[89]|2[0-2]) gets stuck"),
        ({}, "may sway the results"),
    ],
)
def test_an_extreme_is_blamed_only_for_what_it_shows_and_tilts_no_average(oddity, words):
    run, tallies = sweep(lambda table: oddity if table.why_extreme else {}, extreme_at=(30, 4))
    answer = summarize(Analysis(run, tallies))["answer"]
    assert len(answer) == 5
    assert answer[-1].startswith(f"With 30-card stocks and 4 players, {EXTREME}") and re.search(
        words, answer[-1]
    )
    assert "skill counts" not in " ".join(answer)


def test_a_variant_that_nobody_named_is_said_in_words():
    tables = tables_for({"stock=10": {"stock": 10}}, lineups=["a"], title="Twins")
    verdict = summarize(
        Analysis(toy.run(tables), [toy.played(t, 300, turns=2 * t.rules["stock"]) for t in tables])
    )["verdict"]
    assert verdict[0].startswith("With 10-card stocks, a game is about 10 minutes shorter")


@pytest.mark.parametrize("name", ["skipbo", "santoska"])
def test_every_built_in_option_has_phrases_that_tell_its_values_apart(name):
    game = find_game(name)
    for option in (*game.options, *game.traits):
        values = option.choices or {bool: (False, True), tuple: ((1, 2), (1, 3))}.get(
            type(option.default), (0, 1, 2)
        )
        phrases = {settings.phrase(vocabulary(game), option.name, value) for value in values}
        assert len(phrases) == len(values) and not re.search("[“{_=(]", "".join(phrases)), option.name


def test_a_change_to_one_player_names_that_player_once():
    said = settings.change(toy.WORDS, {"mum.handicap": 2}, {"mum.handicap": 5})
    assert said == "5 extra cards instead of 2 for mum"


def test_a_parameter_does_not_borrow_the_words_of_a_rule():
    words = Vocabulary({"stock": {"": "{}-card stocks {0.__class__}"}})
    assert (
        settings.said(words, {"stock": 5, "a.stock": 5})
        == "5-card stocks {0.__class__} and “stock” at 5 for a"
    )


@pytest.mark.parametrize(
    ("ends", "said"),
    [
        ((8.77, 8.73, 8.82), "9 minutes"),
        ((8.77, 6.1, 11.4), "9 minutes (6 to 11)"),
        ((1.0, 0.2, 1.8), "1.0 minutes (0.2 to 1.8)"),
        ((0.5, 0.49, 0.51), "30 seconds"),
        ((5.2, -math.inf, math.inf), "5 minutes (too few games to say how sure)"),
    ],
)
def test_a_length_is_as_precise_as_what_is_known(ends, said):
    assert text.duration(Estimate(*ends)) == said


def test_rounding_hides_neither_a_loss_nor_a_narrow_lead():
    assert text.rate(Estimate(0.997, 0.9965, 0.9975)) == "99.7%"
    assert text.rate(Estimate(0.502, 0.5015, 0.5025), beside=0.498) == "50.2%"
