"""Findings that differ between line-ups of equal players."""

import json
import re
from dataclasses import replace

import pytest

from reports.render import heading
from reports.render.frames import frames
from reports.render.sections import sections
from reports.render.summary import summarize
from reports.stats.analysis import Analysis

from . import synthetic as toy

DEPENDS = "it depends on who plays"


def as_variants(tables):
    return [
        replace(t, varied={}, variant="big", base=t.index - 1, changes=t.varied)
        if t.index % 2
        else replace(t, varied={})
        for t in tables
    ]


def study(ends, deals=(1500, 1500), seed=0, variants=False):
    """`ends` says how `good` plays with small stocks and with large ones, and then how `expert` does."""
    tables = toy.crossed([["good"], ["expert"]], {"stock": [10, 30]})
    tables = as_variants(tables) if variants else tables
    tallies = [toy.played(t, deals[t.lineup], seed, **how) for t, how in zip(tables, ends, strict=True)]
    return toy.run(tables), tallies


def lengths(good, expert):
    return [{"turns": 60 + change} for change in (0, good, 0, expert)]


def flagged(ends, deals, trials):
    found = (Analysis(*study(ends, deals, seed)).depends_on_players for seed in range(trials))
    return sum(map(bool, found)) / trials


@pytest.mark.slow
@pytest.mark.parametrize(
    "ends",
    [
        lengths(0, 0),
        lengths(5, 5),
        lengths(-6, -6),
        lengths(6, 9),
        [{"first_seat": odds, "stalls": stalls} for odds, stalls in [(1, 0.01), (3, 0.2)] * 2],
    ],
)
def test_like_effects_are_rarely_said_to_depend_on_who_plays(ends):
    assert flagged(ends, (400, 60), 100) <= 0.05


@pytest.mark.parametrize(("good", "expert"), [(4, -4), (-5, 0), (0, 5), (12, 27), (-27, -12)])
def test_opposite_and_doubled_effects_are_found(good, expert):
    assert flagged(lengths(good, expert), (2000, 1000), 10) == 1


@pytest.mark.parametrize(("good", "expert"), [(20, 35), (0.3, -0.3)])
def test_a_sure_difference_that_is_small_is_not_one(good, expert):
    assert flagged(lengths(good, expert), (100_000, 100_000), 1) == 0


@pytest.mark.parametrize("variants", [False, True])
@pytest.mark.parametrize(
    ("measure", "ends", "changes", "words"),
    [
        ("minutes", lengths(24, -16), (6, -4), "good .* 6 minutes longer.*; for expert .* 4 minutes shorter"),
        ("first_seat", [{}, {}, {}, {"first_seat": 3}], (0, 0.25), "expert .* advantage rises by about 2"),
        ("stalls", [{}, {"stalls": 0.3}, {}, {}], (0.3, 0), "good .* never finish rises .* hardly changes"),
    ],
)
def test_such_a_finding_is_in_the_summary_and_in_the_answer(measure, ends, changes, words, variants):
    summary = summarize(Analysis(*study(ends, (20_000, 5000), variants=variants)))
    (found,) = json.loads(json.dumps(summary, allow_nan=False))["depends_on_players"]
    assert found == {
        "setting": "big" if variants else "stock",
        "measure": measure,
        "lineups": [
            {"strategy": name} | dict.fromkeys(("change", "low", "high"), pytest.approx(change, 0.1, 0.04))
            for name, change in zip(("good", "expert"), changes, strict=True)
        ],
    }
    (told,) = (sentence for sentence in summary["answer"] if DEPENDS in sentence)
    assert re.search(words, told)
    assert ("never finish" in summary["answer"][0]) == (measure == "stalls")


def test_a_users_measure_can_depend_on_who_plays():
    tables = toy.crossed([["good"], ["expert"]], {"stock": [10, 30]})
    tables = [replace(table, own_measures=(toy.WILDS,)) for table in tables]
    logs = (toy.play(t, 500) | toy.own_columns(t, 500, wilds=(4, 6, 4, 2)[t.index]) for t in tables)
    summary = summarize(Analysis(toy.run(tables), [*map(toy.tally_of, tables, logs)]))
    assert [one["measure"] for one in summary["depends_on_players"]] == ["wilds"]


def test_like_findings_still_name_each_lineup():
    summary = summarize(Analysis(*study(lengths(40, 28))))
    assert summary["depends_on_players"] == []
    assert summary["answer"][0] == (
        "With 30-card stocks instead of 10: for good against itself, a game is about 10 minutes longer; "
        "for expert against itself, a game is about 7 minutes longer."
    )


def test_one_lineup_has_an_empty_list():
    table = toy.table()
    assert summarize(Analysis(toy.run([table]), [toy.played(table, 10)]))["depends_on_players"] == []


