from itertools import combinations, product

import numpy as np
import pytest

from reports.intervals import Confidence
from reports.ratings import ELO, ratings
from reports.summary import summarize
from reports.tally import Tally

from . import synthetic as toy

STRENGTHS = {"a": 1, "b": 4, "c": 2, "d": 8}
LOGS = np.log(list(STRENGTHS.values()))
TRUE_RATINGS = dict(zip(STRENGTHS, ELO * (LOGS - LOGS.mean()), strict=True))


def groups(names, size=2):
    return [toy.table(group, index=index) for index, group in enumerate(combinations(names, size))]


def strengths(table):
    return [STRENGTHS[entrant.label] for entrant in table.entrants]


def summary_of(tables, tallies):
    return summarize(toy.run(tables, kind="tournament"), tallies)


@pytest.mark.parametrize("size", [2, 3])
def test_rating_intervals_cover_the_true_strengths(size):
    tables, hits = groups(STRENGTHS, size), []
    for seed in range(150):
        tallies = [toy.played(table, 200, seed, strengths=strengths(table), luck=0.9) for table in tables]
        rated = ratings(list(STRENGTHS), tallies, Confidence())
        hits += [rated[name].low <= truth <= rated[name].high for name, truth in TRUE_RATINGS.items()]
    assert np.mean(hits) == pytest.approx(0.95, abs=0.03)


def test_the_matrix_is_in_order_of_rating_and_agrees_with_the_tables():
    tables = groups(STRENGTHS)
    summary = summary_of(tables, [toy.played(table, 1000, strengths=strengths(table)) for table in tables])
    (tournament,) = summary["tournaments"]
    assert [rating["name"] for rating in tournament["ratings"]] == ["d", "b", "c", "a"]
    d_against_a = summary["tables"][2]["strategies"][1]
    assert tournament["matrix"][0][3] == {key: d_against_a[key] for key in ("win_rate", "low", "high")}
    assert tournament["cycles"] == []
    assert summary["verdict"][0].startswith("d is the best")


@pytest.mark.parametrize("names", ["abc", "abcd"])
def test_a_cycle_is_reported(names):
    beats = set(zip(names, names[1:] + names[0], strict=True))
    tables, tallies = groups(names), []
    for table in tables:
        first, second = (entrant.label for entrant in table.entrants)
        odds = [1 + ((first, second) in beats), 1 + ((second, first) in beats)]
        tallies.append(toy.played(table, 1000, strengths=odds))
    summary = summary_of(tables, tallies)
    (cycle,) = summary["tournaments"][0]["cycles"]
    assert set(zip(cycle, cycle[1:] + cycle[:1], strict=True)) == beats
    assert "There is a cycle" in summary["verdict"][1]


def test_a_clean_sweep_gets_a_finite_but_vague_rating():
    tables = groups("ab")
    best = ratings("ab", [toy.played(tables[0], 1000, strengths=[1, 1e-12])], Confidence())["a"]
    assert 400 < best.value < 1000
    assert best.high - best.low > 200


def test_there_are_no_ratings_until_the_tables_link_everyone():
    tables = groups("abcd")
    tallies = [toy.played(table, 100) if table.index in (0, 5) else Tally(table) for table in tables]
    assert {rating["rating"] for rating in summary_of(tables, tallies)["tournaments"][0]["ratings"]} == {None}


def test_each_setting_is_a_tournament_of_its_own():
    settings = product([10, 30], combinations("abc", 2))
    tables = [toy.table(pair, index=i, varied={"stock": stock}) for i, (stock, pair) in enumerate(settings)]
    tallies = [toy.played(t, 500, strengths=[2, 1] if t.rules["stock"] == 10 else [1, 2]) for t in tables]
    found = summary_of(tables, tallies)["tournaments"]
    assert [(t["varied"]["stock"], t["ratings"][0]["name"]) for t in found] == [(10, "a"), (30, "c")]
