import json
import re
from dataclasses import replace

import pytest

from reports.model import Entrant, Pace
from reports.render.summary import summarize
from reports.render.terminal import printout
from reports.stats.tally import Tally

from . import synthetic as toy


def shown(tables, deals, how=lambda _: {}, **fields):
    return printout(toy.run(tables, **fields), [toy.played(table, deals, **how(table)) for table in tables])


def figures(sentence):
    """Each value with its interval."""
    found = re.findall(r"([-+]?[\d.]+)[a-z% ]* \(([-+]?[\d.]+) to ([-+]?[\d.]+)\)", sentence)
    return [tuple(map(float, numbers)) for numbers in found]


def test_a_varied_rule_gets_its_effect_on_length_and_on_skill():
    tables = toy.crossed([["good"], ["good", "weak"]], {"stock": [30, 15, 20]})
    verdict = shown(
        tables, 3000, lambda t: {"turns": 2 * t.rules["stock"], "strengths": [t.rules["stock"] / 10, 1]}
    )
    first = verdict.verdict[0]
    assert first.startswith("Going from stock=15 to 30 lengthens a game of good self-play by")
    assert "raises what skill is worth" in first
    (minutes, *_), (skill, *_) = figures(first)
    assert (minutes, skill) == (pytest.approx(7.5, abs=0.2), pytest.approx(15, abs=2))


def test_a_skipped_table_does_not_tilt_an_average():
    tables = toy.crossed([["a"]], {"stock": [15, 30], "players": [2, 6]})[:3]
    first = shown(
        tables, 1000, lambda table: {"turns": 100 * table.players + 4 * table.rules["stock"]}
    ).verdict[0]
    assert figures(first)[0][0] == pytest.approx(15, abs=2)
    assert first.endswith("with players=2.")


def test_an_average_of_opposite_effects_says_so():
    tables = toy.crossed([["a"]], {"refill": [False, True], "players": [2, 4]})
    first = shown(tables, 1000, lambda table: {"turns": 40 if table.index in (0, 3) else 60}).verdict[0]
    assert "can shorten or lengthen" in first
    assert [value for value, *_ in figures(first)] == pytest.approx([-5, 5], abs=0.4)


@pytest.mark.parametrize(
    ("handicaps", "best", "remark"),
    [
        ([0, 5, 10, 15], 10, "fair share is 50.0%."),
        ([0, 8, 20], 8, "lies between 8 and 20."),
        ([0, 2, 4], 4, "never gets to even, and parent still wins too often: try a larger handicap."),
        ([15, 20], 15, "try a smaller handicap, or give one to the other side."),
    ],
)
def test_the_most_even_handicap_is_named(handicaps, best, remark):
    tables = toy.crossed([["child", "parent"]], {"parent.handicap": handicaps})
    first = shown(
        tables, 3000, lambda t: {"strengths": [1, 1.2 ** (10 - t.varied["parent.handicap"])]}
    ).verdict[0]
    assert f"most even at parent.handicap={best} (extra cards)" in first
    assert remark in first


@pytest.mark.parametrize(
    ("handicaps", "best", "remark"),
    [
        ([-20, -8, 0], -8, "The even point lies between -20 and -8."),
        ([-4, -2, 0], -4, "child wins too rarely: try a handicap below -4."),
        ([-20, -15], -15, "child still wins too often: try a handicap above -15."),
    ],
)
def test_a_handicap_below_zero_is_explained(handicaps, best, remark):
    tables = toy.crossed([["child", "parent"]], {"child.handicap": handicaps})
    first = shown(
        tables, 3000, lambda t: {"strengths": [1, 1.2 ** (10 + t.varied["child.handicap"])]}
    ).verdict[0]
    assert f"most even at child.handicap={best} (extra cards; below 0 means fewer)" in first
    assert first.endswith(remark)


def test_the_table_nearest_a_wanted_length_is_named_unless_it_is_broken():
    tables = toy.crossed([["a"]], {"stock": [10, 28, 30, 40]})

    def how(table):
        return {"turns": 4 * table.rules["stock"], "stalls": 0.2 * (table.rules["stock"] == 30)}

    assert "is stock=28:" in shown(tables, 500, how, target_minutes=30, pace=Pace(15, 0)).verdict[0]
    assert "No table comes within 10%" in shown(tables, 500, how, target_minutes=90).verdict[0]


@pytest.mark.parametrize(
    ("power", "conclusion"), [(1, "matters more on the bigger"), (0, "not enough games")]
)
def test_forgetting_is_compared_between_the_smallest_and_the_largest_grid(power, conclusion):
    tables = toy.crossed([["a", "b"]], {"levels": [2, 4], "columns": [3, 5], "a.forget": [0, 0.1]})

    def how(table):
        cells = table.rules["levels"] * table.rules["columns"]
        return {"strengths": [1, 1 + table.varied["a.forget"] * cells**power]}

    first = shown(tables, 1000, how).verdict[0]
    assert re.search("a's win rate .* on 2×3 and by .* on 4×5", first)
    assert conclusion in first