@pytest.mark.parametrize("is_expert", [False, True])
def test_lineups_are_compared_only_under_the_same_rules(is_expert):
    """With four players the stock works the other way, and the second line-up plays only with four."""
    tables = toy.crossed([["good"]], {"stock": [10, 20, 30], "players": [2, 4]})
    tables += [toy.table(["other"], 4, index=6 + n, lineup=1, varied={"stock": 10 + 10 * n}) for n in (0, 1)]

    def turns(table):
        return 90 + table.rules["stock"] * (4 if table.players == 2 or (table.lineup and is_expert) else -2)

    summary = summarize(Analysis(toy.run(tables), [toy.played(t, 3000, turns=turns(t)) for t in tables]))
    assert len(summary["depends_on_players"]) == is_expert
    opening = f"With 20-card stocks instead of 10, and 4 players, {DEPENDS}: "
    assert summary["answer"][0].startswith(opening) == is_expert


def test_the_answer_names_those_for_which_it_has_no_room():
    def lineup(number, name):
        base = toy.table([name], index=8 * number, lineup=number)
        variants = (
            {"index": base.index + n, "variant": f"v{n}", "changes": {"stock": n}} for n in range(1, 8)
        )
        return [base, *(toy.table([name], lineup=number, base=base.index, **one) for one in variants)]

    tables = lineup(0, "good") + lineup(1, "expert")
    tallies = [toy.played(t, 500, turns=60 + bool(t.variant) * (20, -20)[t.lineup]) for t in tables]
    summary = summarize(Analysis(toy.run(tables), tallies))
    assert len(summary["depends_on_players"]) == 7 and len(summary["answer"]) == 5
    assert all(DEPENDS in sentence for sentence in summary["answer"]) and "“v7”" in summary["answer"][-1]


def test_a_trends_sentence_sheet_chart_and_data_have_one_figure():
    run, tallies = study(lengths(24, -16), (100, 100))
    summary, frame = summarize(Analysis(run, tallies)), frames(Analysis(run, tallies))["trends"]
    (section,) = (one for one in sections(Analysis(run, tallies)) if one.key == "trends")
    for lineup, shown in enumerate(summary["depends_on_players"][0]["lineups"]):
        figures = [shown[key] for key in ("change", "low", "high")]
        (trend,) = (
            one for one in summary["trends"] if (one["lineup"], one["measure"]) == (lineup, "minutes")
        )
        row = frame[frame.measure == "minutes"].iloc[lineup]
        (drawn,) = section.charts[0].series[lineup][1]
        assert figures == [trend["change"], trend["low"], trend["high"]] == [row.change, row.low, row.high]
        assert figures == [drawn.value, drawn.low, drawn.high]
        assert section.sheets[0].rows[lineup][2].startswith(f"{figures[0]:+.1f} ±")
        assert f"about {abs(figures[0]):.0f} minutes" in summary["answer"][0]


def test_the_ends_of_a_span_are_in_the_summary():
    tables = toy.crossed([["a"]], {"refill": [False, True], "players": [2, 4]})
    tallies = [toy.played(table, 1000, turns=40 if table.index in (0, 3) else 60) for table in tables]
    steps = summarize(Analysis(toy.run(tables), tallies))["trends"][0]["singled_out"]
    assert [(one["base"], one["table"], round(one["change"])) for one in steps] == [(1, 3, -5), (0, 2, 5)]


def test_what_to_play_answers_for_each_kind_of_player():
    lineups = [["good"], ["good", "weak"], ["expert"], ["expert", "good"]]
    tables = toy.crossed(lineups, {"stock": [10, 20, 30]})

    def how(table):
        stock, is_expert = table.rules["stock"], table.lineup > 1
        stalls = 0.004 * (stock == 10)
        return {
            "turns": stock * (1 if is_expert else 3),
            "strengths": [60 / stock if is_expert else stock / 5, 1],
            "stalls": stalls,
        }

    run, tallies = toy.run(tables), [toy.played(table, 3000, **how(table)) for table in tables]
    chosen = {
        (c["strategy"], c["minutes"]): c["settings"]["stock"]
        for c in summarize(Analysis(run, tallies))["what_to_play"]
    }
    assert chosen == {
        **{("good", 10): 10, ("good", 20): 20, ("good", 30): 30},
        **{("expert", minutes): 10 for minutes in (5, 10, 20, 30)},
    }
    rows = heading.lead_sheet(Analysis(run, tallies)).rows
    assert [row[0] for row in rows] == ["good against itself", "", "", "expert against itself"]
    assert re.fullmatch(r"10-card stocks \(0\.\d% unfinished; 4 min\)", rows[-1][-1])


def test_going_first_has_a_later_sentence_unless_it_depends_on_who_plays():
    ends = [how | {"first_seat": odds} for how, odds in zip(lengths(24, -16), (1, 3, 1, 3), strict=True)]
    first, second, *_ = summarize(Analysis(*study(ends)))["answer"]
    assert DEPENDS in first and "first player" not in first
    assert DEPENDS not in second and "first player's advantage rises" in second


def test_a_handicap_that_grows_is_not_told_as_only_a_smaller_advantage():
    summary = summarize(
        Analysis(*study([{"first_seat": odds} for odds in (2 / 3, 1 / 4)] * 2, (20_000, 20_000)))
    )
    assert re.search(
        r"advantage falls by about 2\d games in 100, from -10 to -30", " ".join(summary["answer"])
    )
