"""What seldom happens gets an interval that covers it, or none."""

import numpy as np
import pytest
from scipy import stats

from reports.model import OwnMeasureInfo
from reports.render.summary import summarize
from reports.render.terminal import printout
from reports.stats.analysis import Analysis
from reports.stats.intervals import Confidence, Sample, Unmeasured
from reports.stats.results import TableResult
from reports.stats.tally import Tally

from . import synthetic as toy
from .test_intervals import covers
from .test_variant_verdicts import tables_for

RARE = OwnMeasureInfo("rare", "Rare", "whole", per_seat=True)
TINY = OwnMeasureInfo("tiny", "Tiny", "fraction", per_seat=False)
DEALS = 250


@pytest.mark.slow
@pytest.mark.parametrize(
    ("events", "usual", "size"), [(0.3, 0, 100), (6, 7, -100), (15, 0, 100), (40, 0, 100)]
)
def test_a_rare_number_is_covered_or_not_measured(events, usual, size):
    """`events` are expected in each seat. Their sizes vary, and the variant has twice as many."""
    tables = tables_for({"v": {"stock": 1}}, lineups=["ab"], own_measures=(RARE,))
    run, log, rng = toy.run(tables), toy.play(tables[0], DEALS), np.random.default_rng(0)
    chance, found = events / (2 * DEALS), []

    def tally(table):
        shape = (3, 2 * DEALS)
        hit = rng.geometric(0.2, shape) * (rng.random(shape) < chance * (1 + table.index))
        columns = {f"rare_{seat}": usual + size // 5 * hit[seat] for seat in (0, 1)}
        return toy.tally_of(table, log | columns | {"lead_changes": hit[2]})

    for _ in range(200):
        tallies = {table.index: tally(table) for table in tables}
        result, change = (
            TableResult(run, tallies[0]),
            Analysis(run, [*tallies.values()]).comparisons[0].effect("rare").change,
        )
        own = result.own[RARE]
        found.append([own[None], own[1], own["a"], result.measures["lead_changes"], change])
    truths = [*[usual + size * chance] * 3, 5 * chance, size * chance]
    for estimates, truth in zip(zip(*found, strict=True), truths, strict=True):
        assert np.mean([covers(one, truth) for one in estimates]) >= 0.94
        assert all(one.high > one.low for one in estimates)
        assert np.mean([isinstance(one, Unmeasured) for one in estimates]) <= (events < 40)


def test_a_rare_share_is_covered_however_few_events_are_expected():
    counts = np.arange(60)
    found = [Confidence().estimate(Sample(k / 500, k / 500 * (1 - k / 500), 500, 0, 1)) for k in counts]
    for share in np.geomspace(0.01, 10, 200) / 500:
        assert stats.binom.pmf(counts, 500, share) @ [covers(one, share) for one in found] >= 0.95


@pytest.mark.parametrize(
    ("value", "shown"),
    [
        (0.00004, "0.00004 (never varied)"),
        (3e-9, "0.000000003 (never varied)"),
        (0, "0 (too rare to measure)"),
    ],
)
def test_a_number_that_did_not_vary_has_its_value_and_no_interval(value, shown):
    table = toy.table("a", own_measures=(TINY,))
    tallies = [toy.tally_of(table, toy.play(table, 500) | {"tiny": np.full(500, float(value))})]
    found = summarize(Analysis(toy.run([table]), tallies))["tables"][0]["measures"]["tiny"]
    assert found == {"value": pytest.approx(value, abs=1e-15), "low": None, "high": None}
    assert printout(Analysis(toy.run([table]), tallies)).sheets[-1].rows == [["Tiny", shown]]


@pytest.mark.parametrize(
    ("before", "after", "verdict", "words"),
    [
        (0, 0, "unclear", "tiny 0 (too rare to measure)"),
        (5, 5, "negligible", "No change that matters"),
        (0.00004, 0.00007, "changed", "tiny rises by about 0.00003"),
    ],
)
def test_a_variant_is_cleared_of_moving_a_constant_but_not_what_never_happened(before, after, verdict, words):
    tables = tables_for({"v": {"stock": 1}}, lineups=["a"], own_measures=(TINY,))
    logs = [toy.play(t, 3000, dice=0, turns=60 - t.index / 10) for t in tables]
    logs = [log | {"tiny": np.full(3000, float(one))} for log, one in zip(logs, (before, after), strict=True)]
    summary = summarize(Analysis(toy.run(tables), list(map(toy.tally_of, tables, logs))))
    assert summary["comparisons"][0]["verdict"] == verdict
    assert words in summary["verdict"][0]


@pytest.mark.parametrize("events", [9, 10])
def test_batches_do_not_change_what_is_too_rare(events):
    table = toy.table("a", own_measures=(TINY,))
    log = toy.play(table, 100) | {"tiny": np.pad(np.arange(1.0, events + 1), (0, 100 - events))}
    parts = Tally(table)
    for deal in range(100):
        parts.add(toy.rows(log, slice(deal, deal + 1)))
    whole, pieces = (
        TableResult(toy.run([table]), t).measures["tiny"] for t in (toy.tally_of(table, log), parts)
    )
    assert whole == pieces
    assert isinstance(whole, Unmeasured) == (events < 10)