@pytest.mark.parametrize(
    ("odds", "opening"), [(1.5, "is an advantage"), (0.7, "is a handicap"), (1, "hardly")]
)
def test_going_first(odds, opening):
    last = shown([toy.table(["a"])], 50_000, lambda _: {"first_seat": odds}).verdict[-1]
    assert last.startswith(f"Going first {opening}")
    assert figures(last)[0][0] == pytest.approx(100 * odds / (1 + odds) - 50, abs=0.7)


def test_only_a_table_with_over_one_percent_of_stalls_is_broken():
    tables = toy.crossed([["a"]], {"stock": [10, 30]})
    (warning,) = shown(tables, 20_000, lambda table: {"stalls": table.rules["stock"] / 2000}).warnings
    assert re.match(r"1 table is broken.* table 1 \(a self-play, stock=30\).*cut short", warning)


def test_the_heading_names_players_partners_and_house_rules():
    entrants = (Entrant("parent", "planner", 2), Entrant("child", "greedy:slip=0.2", 2))
    table = toy.table(players=4, entrants=entrants, seatings=((0, 1, 0, 1), (1, 0, 1, 0)), sides=(0, 1, 0, 1))
    heading = shown([replace(table, rules={**table.rules, "stock": 10})], 10).heading
    for words in (
        "parent against child",
        "child is greedy:slip=0.2",
        "stock=10",
        "0+2, 1+3",
        "child with child",
    ):
        assert words in heading
    assert "a self-play" in shown([toy.table(["a"])], 10).heading


def test_a_default_that_differs_between_tables_gets_a_column():
    two, six = toy.crossed([["a"]], {"players": [2, 6]})
    found = shown([two, replace(six, rules={**six.rules, "stock": 20})], 10)
    assert [row[1:3] for row in (found.sheets[0].header, *found.sheets[0].rows)] == [
        ["players", "stock"],
        ["2", "30"],
        ["6", "20"],
    ]
    assert "which also sets stock=20" in found.verdict[0]


def test_200_tables_are_cut_to_a_screen():
    found = shown(toy.crossed([["a", "b"]], {"stock": range(1, 51), "levels": range(2, 6)}), 5)
    assert "of 200 rows" in found.sheets[0].title
    assert len(found.sheets[0].rows) + len(found.verdict) < 50


@pytest.mark.parametrize("kind", ["run", "compare", "tournament"])
@pytest.mark.parametrize("deals", [(0, 0), (0, 1), (1, 0), (1, 1), (2, 300)])
def test_an_unfinished_run_gives_strict_json_of_the_same_shape(kind, deals):
    tables = [toy.table(), toy.table(index=1, variant="short", base=0, changes={"stock": 10})]
    run = toy.run(tables, kind=kind, complete=False)
    tallies = [toy.played(t, count) if count else Tally(t) for t, count in zip(tables, deals, strict=True)]
    summary = json.loads(json.dumps(summarize(run, tallies), allow_nan=False))
    assert summary["tables"][0].keys() == summary["tables"][1].keys()
    assert [table["deals"] for table in summary["tables"]] == list(deals)
    assert "unfinished" in summary["warnings"][0]
    assert not re.search(r"\b(nan|inf|None)\b", repr(printout(run, tallies)))


def test_a_gain_for_the_weaker_player_is_not_called_skill():
    tables = toy.crossed([["weak", "good"]], {"stock": [10, 30]})
    first = shown(tables, 2000, lambda table: {"strengths": [1, table.rules["stock"] / 5]}).verdict[0]
    assert "lowers weak's win rate over the fair share" in first


def test_a_tournament_shows_a_default_that_differs_between_its_settings():
    two, six = toy.crossed([["a", "b"]], {"players": [2, 6]})
    found = shown([two, replace(six, rules={**six.rules, "stock": 20})], 10, kind="tournament")
    assert found.sheets[-1].rows == [["players=2", "stock=30"], ["players=6", "stock=20"]]


def test_one_name_with_other_parameters_in_another_lineup_is_told_apart():
    forgetful = (Entrant("a", "a:forget=0.03,slip=0.1", 2),)
    tables = [toy.table(["a"]), toy.table(["a"], index=1, lineup=1, entrants=forgetful, varied={"slip": 0.1})]
    heading = shown(tables, 10).heading
    assert heading.startswith("Toy: a self-play; a:forget=0.03 self-play\n")
    assert "a is" not in heading
