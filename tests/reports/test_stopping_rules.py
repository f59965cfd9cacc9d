import numpy as np
import pytest
from scipy import signal, stats

from reports.model import Stopping
from reports.render.summary import summarize
from reports.render.terminal import printout
from reports.stats.analysis import Analysis
from reports.stats.contest import contest
from reports.stats.intervals import Confidence, Sample
from reports.stats.stopping import is_settled, looks
from reports.stats.tally import Tally

from . import synthetic as toy


def play_until_settled(table, stopping, seed=0, **how):
    ladder, size = looks(table, stopping), len(table.seatings)
    log, tally = toy.play(table, ladder[-1], seed, **how), Tally(table)
    for look in ladder:
        tally.add(toy.rows(log, slice(tally.games, look * size)))
        if is_settled(tally, stopping, tables=1):
            break
    return tally


def finish(table, stopping, **how):
    return summarize(
        Analysis(toy.run([table], stopping=stopping), [play_until_settled(table, stopping, **how)])
    )


def test_a_higher_ceiling_keeps_the_earlier_looks():
    table = toy.table(["a", "b"], 3)
    short, long = (looks(table, Stopping(None, 1, games)) for games in (10_000, 10**12))
    assert short[-1] == 3334
    assert short[:-1] == long[: len(short) - 1]
    assert long == sorted(set(long))
    assert looks(table, Stopping(None, 1, 1)) == [1]


@pytest.mark.slow
def test_equal_players_rarely_get_a_winner():
    table, stopping = toy.table(), Stopping(None, 1, 6000)
    tallies = [play_until_settled(table, stopping, seed) for seed in range(300)]
    assert np.mean([contest(tally, Confidence(stopping), 1).has_winner for tally in tallies]) <= 0.05


def test_the_sequence_holds_over_every_look_up_to_a_billion_deals():
    stopping = Stopping(None, 1, 10**9)
    deals = np.array(looks(toy.table(["a"]), stopping))
    wins = (
        np.random.default_rng(0).binomial(np.diff(deals, prepend=0), 0.5, (20_000, len(deals))).cumsum(axis=1)
    )
    z_scores = np.abs(wins - deals / 2) / np.sqrt(deals / 4)
    assert (z_scores > 1.96).any(axis=1).mean() > 0.4
    assert (z_scores > [Confidence(stopping).z(n) for n in deals]).any(axis=1).mean() < 0.05


@pytest.mark.parametrize("precision", [1, 4])
def test_stopping_on_precision_keeps_coverage_at_any_win_rate(precision):
    """Exact: follows the chance of every count of wins from look to look."""
    stopping = Stopping(precision, 1, 10**6)
    confidence, ladder = Confidence(stopping), []
    for deals in looks(toy.table(["a"]), stopping):
        rates = np.arange(deals + 1) / deals
        found = [confidence.estimate(Sample(rate, rate * (1 - rate), deals, 0, 1)) for rate in rates.tolist()]
        low, high = np.array([(estimate.low, estimate.high) for estimate in found]).T
        ladder.append((deals, low, high, np.maximum(high - rates, rates - low) <= precision / 100))
        if ladder[-1][-1].all():
            break
    for truth in np.geomspace(0.005, 0.5, 25):
        playing, played, coverage = np.ones(1), 0, 0
        for deals, low, high, stops in ladder:
            playing = signal.convolve(
                playing, stats.binom.pmf(range(deals - played + 1), deals - played, truth)
            )
            coverage += playing[stops & (low <= truth) & (truth <= high)].sum()
            playing[stops], played = 0, deals
        assert coverage >= 0.95


def test_a_clear_winner_is_found_early_and_named():
    summary = finish(toy.table(["weak", "good"]), Stopping(None, 1, 100_000), strengths=[1, 2])
    assert summary["tables"][0]["stopped"] == "decided"
    assert summary["tables"][0]["games"] < 2000
    assert summary["verdict"][0].startswith("good beats weak")


def test_players_who_tie_every_deal_are_equal_but_not_at_first_sight():
    summary = finish(toy.table(), Stopping(None, 1, 100_000), luck=1)
    assert summary["tables"][0]["stopped"] == "within_margin"
    assert summary["tables"][0]["deals"] > 300
    assert "equal to within 1 game in 100" in summary["verdict"][0]


def test_the_best_of_three_must_beat_both_rivals():
    summary = finish(toy.table(["a", "b", "c"]), Stopping(None, 0.1, 20_000), strengths=[3, 3, 1])
    assert summary["tables"][0]["stopped"] == "ceiling"
    assert summary["verdict"][0].startswith("Not enough games to tell")
    assert "ceiling of 20,000 games" in summary["warnings"][0]


@pytest.mark.parametrize(
    ("labels", "stopping"), [(["a", "b"], Stopping(2, 1, 50_000)), (["a"], Stopping(None, 2, 50_000))]
)
def test_the_intervals_shown_meet_the_precision_without_much_to_spare(labels, stopping):
    table = finish(toy.table(labels, 3), stopping)["tables"][0]
    rates = table["seats"] + table["strategies"]
    assert table["stopped"] == "precise"
    assert 0.017 < max(max(r["high"] - r["win_rate"], r["win_rate"] - r["low"]) for r in rates) <= 0.02


def test_an_interrupted_table_has_not_stopped():
    table = toy.table()
    run = toy.run([table], stopping=Stopping(None, 1, 10_000), complete=False)
    assert not is_settled(Tally(table), run.stopping, 1)
    assert "No table has stopped yet" in printout(Analysis(run, [toy.played(table, 100)])).heading
