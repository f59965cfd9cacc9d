import json
import re
from dataclasses import replace

import pytest

from reports.model import EntrantInfo, Pace
from reports.render.summary import summarize
from reports.render.terminal import printout
from reports.stats.analysis import Analysis
from reports.stats.tally import Tally

from . import synthetic as toy


def shown(tables, deals, how=lambda _: {}, **fields):
    return printout(
        Analysis(toy.run(tables, **fields), [toy.played(table, deals, **how(table)) for table in tables]),
        full=True,
    )


def figures(sentence):
    """Each value that has an interval, with it."""
    found = re.findall(r"([-+]?[\d.]+)(?:[a-z% ]| 100)* \(([-+]?[\d.]+) to ([-+]?[\d.]+)\)", sentence)
    return [tuple(map(float, numbers)) for numbers in found]


def rates(sentence):
    return [float(number) for number in re.findall(r"([\d.]+)%", sentence)]


def test_a_varied_rule_gets_its_effect_on_length_and_on_skill():
    tables = toy.crossed([["good"], ["good", "weak"]], {"stock": [30, 15, 20]})
    first = shown(
        tables, 30_000, lambda t: {"turns": 8 * t.rules["stock"], "strengths": [t.rules["stock"] / 10, 1]}
    ).verdict[0]
    assert first == (
        "With 30-card stocks instead of 15, a game is about 30 minutes longer, and skill counts for more, "
        "by about 100% (95 to 104): the better player wins 3.0 times as often as each rival, instead of 1.5."
    )


def test_a_skipped_table_does_not_tilt_an_average():
    tables = toy.crossed([["a"]], {"stock": [15, 30], "players": [2, 6]})[:3]
    first = shown(
        tables, 1000, lambda table: {"turns": 100 * table.players + 4 * table.rules["stock"]}
    ).verdict[0]
    assert re.match(
        r"With 30-card stocks instead of 15, and 2 players, a game is about 1[4-6] minutes", first
    )


def test_an_average_of_opposite_effects_says_so():
    tables = toy.crossed([["a"]], {"refill": [False, True], "players": [2, 4]})
    first = shown(tables, 1000, lambda table: {"turns": 40 if table.index in (0, 3) else 60}).verdict[0]
    assert "from 5 minutes shorter to 5 minutes longer, depending on the other rules" in first


