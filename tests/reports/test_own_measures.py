"""Users' own measures, and the moves that their rules overrule."""

import csv
import re
from dataclasses import replace

import numpy as np
import pytest

from reports.model import EntrantInfo, OwnMeasureInfo, RatioMeasure
from reports.render.frames import frames
from reports.render.page import write_report
from reports.render.sections import sections
from reports.render.summary import summarize
from reports.render.terminal import printout
from reports.stats import quantities
from reports.stats.analysis import RESERVED_KEYS, Analysis
from reports.stats.quantities import Paired
from reports.stats.results import TableResult
from reports.stats.tally import Tally

from . import synthetic as toy
from .synthetic import OWN, STUCK, SWING, WILDS
from .test_intervals import covers
from .test_report_page import Page, chart_text
from .test_variant_verdicts import tables_for

LATE = {"late": {"refill": False}}


def log_of(table, deals, seed=0, **how):
    """The games end alike at every table of a line-up."""
    return toy.play(table, deals, seed, dice=0) | toy.own_columns(table, deals, seed, **how)


def measured(table, deals, seed=0, **how):
    return toy.tally_of(table, log_of(table, deals, seed, **how))


def overruling(table, counts):
    """Each seat makes 20 moves a game, of which its entrant's count are overruled."""
    log = toy.play(table, 10, dice=0)
    for seat, entrants in enumerate(np.transpose(table.seatings)):
        log[f"overruled_{seat}"] = np.array(counts)[entrants[log["seating"]]]
        log[f"moves_{seat}"] = np.full(len(log["deal"]), 20)
    return toy.tally_of(table, log)


def test_the_means_are_those_of_the_log():
    table = toy.table("ab", 3, own_measures=OWN)
    log = log_of(table, 50)
    tallies = [toy.tally_of(table, log | {"wilds_3": log["deal"] * 0})]
    (found,) = summarize(Analysis(toy.run([table]), tallies))["tables"]
    wilds = np.column_stack([log[f"wilds_{seat}"] for seat in range(3)])
    seated = np.array(table.seatings)[log["seating"]]

    def means(entries):
        return pytest.approx([entry["measures"]["wilds"]["value"] for entry in entries])

    assert [wilds.mean()] == means([found])
    assert list(wilds.mean(axis=0)) == means(found["seats"])
    assert [wilds[seated == one].mean() for one in (0, 1)] == means(found["strategies"])
    assert found["measures"]["swing"]["value"] == pytest.approx(log["swing"].round(11).mean(), abs=1e-12)
    assert list(found["seats"][0]["measures"]) == ["wilds", "stuck"]

    built = frames(Analysis(toy.run([table]), tallies))
    rows = built["player_measures"].query("measure == 'wilds'")
    assert list(rows["value"]) == means(found["strategies"] + found["seats"])
    row = built["measures"].set_index("measure").loc["wilds"]
    assert ([row["value"]], row["unit"]) == (means([found]), "mean for each player")


def test_a_table_with_no_games_has_the_keys_and_no_figures():
    table = toy.table(own_measures=(WILDS,), counts_overruled=True)
    (found,) = summarize(Analysis(toy.run([table]), [Tally(table)]))["tables"]
    for entry in (found, *found["seats"], *found["strategies"]):
        assert entry["measures"]["wilds"] == {"value": None, "low": None, "high": None}
    assert found["strategies"][0]["overruled"] is None


def test_the_largest_numbers_add_up_exactly_in_any_batches():
    huge = OwnMeasureInfo("huge", "Huge", "fraction", per_seat=True)
    table = toy.table("a", 8, own_measures=(huge,))
    log = toy.play(table, 1000)
    log |= {f"huge_{seat}": -1e7 + log["deal"] % 2 / 2 for seat in range(8)}
    whole, parts = toy.tally_of(table, log), Tally(table)
    for chosen in (slice(333, None), slice(333)):
        parts.add(toy.rows(log, chosen))
    mean = quantities.own_mean(table, huge)
    assert mean.sample(whole) == mean.sample(parts)
    assert whole.own_digests == parts.own_digests
    assert (whole.mean(mean.weights), whole.variance(mean.weights)) == pytest.approx(
        (-9_999_999.75, 1 / 16), 1e-12
    )
    assert Paired.of(parts, mean).parts.sum() == pytest.approx(-9_999_999.75, 1e-12)


