"""A design's judgement and search, on made-up figures whose truth is known."""

import math
from itertools import product

import numpy as np
import pytest

from reports.stats.design import Aim, Want, figure, gauges
from reports.stats.intervals import Estimate
from reports.stats.results import TableResult
from reports.stats.tally import Tally
from simulator.optimise.search import SettingSearch
from simulator.optimise.space import Space

from ..reports import synthetic


@pytest.mark.parametrize(
    ("want", "found", "verdict"),
    [
        (Want("minutes", 25, 35), (30, 29, 31), "met"),
        (Want("minutes", 25, 35), (34.9, 34.5, 35.3), "unsure"),
        (Want("minutes", 25, 35), (24.9, 24.5, 25.3), "unsure"),
        (Want("minutes", 25, 35), (36, 35.5, 36.5), "missed"),
        (Want("turns", 9, 12), (9, 9, 9), "met"),
        (Want("turns", high=9), (9, 9, 9), "missed"),
        (Want("turns", low=9), (9, 9, 9), "missed"),
        (Want("first_seat", high=2), (-5, -6, -4), "missed"),
        (Want("first_seat", high=2), (-1.5, -2.5, -0.5), "unsure"),
        (Want("first_seat", high=2), (0, -1, 1), "met"),
        (Want("first_seat", low=0.5), (0, -1, 1), "unsure"),
        (Want("skill", low=3), (math.inf, 200, math.inf), "met"),
    ],
)
def test_only_a_whole_interval_meets_a_want_or_misses_it(want, found, verdict):
    figures = {want.measure: Estimate(*found)}
    assert want.verdict(figures) == verdict
    assert Aim((want,)).meets(figures) == (verdict == "met")
    assert not Aim((want,)).meets({})


@pytest.mark.parametrize("rates", [[0.25] * 4, [0.28, 0.28, 0.22, 0.22], [0.2, 0.2, 0.2, 0.4]])
def test_the_interval_of_the_widest_gap_covers_it(rates):
    table, rng, deals = synthetic.table(["same"], players=4), np.random.default_rng(1), 1500
    gauge, truth = gauges((), ())["even"], 100 * max(abs(rate - 0.25) for rate in rates)
    blank = dict.fromkeys(["seating", "outcome", "trailing", "lead_changes", "margin"], np.zeros(deals, int))
    blank |= {"deal": np.arange(deals), "turns": np.ones(deals, int), "rounds": np.ones(deals, int)}
    covered = 0
    for _ in range(200):
        tally = Tally(table)
        tally.add(blank | {"winners": 1 << rng.choice(4, deals, p=rates)})
        found = figure(TableResult(synthetic.run([table]), tally), gauge)
        covered += found.low <= truth <= found.high
        assert found.high - found.low < 8
    assert covered >= 186


AXES = {"size": range(8), "goal": range(10), "twist": (False, True), "idle": range(4), "wild": (False, True)}


def space(extreme=lambda one: False):
    chosen = [dict(zip(AXES, values, strict=True)) for values in product(*AXES.values())]
    axes = {key: tuple(values) for key, values in AXES.items()}
    return Space(axes, chosen, [chosen[0]] * len(chosen), ["extreme" * extreme(one) for one in chosen])


def truth(one):
    """`wild` brings much skill, and stalls."""
    skill = 1.2 + 0.3 * one["size"] + 0.1 * one["goal"] + 0.15 * one["twist"] * one["size"] + 2 * one["wild"]
    return {"minutes": (4 + one["size"]) * (1 + 0.5 * one["goal"]), "skill": skill, "stalls": 9 * one["wild"]}


def searched(space, aim, seed, usual_length=None):
    search, rng = SettingSearch(space, aim, 15_000, seed), np.random.default_rng(seed)
    if usual_length:
        search.allow_for_trainings(usual_length)
    for count in (100, 50, 25, 12):
        chosen = search.propose(count)
        games = 20_000 // len(chosen)
        for index in chosen:
            exact, parts = truth(space.chosen[index]), {}
            for key, spread in (("minutes", 0.4), ("skill", 2)):
                error = spread / games**0.5
                parts[key] = [Estimate(*exact[key] * np.exp(error * (rng.normal() + np.array([0, -2, 2]))))]
            stalls = 100 * rng.binomial(games, exact["stalls"] / 100) / games
            parts["stalls"] = [Estimate(stalls, stalls * 0.7, stalls * 1.3 + 384 / games)]
            search.note(index, games, parts)
    return [space.chosen[index] for index in search.finalists()], len(search.games)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_the_search_finds_the_best_that_does_not_stall_and_plays_few(seed):
    whole = space()
    sound = [truth(one) for one in whole.chosen if not one["wild"]]
    best = max(one["skill"] for one in sound if 25 <= one["minutes"] <= 35)
    finalists, played = searched(whole, Aim((Want("minutes", 25, 35),), "skill"), seed)
    assert truth(finalists[0])["skill"] == best
    assert played < len(whole) / 5


@pytest.mark.slow
def test_the_search_takes_stalls_that_are_allowed():
    [first, *_], _ = searched(space(), Aim((Want("minutes", 25, 35), Want("stalls", high=20)), "skill"), 0)
    assert first["wild"]


def test_with_no_goal_it_changes_as_little_as_it_can():
    whole = space()
    [first, *_], _ = searched(whole, Aim((Want("minutes", 14.5, 35),)), 0)
    assert first == whole.chosen[0] | {"goal": 6}


def test_it_keeps_clear_of_a_bound_by_as_much_as_learners_trainings_differ():
    [first, *_], _ = searched(space(), Aim((Want("minutes", 15.5, 35),)), 0, Estimate(20, 18.8, 21.2))
    assert truth(first)["minutes"] * 18.8 / 20 > 15.5  # 16 minutes would pass on the deals alone


def test_choices_differ_by_more_than_a_step():
    whole = space()
    ranked = sorted(range(len(whole)), key=lambda index: -truth(whole.chosen[index])["skill"])
    first, second, _ = (whole.chosen[index] for index in whole.varied(ranked, 3))
    assert first == whole.chosen[ranked[0]]
    assert second != whole.chosen[ranked[1]] and second["size"] > 2


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
def test_the_search_finds_the_best_ordinary_setting_though_extreme_ones_are_better(seed):
    whole, aim = space(extreme=lambda one: one["size"] > 2), Aim((Want("minutes", 25, 35),), "skill")
    ordinary = [truth(one) for one in whole.chosen if not one["wild"] and one["size"] <= 2]
    [first, *_], _ = searched(whole, aim, seed)
    assert truth(first)["skill"] == max(one["skill"] for one in ordinary if 25 <= one["minutes"] <= 34)