@pytest.mark.parametrize(
    ("handicaps", "best", "remark"),
    [
        ([0, 5, 10, 15], 10, "fair share is 50%."),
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
    assert f"most even with {best} extra cards for parent" in first
    assert remark in first


@pytest.mark.parametrize(
    ("handicaps", "best", "remark"),
    [
        ([-20, -8, 0], -8, "The even handicap lies between -20 and -8."),
        ([-4, -2, 0], -4, "child wins too rarely: try a handicap below -4."),
        ([-20, -15], -15, "child still wins too often: try a handicap above -15."),
    ],
)
def test_a_handicap_below_zero_is_explained(handicaps, best, remark):
    tables = toy.crossed([["child", "parent"]], {"child.handicap": handicaps})
    first = shown(
        tables, 3000, lambda t: {"strengths": [1, 1.2 ** (10 + t.varied["child.handicap"])]}
    ).verdict[0]
    assert f"most even with {-best} cards fewer for child" in first
    assert first.endswith(remark)


def test_the_table_nearest_a_wanted_length_is_named_unless_it_is_broken():
    tables = toy.crossed([["a"]], {"stock": [10, 28, 30, 40]})

    def how(table):
        return {"turns": 4 * table.rules["stock"], "stalls": 0.2 * (table.rules["stock"] == 30)}

    assert "with 28-card stocks:" in shown(tables, 500, how, target_minutes=30, pace=Pace(15, 0)).verdict[1]
    assert "No setting comes within 10%" in shown(tables, 500, how, target_minutes=90).verdict[1]


@pytest.mark.parametrize(
    ("power", "conclusion"), [(1, "matters more on the bigger"), (0, "not enough games")]
)
def test_forgetting_is_compared_between_the_smallest_and_the_largest_grid(power, conclusion):
    tables = toy.crossed([["a", "b"]], {"levels": [2, 4], "columns": [3, 5], "a.forget": [0, 0.1]})

    def how(table):
        cells = table.rules["levels"] * table.rules["columns"]
        return {"strengths": [1, 1 + table.varied["a.forget"] * cells**power]}

    first = shown(tables, 1000, how).verdict[0]
    assert re.search("a's win rate .* on 2×3 grids and by .* on 4×5", first)
    assert conclusion in first


@pytest.mark.parametrize(
    ("odds", "opening", "size"),
    [
        (1.5, "is an advantage", "an extra 10 games in 100"),
        (0.7, "is a handicap", "costs 9 games in 100"),
        (1, "hardly", "under 1 game in 100"),
    ],
)
def test_going_first(odds, opening, size):
    last = shown([toy.table(["a"])], 50_000, lambda _: {"first_seat": odds}).verdict[-1]
    assert last.startswith(f"Going first {opening}")
    assert size in last


def test_only_a_table_with_over_one_percent_of_stalls_is_broken():
    tables = toy.crossed([["a"]], {"stock": [10, 30]})
    (warning,) = shown(tables, 20_000, lambda table: {"stalls": table.rules["stock"] / 2000}).warnings
    assert re.match(
        r"Too many games never finish: 1 game in [67]0 with 30-card stocks \([^)]* table 1\)\.$",
        warning,
    )


def test_the_heading_names_players_partners_and_house_rules():
    entrants = (EntrantInfo("parent", "planner", 2), EntrantInfo("child", "greedy:slip=0.2", 2))
    table = toy.table(players=4, entrants=entrants, seatings=((0, 1, 0, 1), (1, 0, 1, 0)), sides=(0, 1, 0, 1))
    heading = shown([replace(table, rules={**table.rules, "stock": 10})], 10).heading
    for words in (
        "parent against child",
        "child is greedy (“slip” at 0.2)",
        "10-card stocks",
        "0+2, 1+3",
        "child with child",
    ):
        assert words in heading
    assert "a against itself" in shown([toy.table(["a"])], 10).heading


def test_a_default_that_differs_between_tables_gets_a_column():
    two, six = toy.crossed([["a"]], {"players": [2, 6]})
    found = shown([two, replace(six, rules={**six.rules, "stock": 20})], 10)
    assert [row[1:3] for row in (found.sheets[0].header, *found.sheets[0].rows)] == [
        ["Players", "Cards in a stock"],
        ["2", "30"],
        ["6", "20"],
    ]
    assert "and so 20-card stocks" in found.verdict[0]


def test_200_tables_are_cut_to_a_screen():
    tables = toy.crossed([["a", "b"]], {"stock": range(1, 51), "levels": range(2, 6)})
    run, tallies = toy.run(tables), [toy.played(table, 5) for table in tables]
    found = printout(Analysis(run, tallies))
    assert "all 2,000 games" in found.left_out
    assert sum(len(sheet.rows) for sheet in found.sheets) + len(found.verdict) < 15
    assert len(printout(Analysis(run, tallies), full=True).sheets[0].rows) == 200


@pytest.mark.parametrize("kind", ["run", "compare", "tournament"])
@pytest.mark.parametrize("deals", [(0, 0), (0, 1), (1, 0), (1, 1), (2, 300)])
def test_an_unfinished_run_gives_strict_json_of_the_same_shape(kind, deals):
    tables = [toy.table(), toy.table(index=1, variant="short", base=0, changes={"stock": 10})]
    run = toy.run(tables, kind=kind, complete=False)
    tallies = [toy.played(t, count) if count else Tally(t) for t, count in zip(tables, deals, strict=True)]
    summary = json.loads(json.dumps(summarize(Analysis(run, tallies)), allow_nan=False))
    assert summary["tables"][0].keys() == summary["tables"][1].keys()
    assert [table["deals"] for table in summary["tables"]] == list(deals)
    assert "unfinished" in summary["warnings"][0]
    assert not re.search(r"\b(nan|inf|None)\b", repr(printout(Analysis(run, tallies))))


def test_a_gain_for_the_weaker_player_is_not_called_skill():
    tables = toy.crossed([["weak", "good"]], {"stock": [10, 30]})
    first = shown(tables, 2000, lambda table: {"strengths": [1, table.rules["stock"] / 5]}).verdict[0]
    assert "weak's win rate relative to a fair share falls" in first


def test_a_tournament_shows_a_default_that_differs_between_its_settings():
    two, six = toy.crossed([["a", "b"]], {"players": [2, 6]})
    found = shown([two, replace(six, rules={**six.rules, "stock": 20})], 10, kind="tournament")
    assert found.sheets[-1].rows == [["2 players", "30-card stocks"], ["6 players", "20-card stocks"]]


def test_one_name_with_other_parameters_in_another_lineup_is_told_apart():
    forgetful = (EntrantInfo("a", "a:forget=0.03,slip=0.1", 2),)
    tables = [toy.table(["a"]), toy.table(["a"], index=1, lineup=1, entrants=forgetful, varied={"slip": 0.1})]
    heading = shown(tables, 10).heading
    assert heading.startswith("Toy: a against itself; a (“forget” at 0.03) against itself\n")
    assert "a is" not in heading