@pytest.mark.slow
def test_the_means_and_their_paired_changes_are_covered():
    base, variant = tables_for(LATE, lineups=["ab"], own_measures=OWN)
    run, hits = toy.run([base, variant]), []
    for seed in range(400):
        tallies = {0: measured(base, 300, seed), 1: measured(variant, 300, seed, wilds=3, swing=-1.5)}
        own, (comparison,) = TableResult(run, tallies[0]).own, Analysis(run, [*tallies.values()]).comparisons
        truths = [(own[WILDS][None], 4.5), (own[WILDS]["b"], 5), (own[WILDS][0], 4.5)]
        truths += [(own[SWING][None], -2), (own[STUCK][None], 0.3), (own[STUCK][1], 0.4)]
        truths += [(comparison.effect(m.key).change, t) for m, t in zip(OWN, (-1, 0.5, 0), strict=True)]
        hits.append([covers(*pair) for pair in truths])
    assert np.mean(hits, axis=0) == pytest.approx(0.955, abs=0.03)


def test_a_change_that_touches_few_deals_is_covered():
    base, variant = tables_for(LATE, lineups=["a"], own_measures=(SWING,))
    log, rng = log_of(base, 300), np.random.default_rng(0)
    before, hits = toy.tally_of(base, log), []
    for _ in range(100):
        after = toy.tally_of(variant, log | {"swing": log["swing"] - 2 * (rng.random(300) < 0.004)})
        (comparison,) = Analysis(toy.run([base, variant]), [before, after]).comparisons
        hits.append(covers(comparison.effect("swing").change, -0.008))
    assert np.mean(hits) >= 0.95


@pytest.mark.parametrize(("labels", "noun"), [("a", "wilds spent"), ("ab", "the average wilds spent")])
def test_a_measure_alone_makes_a_variant_changed(labels, noun):
    tables = tables_for(LATE, lineups=[labels], own_measures=(WILDS,))
    tallies = [measured(table, 2000, wilds=2.8 if table.variant else 4) for table in tables]
    summary = summarize(Analysis(toy.run(tables), tallies))
    (comparison,) = summary["comparisons"]
    effect = comparison["effects"]["wilds"]
    assert comparison["verdict"] == effect["verdict"] == "changed"
    assert (
        effect["after"] - effect["before"] == pytest.approx(effect["change"]) == pytest.approx(-1.2, abs=0.1)
    )
    size = -effect["change"]
    assert summary["verdict"][0].startswith(f"With “late”, {noun} falls by about {size:.1f} for each player")
    assert "never meet" not in " ".join(summary["verdict"])
    sheet = printout(Analysis(toy.run(tables), tallies)).sheets[2]
    assert sheet.header == ["Variant", "Wilds spent, for each player", "Verdict"]
    assert sheet.rows[1][1].startswith(f"-{size:.2f} ±")


def test_a_rule_is_unmet_only_if_every_shared_measure_is_the_same_in_every_game():
    base, variant = tables_for(LATE, lineups=["a"], own_measures=(WILDS,))
    log = log_of(base, 3000)

    def verdict(table, columns):
        tallies = {0: toy.tally_of(base, log), 1: toy.tally_of(table, log | columns)}
        return Analysis(toy.run([base, table]), [*tallies.values()]).comparisons[0].verdict

    assert verdict(variant, {}) == verdict(replace(variant, own_measures=OWN), {}) == "never_met"
    assert verdict(variant, {"wilds_0": log["wilds_1"], "wilds_1": log["wilds_0"]}) == "negligible"


def test_a_rule_that_overrules_was_met():
    tables = tables_for(LATE, lineups=["a"], counts_overruled=True)
    tallies = {table.index: overruling(table, [table.index]) for table in tables}
    assert Analysis(toy.run(tables), [*tallies.values()]).comparisons[0].verdict == "unclear"


def test_a_habit_is_told_with_the_measure_that_it_moves():
    tables = tables_for({"thrift": {"a.spend": False}}, lineups=["ab"], own_measures=(SWING,))
    tallies = [measured(table, 500, swing=table.index) for table in tables]
    assert re.match(
        r"With “thrift”, swing rises by about (1.0|0.9)",
        summarize(Analysis(toy.run(tables), tallies))["verdict"][1],
    )


def test_a_sweep_says_how_a_measure_moves():
    tables = [replace(t, own_measures=(WILDS,)) for t in toy.crossed(["a"], {"stock": [10, 20, 30]})]
    tallies = [measured(table, 2000, wilds=table.rules["stock"] / 5) for table in tables]
    first = summarize(Analysis(toy.run(tables), tallies))["verdict"][0]
    assert re.match(
        r"With 30-card stocks instead of 10, .* wilds spent rises by about (4.0|3.9)\d? for each player",
        first,
    )


