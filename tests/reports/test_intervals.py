import re

import numpy as np
import pytest
from scipy import stats

from reports.model import OwnMeasureInfo
from reports.render.sections import sections
from reports.render.summary import summarize
from reports.stats import quantities
from reports.stats.analysis import Analysis
from reports.stats.intervals import Confidence, Sample, student
from reports.stats.quantities import Paired, pooled
from reports.stats.results import TableResult
from reports.stats.tally import Distribution

from . import synthetic as toy


def covers(estimate, truth):
    return estimate.low <= truth <= estimate.high


@pytest.mark.parametrize(("wins", "deals"), [(0, 10), (3, 10), (10, 10), (480, 1000)])
def test_deals_that_score_0_or_1_get_wilsons_interval(wins, deals):
    rate = wins / deals
    found = Confidence().estimate(Sample(rate, rate * (1 - rate), deals, 0, 1))
    assert (found.low, found.high) == pytest.approx(
        stats.binomtest(wins, deals).proportion_ci(0.95, "wilson")
    )


@pytest.mark.parametrize("freedom", [1, 2, 5, 10, 255, 10**6])
@pytest.mark.parametrize("tail", [0.025, 0.0001, 1e-9])
def test_student_agrees_with_scipy(freedom, tail):
    ratio = student(stats.norm.isf(tail), freedom) / stats.t.isf(tail, freedom)
    assert ratio == pytest.approx(1, abs=1e-4)


def test_two_deals_give_an_interval_of_12_7_standard_errors():
    assert Confidence().estimate(Sample(0, 2, 2, freedom=1)).high == pytest.approx(12.706, abs=0.001)


@pytest.mark.slow
def test_95_percent_intervals_cover_when_seatings_share_their_luck():
    table = toy.table(["a", "b"], 3)
    run = toy.run([table])
    truths = {"seat": 0.3, "strategy": 0.45, "turns": 60, "minutes": 16.5, "first_seat": 0, "skill": 0.15}
    truths |= {"skill_share": 0.25, "stalls": 0.1, "comeback": 1 / 3, "lead_changes": 2, "margin": 5}
    hits = []
    for seed in range(1000):
        result = TableResult(run, toy.played(table, 1500, seed, strengths=[2, 1], stalls=0.1, luck=0.8))
        found = {"seat": result.seats[1], "strategy": result.strategies[0], **result.measures}
        found |= {"turns": result.mean_turns, "minutes": result.mean_minutes}
        hits.append([covers(found[name], truth) for name, truth in truths.items()])
    coverage = dict(zip(truths, np.mean(hits, axis=0), strict=True))
    assert coverage == pytest.approx(dict.fromkeys(truths, 0.95), abs=0.022)


@pytest.mark.slow
@pytest.mark.parametrize("deals", [(20, 20), (600, 600), (900, 300)])
def test_paired_differences_cover_even_when_one_table_has_more_deals(deals):
    base, variant = toy.table(), toy.table(index=1)
    hits = []
    for seed in range(500):
        before = toy.played(base, deals[0], seed, luck=0.9)
        after = toy.played(variant, deals[1], seed, luck=0.9, turns=50)
        change = Paired.of(after, quantities.TURNS) - Paired.of(before, quantities.TURNS)
        hits.append(covers(Confidence().estimate(change.sample()), -10))
    assert np.mean(hits) == pytest.approx(0.95, abs=0.03)


@pytest.mark.parametrize("touched", [0.002, 0.01, 0.05, 0.3])
def test_a_change_of_length_is_covered_when_it_touches_few_deals(touched):
    base, variant = toy.table(["a"]), toy.table(["a"], index=1, variant="v", base=0, changes={"stock": 1})
    log, rng = toy.play(base, 500), np.random.default_rng(0)
    before, hits = toy.tally_of(base, log), []
    for _ in range(300):
        added = rng.geometric(0.1, 500) * (rng.random(500) < touched)
        after = toy.tally_of(variant, log | {"turns": log["turns"] + added})
        (comparison,) = Analysis(toy.run([base, variant]), [before, after]).comparisons
        hits.append(covers(comparison.effect("turns").change, 10 * touched))
    assert np.mean(hits) >= 0.94


@pytest.mark.parametrize("deals", [300, 3000, 30_000])
def test_very_long_games_are_covered_though_the_median_is_uncertain(deals):
    values = np.arange(1.0, 400)
    chances = np.diff(stats.lognorm.cdf(np.arange(0.5, 400), 0.3, scale=80.45))
    truth, rng = chances[values > 1.5 * 80].sum(), np.random.default_rng(0)
    counts = rng.multinomial(deals, chances / chances.sum(), 1000)
    assert (
        np.mean([covers(Distribution(values, c).long_share(1.5, deals, 1.96), truth) for c in counts]) >= 0.95
    )


