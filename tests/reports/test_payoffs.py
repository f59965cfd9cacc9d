"""A payoff's intervals cover the truth, and its verdicts are seldom false, by seeded simulation."""

import numpy as np
import pytest

from reports.model import OwnMeasureInfo
from reports.render import sections
from reports.render.summary import summarize
from reports.stats.analysis import Analysis
from reports.stats.results import TableResult

from . import synthetic

PAYOFF = OwnMeasureInfo("payoff", "Chips", "fraction", per_seat=True)
EDGE, FIRST = 0.2, -0.1
SHAPES = {
    "even": lambda dice, shape: dice.choice([-2, -1, 1, 2], shape),
    "jackpots": lambda dice, shape: 50 * (dice.random(shape) < 0.02) - 1,
}


def paid(table, deals, seed, shape="even", edge=EDGE):
    """What one seat gains the other loses. Half the games have their deal's luck."""
    cards, dice = np.random.default_rng([seed, 0]), np.random.default_rng([seed, 1 + table.index])
    shared, own = SHAPES[shape](cards, (deals, 1)), SHAPES[shape](dice, (deals, 2))
    chips = (np.where(dice.random((deals, 2)) < 0.5, shared, own) + FIRST + np.array([edge, -edge])).ravel()
    log = synthetic.play(table, deals, seed) | {"payoff_0": chips, "payoff_1": -chips}
    return synthetic.tally_of(table, log)


@pytest.mark.parametrize(("shape", "deals"), [("even", 50), ("even", 1000), ("jackpots", 500)])
def test_intervals_cover_the_truth(shape, deals):
    table = synthetic.table(payoff=PAYOFF)
    run, covered = synthetic.run([table]), []
    for seed in range(300):
        result = TableResult(run, paid(table, deals, seed, shape))
        found = [(result.seats[0], FIRST), (result.strategies[0], EDGE), (result.contest.rate(0), EDGE)]
        covered.append([one.low <= truth <= one.high for one, truth in found])
    coverage = np.mean(covered, axis=0)
    assert coverage.min() >= 0.93 and (deals < 1000 or coverage.max() < 0.985)


def test_equal_players_and_an_idle_variant_are_seldom_told_apart():
    base = synthetic.table(payoff=PAYOFF)
    variant = synthetic.table(payoff=PAYOFF, index=1, base=0, variant="other", changes={"stock": 10})
    run = synthetic.run([base, variant], kind="compare")
    found = [Analysis(run, [paid(one, 300, seed, edge=0) for one in run.tables]) for seed in range(100)]
    assert sum(one.results[0].contest.has_winner for one in found) <= 5
    assert sum(one.comparisons[0].verdict == "changed" for one in found) <= 5


def test_the_better_paid_is_the_best_though_it_wins_less():
    table = synthetic.table(payoff=PAYOFF)
    chips = np.tile([0.5, -0.5], 500) + np.random.default_rng(0).normal(size=1000)
    log = synthetic.play(table, 500, strengths=[1, 3]) | {"payoff_0": chips, "payoff_1": -chips}
    analysis = Analysis(synthetic.run([table]), [synthetic.tally_of(table, log)])
    assert summarize(analysis)["answer"][0].startswith("good beats weak, averaging +0.")
    chart, _ = sections.with_lead_chart(analysis)
    assert chart.title == "Who does best" and chart.series[0][1][0] == analysis.results[0].strategies[0]


def test_games_that_never_finish_are_paid_and_their_players_are_named():
    pairs = [("good", "weak"), ("good", "slow")]
    tables = [synthetic.table(pair, index=at, payoff=PAYOFF) for at, pair in enumerate(pairs)]
    tallies = []
    for table, stalls in zip(tables, (0.1, 0.8), strict=True):
        log = synthetic.play(table, 500, stalls=stalls)
        chips = log["outcome"] * (1.0 - 2 * log["seating"])
        tallies.append(synthetic.tally_of(table, log | {"payoff_0": chips, "payoff_1": -chips}))
    analysis = Analysis(synthetic.run(tables, kind="tournament"), tallies)
    assert analysis.results[1].strategies[0].value == pytest.approx(0.8, abs=0.05)
    opening = summarize(analysis)["answer"][0]
    assert "never finish for good against slow" in opening and "payoffs are of all games" in opening
