from itertools import combinations, permutations, product

import numpy as np
import pytest

from reports.render.summary import summarize
from reports.render.terminal import printout
from reports.stats.analysis import Analysis
from reports.stats.intervals import Confidence
from reports.stats.tally import Tally
from reports.stats.tournaments import ELO, ratings

from . import synthetic as toy

STRENGTHS = {"a": 1, "b": 4, "c": 2, "d": 8}
LOGS = np.log(list(STRENGTHS.values()))
TRUE_RATINGS = dict(zip(STRENGTHS, ELO * (LOGS - LOGS.mean()), strict=True))


def groups(names, size=2):
    return [toy.table(group, index=index) for index, group in enumerate(combinations(names, size))]


def strengths(table):
    odds = STRENGTHS | {"never": 1e-40, "nor": 1e-80, "always": 1e40, "seldom": 0.004}
    return [odds[entrant.label] for entrant in table.entrants]


def pairings(names):
    """Every way to split every four into two sides."""
    seats = [
        order for a, b, c, d in combinations(names, 4) for order in ((a, b, c, d), (a, c, b, d), (a, b, d, c))
    ]
    return [toy.partnered(order, index=index) for index, order in enumerate(seats)]


def play(tables, deals=300, seed=0):
    """A table's games depend on who plays, and not on its place in the list."""
    return [
        toy.played(t, deals, seed, strengths=strengths(t), dice=sum(ord(e.label[0]) for e in t.entrants))
        for t in tables
    ]


def rated(tables, deals=300, seed=0):
    names = {entrant.label for table in tables for entrant in table.entrants}
    return ratings(list(names), play(tables, deals, seed), Confidence())


def summary_of(tables, tallies):
    return summarize(Analysis(toy.run(tables, kind="tournament"), tallies))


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


def test_rating_intervals_cover_with_partners():
    hits = []
    for seed in range(100):
        found = rated(pairings("abcd"), 60, seed)
        hits += [found[name].low <= truth <= found[name].high for name, truth in TRUE_RATINGS.items()]
    assert np.mean(hits) == pytest.approx(0.95, abs=0.03)


def test_ratings_do_not_depend_on_the_order_of_names_or_tables():
    tallies = play(groups([*STRENGTHS, "never", "nor"]))
    expected = ratings([*STRENGTHS, "never", "nor"], tallies, Confidence())
    for names in permutations(STRENGTHS):
        found = ratings(["nor", *names, "never"], tallies[::-1], Confidence())
        assert list(found) == list(expected) == ["d", "b", "c", "a", "never", "nor"]
        assert [r.high for r in found.values()] == pytest.approx([r.high for r in expected.values()])


@pytest.mark.parametrize("size", [2, 3])
@pytest.mark.parametrize("others", [["never"], ["always"], ["never", "nor"]])
def test_a_player_who_never_wins_or_never_loses_changes_nobody_else(size, others):
    alone, joined = rated(groups("abc", size)), rated(groups([*"abc", *others], size))
    assert {name: joined[name] for name in "abc"} == alone
    assert {joined[name].bound for name in others} == {"at_least" if others == ["always"] else "at_most"}


def test_a_player_who_seldom_wins_does_not_set_the_scale():
    alone, joined = rated(groups("abc"), 2000), rated(groups([*"abc", "seldom"]), 2000)
    assert not joined["seldom"].bound and not joined["seldom"].in_mean
    for name, rating in alone.items():
        assert (joined[name].low, joined[name].high) == pytest.approx((rating.low, rating.high), abs=2)


def test_a_clean_sweep_gives_a_bound_that_moves_away_with_the_games():
    tables = groups(["never", "a"])
    few, many = (summary_of(tables, play(tables, deals)) for deals in (100, 10_000))
    for summary, deals in ((few, 100), (many, 10_000)):
        best, worst = summary["tournaments"][0]["ratings"]
        assert (best["name"], best["rating"], worst["low"], worst["bound"]) == ("a", 0, None, "at_most")
        assert worst["high"] == pytest.approx(-ELO * np.log(deals / 1.96**2), abs=0.1)
        assert summary["verdict"][0].startswith("a is the best and beats")


def test_partners_who_never_swap_get_no_ratings_but_their_sides_are_compared():
    tables = pairings("abcd")[:1]
    summary = summary_of(tables, play(tables))
    (tournament,) = summary["tournaments"]
    assert {rating["rating"] for rating in tournament["ratings"]} == {None}
    assert tournament["matrix"][0][2]["win_rate"] is None
    assert summary["verdict"][1].startswith("b with d beats a with c")


def test_nothing_is_claimed_of_pairs_that_never_met():
    tables = [toy.table(["c", rival], index=3 * index + 1) for index, rival in enumerate("abd")]
    summary = summary_of(tables, play(tables, 3000))
    (tournament,) = summary["tournaments"]
    assert {r["name"]: r["rating"] for r in tournament["ratings"]} == pytest.approx(TRUE_RATINGS, abs=15)
    assert [cell["win_rate"] is None for cell in tournament["matrix"][0]] == [True, True, False, True]
    standing, caution = summary["verdict"]
    assert standing.endswith("beats a; loses to d and b.")
    assert caution.startswith("d, b and a did not play each other")


def test_variants_find_their_bases_when_tables_are_left_out():
    tables = [toy.table("ab", index=4), toy.table("ab", index=5, variant="v", base=4, changes={"stock": 9})]
    shown = printout(Analysis(toy.run(tables, kind="tournament"), play(tables)))
    assert shown.sheets[0].rows == [["v", "9-card stocks instead of 30"]]


def test_a_tournament_that_nobody_won_says_so():
    tables = groups("abc")
    verdict = summary_of(tables, [toy.played(table, 50, stalls=1) for table in tables])["verdict"]
    assert [sentence.partition(":")[0] for sentence in verdict] == ["Nobody won", "There are no ratings"]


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