def test_every_key_of_a_report_is_reserved():
    tables = tables_for(LATE | {"habit": {"a.dig": False}}, lineups=["abc"])
    summary = summarize(Analysis(toy.run(tables), [toy.played(table, 5) for table in tables]))
    effects = [key.partition(":")[0] for found in summary["comparisons"] for key in found["effects"]]
    assert {*effects, *summary["tables"][0]["measures"], *toy.play(tables[0], 1)} <= RESERVED_KEYS


def test_overruled_is_each_strategys_share_of_its_own_moves():
    table = toy.table("abc", 4, counts_overruled=True, house_changes=("late",))
    run, tallies = toy.run([table]), [overruling(table, [1, 0, 5])]
    summary = summarize(Analysis(run, tallies))
    assert [strategy["overruled"] for strategy in summary["tables"][0]["strategies"]] == [0.05, 0, 0.25]
    assert list(frames(Analysis(run, tallies))["strategies"]["overruled"]) == [0.05, 0, 0.25]
    assert summary["verdict"][-2:] == [
        "a, b and c were not written for “late”, "
        "so their figures show how the rule treats players who ignore it.",
        "Your rules overruled 25.0% of c's moves, 5.0% of a's moves and 0.0% of b's moves.",
    ]
    assert printout(Analysis(run, tallies)).sheets[-1].rows == [["a", "5.0%"], ["c", "25.0%"]]


def test_a_sweep_has_one_sentence_on_overruling():
    tables = [
        replace(table, counts_overruled=True, house_changes=("late",) if table.index else ())
        for table in toy.crossed(["a"], {"late": [0, 1, 2, 3]})
    ]
    verdict = summarize(Analysis(toy.run(tables), [overruling(table, [table.index]) for table in tables]))[
        "verdict"
    ]
    assert [sentence for sentence in verdict if "overruled" in sentence] == [
        "Where they apply, your rules overruled 5.0% to 15.0% of a's moves, depending on the table."
    ]


@pytest.mark.parametrize(("is_built_in", "changes"), [(True, ("bonus",)), (False, ("bonus",)), (True, ())])
def test_only_a_built_in_under_a_users_rule_is_said_to_ignore_it(is_built_in, changes):
    entrants = (
        EntrantInfo("mine", "mine", 1, is_built_in=False),
        EntrantInfo("b", "b", 1, is_built_in=is_built_in),
    )
    table = toy.table(entrants=entrants, house_changes=changes)
    summary = summarize(Analysis(toy.run([table]), [toy.played(table, 10)]))
    said = [
        sentence.split(",")[0] for sentence in summary["verdict"] if re.search("written|overruled", sentence)
    ]
    assert said == (["b was not written for “bonus”"] if is_built_in and changes else [])
    assert [strategy["overruled"] for strategy in summary["tables"][0]["strategies"]] == [0, 0]


def test_a_game_without_a_leader_shows_nothing_about_leading():
    def never(key):
        return RatioMeasure(key, key, "", "share", lambda g: 0 * g["deal"], lambda g: 0 * g["deal"])

    table = toy.table("a", measures=(never("comeback"), never("lead_changes")))
    log = {name: column for name, column in toy.play(table, 20).items() if name != "margin"}
    run, tallies = toy.run([table]), [toy.tally_of(table, log)]
    (design,) = (part for part in sections(Analysis(run, tallies)) if part.key == "design")
    (sheet,) = design.sheets
    assert sheet.header == ["Table", "Going first, games in 100", "Never finish", "Very long games"]
    assert summarize(Analysis(run, tallies))["tables"][0]["measures"]["comeback"]["value"] is None


def test_the_page_shows_a_measure_and_keeps_its_words_as_text(tmp_path):
    awkward = OwnMeasureInfo("=w", "$\\frac{$<b>x", "whole", per_seat=True)
    tables = tables_for(LATE, lineups=["ab"], own_measures=(awkward,))
    logs = [{name.replace("wilds", "=w"): c for name, c in log_of(table, 40).items()} for table in tables]
    page = Page(write_report(Analysis(toy.run(tables), list(map(toy.tally_of, tables, logs))), tmp_path))

    assert "b" not in page.tags
    assert f"{awkward.title}, average for one player in one game" in page.text
    title = f"{awkward.title}, for each player"
    assert {title, f"Change: {title}"} <= set(chart_text(tmp_path))
    assert {f"figures/{name}-1.svg" for name in ("own", "own-strategies", "change-own")} <= set(page.links)
    for name in ("measures", "player_measures", "comparisons"):
        with (tmp_path / f"tables/{name}.csv").open(encoding="utf-8", newline="") as file:
            assert "'=w" in {row["measure"] for row in csv.DictReader(file)}