@pytest.mark.slow
@pytest.mark.parametrize(("luck", "odds"), [(0, 3), (0.9, 3), (1, 3), (0.5, 60)])
def test_an_average_over_short_tables_is_covered_whatever_luck_they_share(luck, odds):
    tables, hits = toy.crossed([["a", "b"]], {"stock": range(6)}), []
    for seed in range(150):
        tallies = [toy.played(table, 10, seed, strengths=[odds, 1], luck=luck) for table in tables]
        sample = pooled([(tally, quantities.entrant_worth(tally.table, 0)) for tally in tallies])
        hits.append(covers(Confidence().estimate(sample), odds / (odds + 1)))
    assert np.mean(hits) >= 0.94


def test_pairing_removes_the_luck_that_tables_share():
    before = Paired.of(toy.played(toy.table(), 2000, luck=1), quantities.TURNS)
    after = Paired.of(toy.played(toy.table(index=1), 2000, luck=1, turns=57), quantities.TURNS)
    assert (after - before).sample().variance < before.sample().variance / 100


@pytest.mark.parametrize(
    "how",
    [{"luck": 1}, {"strengths": [1, 1e-12]}, {"stalls": 1}],
    ids=["every deal tied", "sweep", "all stall"],
)
@pytest.mark.parametrize("deals", [1, 500])
def test_no_rate_has_an_interval_of_zero_width(how, deals):
    table = toy.table()
    result = TableResult(toy.run([table]), toy.played(table, deals, **how))
    shares = [result.measures[key] for key in ("stalls", "long_game", "comeback") if key in result.measures]
    for rate in (*result.seats, *result.strategies, *shares):
        assert 0 <= rate.low <= rate.value <= rate.high <= 1
        assert rate.high - rate.low > 1 / 500


def lopsided(deals, trainings=0, shift=0):
    """One game is far longer than the rest, and has far more of everything."""
    spent, paid = (
        OwnMeasureInfo("spent", "Spent", "whole", False),
        OwnMeasureInfo("payoff", "", "fraction", True),
    )
    table = toy.table(["a"], own_measures=(spent,), payoff=paid, trainings=trainings)
    amounts = np.array([900, *range(1, deals)])
    log = toy.play(table, deals) | dict.fromkeys(["turns", "lead_changes", "margin"], amounts)
    log |= {"spent": amounts + shift} | dict.fromkeys(["payoff_0", "payoff_1"], 1.0 * amounts + shift)
    return Analysis(toy.run([table]), [toy.tally_of(table, log)])


@pytest.mark.parametrize("trainings", [0, 4])
def test_what_cannot_be_negative_has_no_lower_end_below_0(trainings):
    analysis = lopsided(20, trainings)
    summary = summarize(analysis)
    [table] = summary["tables"]
    figures = [table["measures"][key] for key in ("lead_changes", "margin", "spent")]
    figures += [table["turns"], table["minutes"], table["seats"][0]["payoff"]]
    assert [one["low"] for one in figures] == [0] * 6
    assert re.search(r"takes about \d+ minutes \(0 to \d+\)", " ".join(summary["verdict"]))
    shown = [part for part in sections(analysis) if part.key in ("length", "own", "design")]
    cells = " ".join(cell for part in shown for sheet in part.sheets for row in sheet.rows for cell in row)
    assert cells.count("(0 to ") == 5
    assert all(float(mean) >= float(side) for mean, side in re.findall(r" ([1-9][\d.]*) ±([\d.]+)", cells))


@pytest.mark.parametrize(("deals", "shift"), [(20, -2), (5, 0)], ids=["one was", "too few to tell"])
def test_a_users_number_that_may_be_negative_keeps_its_lower_end(deals, shift):
    [result] = lopsided(deals, shift=shift).results.values()
    assert result.measures["spent"].low < 0 and result.seats[0].low < 0
    assert result.mean_turns.low == 0


def test_holm_steps_down_and_stops_at_the_first_failure():
    def holm(*z_scores):
        real = Confidence().holm({z: Sample(z, 1, 1) for z in z_scores})
        return [z in real for z in z_scores]

    assert holm(2.0, -2.3, 3.0) == [True, True, True]
    assert holm(2.0, 2.2, 3.0) == [False, False, True]
