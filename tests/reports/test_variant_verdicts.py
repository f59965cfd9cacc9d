from itertools import product

import pytest

from reports.render.summary import summarize
from reports.render.terminal import printout
from reports.stats.analysis import Analysis

from . import synthetic as toy


def tables_for(variants, lineups=(("good",), ("good", "weak")), **fields):
    entries = [(None, None), *variants.items()]
    return [
        toy.table(
            labels,
            (changes or {}).get("players"),
            index=index,
            lineup=lineup,
            variant=name,
            changes=changes,
            base=lineup * len(entries) if name else None,
            **fields,
        )
        for index, ((lineup, labels), (name, changes)) in enumerate(product(enumerate(lineups), entries))
    ]


def summary_of(tables, deals, how):
    return summarize(
        Analysis(toy.run(tables, kind="compare"), [toy.played(t, deals, **how(t)) for t in tables])
    )


@pytest.mark.slow
def test_twenty_variants_with_no_effect_rarely_show_one():
    tables = tables_for({f"v{n}": {"stock": n} for n in range(20)}, lineups=[["a", "b"]])
    run, deals, trials = toy.run(tables), 64, 200
    false_alarms = 0
    logs = [toy.play(table, deals * trials, stalls=0.1) for table in tables]
    for trial in range(trials):
        games = slice(2 * deals * trial, 2 * deals * (trial + 1))
        tallies = {
            t.index: toy.tally_of(t, toy.rows(log, games)) for t, log in zip(tables, logs, strict=True)
        }
        false_alarms += any(
            comparison.verdict == "changed" for comparison in Analysis(run, [*tallies.values()]).comparisons
        )
    assert false_alarms / trials <= 0.05


def test_the_four_verdicts_are_told_apart():
    variants = {
        "short": {"stock": 15},
        "tiny": {"stock": 29},
        "noisy": {"levels": 3},
        "unmet": {"refill": False},
    }
    tables = tables_for({**variants, "same": {}}, try_instead="random")

    def how(table):
        turns = {"short": 30, "tiny": 59.7}.get(table.variant, 60)
        return {"turns": turns, "strengths": [2 if turns == 30 else 3, 1], "dice": table.rules["levels"]}

    summary = summary_of(tables, 3000, how)
    found = {comparison["variant"]: comparison for comparison in summary["comparisons"]}
    verdicts = [comparison["verdict"] for comparison in found.values()]
    assert verdicts == ["changed", "negligible", "unclear", "never_met", "identical"]

    effects = found["short"]["effects"]
    assert effects["turns"]["low"] < -30 < effects["turns"]["high"]
    assert effects["skill"]["change"] == pytest.approx(2 / 3 - 3 / 4, abs=0.015)
    assert [effects[name]["table"] for name in ("minutes", "first_seat", "stalls", "skill")] == [1, 1, 1, 7]
    assert effects["stalls"]["low"] < effects["stalls"]["change"] == 0 < effects["stalls"]["high"]
    for effect in found["same"]["effects"].values():
        assert effect["change"] == effect["low"] == effect["high"] == 0

    short, tiny, noisy, unmet, *_ = summary["verdict"]
    assert short.startswith("With “short”, a game is about 8 minutes shorter (45%)")
    assert "skill counts for less" in short
    assert tiny.startswith("No change that matters from “tiny”")
    assert noisy.startswith("Not enough games to tell what “noisy”")
    assert "never meet “unmet”" in unmet
    assert unmet.endswith("try random.")


def test_a_rule_that_only_one_lineup_meets_is_flagged_for_the_other():
    tables = tables_for({"rare": {"refill": False}}, try_instead="random")
    summary = summary_of(tables, 500, lambda table: {"dice": table.index == 3})
    assert any(
        "(good against itself) rarely or never meet “rare”" in sentence for sentence in summary["verdict"]
    )


def test_skill_is_measured_from_each_tables_own_fair_share():
    tables = tables_for({"four": {"players": 4}}, lineups=[["good", "weak"]])
    skill = summary_of(tables, 4000, lambda _: {"strengths": [2, 1]})["comparisons"][0]["effects"]["skill"]
    assert (skill["before"], skill["after"]) == pytest.approx((2 / 3 - 1 / 2, 2 / 5 - 1 / 4), abs=0.015)


def test_habits_are_ranked_by_what_they_are_worth():
    strengths = {None: 4, "no digging": 3, "no blocking": 1}
    habits = {"no digging": {"good.dig": False}, "no blocking": {"good.block": False}}
    tables = tables_for(habits, lineups=[["weak", "good"]])
    summary = summary_of(tables, 4000, lambda table: {"strengths": [1, strengths[table.variant]]})
    changes = [comparison["effects"]["win_rate"]["change"] for comparison in summary["comparisons"]]
    assert changes == pytest.approx([-0.05, -0.3], abs=0.02)
    costs = [sentence.split(" costs good")[0] for sentence in summary["verdict"] if " costs good" in sentence]
    assert costs == ["Playing with “no blocking”", "Playing with “no digging”"]


def test_fixed_seats_claim_neither_skill_nor_a_first_seat_advantage():
    tables = tables_for({"short": {"stock": 15}}, lineups=[["a", "b"]], seatings=((0, 1),))
    summary = summary_of(tables, 2000, lambda _: {"first_seat": 2})
    assert list(summary["comparisons"][0]["effects"]) == ["minutes", "turns", "stalls", "win_rate"]
    assert [summary["tables"][0]["measures"][key]["value"] for key in ("first_seat", "skill")] == [None, None]
    assert not any("Going first" in sentence for sentence in summary["verdict"])
    assert "seats are fixed" in summary["verdict"][-1]


def test_the_terminal_shows_a_default_that_moves_with_a_variant():
    base = toy.table(["a"])
    six = toy.table(
        ["a"], 6, index=1, variant="six", base=0, changes={"players": 6}, rules={**base.rules, "stock": 20}
    )
    shown = printout(Analysis(toy.run([base, six]), [toy.played(base, 10), toy.played(six, 10)]))
    assert shown.sheets[0].rows == [["six", "6 players instead of 2; 20-card stocks instead of 30"]]


def test_a_variant_is_unclear_until_both_its_lineups_have_played():
    tables = tables_for({"tiny": {"stock": 29}})
    tallies = {
        table.index: toy.played(table, 2000, dice=0, turns=60 - table.index / 10) for table in tables[:2]
    }
    (comparison,) = Analysis(toy.run(tables), [*tallies.values()]).comparisons
    assert {effect.verdict for effect in comparison.effects} == {"negligible"}
    assert comparison.verdict == "unclear"
