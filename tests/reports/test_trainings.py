"""Figures from learners, whose trainings differ, and which may not have learned."""

from dataclasses import replace

import numpy as np
import pytest

from reports.model import Stopping
from reports.render.page import write_report
from reports.render.summary import summarize
from reports.render.terminal import printout
from reports.stats.analysis import Analysis
from reports.stats.intervals import Confidence
from reports.stats.stopping import is_settled
from reports.stats.tournaments import ratings

from . import synthetic as toy


def learners(*variants, trainings=4):
    first = toy.table(["learner"], trainings=trainings)
    base = replace(first, entrants=(replace(first.entrants[0], is_learner=True),))
    changed = (
        replace(base, index=index, base=0, variant=name, changes={"stock": index})
        for index, name in enumerate(variants, 1)
    )
    return [base, *changed]


def with_tastes(log, tastes):
    """Each training makes its games longer or shorter by so many turns."""
    return log | {"turns": log["turns"] + np.rint(tastes).astype(np.int32)[log["deal"] % len(tastes)]}


@pytest.mark.parametrize(("trainings", "fewest", "most"), [(4, 0, 10), (1, 100, 200)])
def test_a_rule_that_changes_nothing_is_called_changed_once_in_twenty_at_most(trainings, fewest, most):
    tables, dice, deals = learners("idle", trainings=trainings), np.random.default_rng(0), 1024
    logs, alarms, misses = [toy.play(table, deals * 200) for table in tables], 0, 0
    for trial in range(200):
        own = (toy.rows(log, slice(deals * trial, deals * (trial + 1))) for log in logs)
        tallies = [
            toy.tally_of(table, with_tastes(log, dice.normal(0, 5, 4)))
            for table, log in zip(tables, own, strict=True)
        ]
        analysis = Analysis(toy.run(tables, kind="compare"), tallies)
        alarms += analysis.comparisons[0].verdict == "changed"
        misses += not analysis.results[0].mean_turns.low < 60 < analysis.results[0].mean_turns.high
    assert fewest <= alarms <= most
    assert fewest <= misses <= most + 5


def test_a_taste_that_a_training_has_at_both_tables_cancels():
    tables = learners("shorter")
    logs = (toy.play(table, 4000, turns=60 - 4 * table.index) for table in tables)
    tallies = [toy.tally_of(t, with_tastes(log, [-9, -2, 3, 8])) for t, log in zip(tables, logs, strict=True)]
    summary = summarize(Analysis(toy.run(tables, kind="compare"), tallies))
    turns = summary["comparisons"][0]["effects"]["turns"]
    assert turns["verdict"] == "changed" and -6 < turns["low"] < -4 < turns["high"] < -2
    assert "The ranges count how the learner's 4 trainings differ" in summary["verdict"][-1]


@pytest.mark.parametrize(("trainings", "fewest", "most"), [(4, 0, 15), (1, 70, 200)])
def test_ratings_count_how_the_trainings_differ(trainings, fewest, most):
    """On average the learner is as strong as its rivals, so its true rating is 0."""
    pairs = [("learner", "a"), ("learner", "b"), ("a", "b")]
    tables = [toy.table(pair, index=at, trainings=trainings * (at < 2)) for at, pair in enumerate(pairs)]
    logs, dice, misses = [toy.play(table, 1024) for table in tables], np.random.default_rng(0), 0
    for _ in range(200):
        chances, tallies = 0.5 + dice.normal(0, 0.08, 4), []
        for table, log in zip(tables, logs, strict=True):
            chance = chances[log["deal"] % 4] if "learner" in table.labels else 0.5
            first_wins = dice.random(len(log["deal"])) < chance
            winners = 1 << np.where(first_wins, log["seating"], 1 - log["seating"])
            tallies.append(toy.tally_of(table, log | {"winners": winners}))
        rating = ratings(["learner", "a", "b"], tallies, Confidence())["learner"]
        misses += not rating.low < 0 < rating.high
    assert fewest <= misses <= most


def test_a_run_stops_though_its_trainings_differ_by_more_than_the_precision():
    [table] = learners()
    log = toy.play(table, 40_000)
    log["winners"] = np.where(log["deal"] % 8 == 0, 1, log["winners"])
    assert is_settled(toy.tally_of(table, log), Stopping(1, None, 10**7), 1)


def test_nothing_is_claimed_from_a_learner_that_does_not_beat_random_play(tmp_path):
    tables = learners("shorter")
    tallies = [toy.played(table, 500, turns=60 - 30 * table.index) for table in tables]
    analysis = Analysis(toy.run(tables, kind="compare", unlearned=("learner",)), tallies)
    summary = summarize(analysis)
    assert "comparisons" not in summary
    assert summary["verdict"] == [
        "learner has not learned to play, unless skill does not count: it does not clearly beat random play.",
        "So nothing is claimed from its games: raise --effort, or name others.",
    ]
    assert printout(analysis, full=True).verdict == summary["verdict"]
    page = write_report(analysis, tmp_path, False, list, 1).read_text("utf-8")
    assert "has not learned to play" in page and "minutes shorter" not in page


def test_a_variant_whose_games_the_learner_does_not_end_gets_no_verdict():
    tables = learners("endless", "shorter")
    how = [{}, {"stalls": 0.4, "turns": 30}, {"turns": 30}]
    tallies = [toy.played(table, 500, **how[table.index]) for table in tables]
    summary = summarize(Analysis(toy.run(tables, kind="compare"), tallies))
    assert [(one["variant"], one["verdict"]) for one in summary["comparisons"]] == [("shorter", "changed")]
    first, _, *rest = summary["verdict"]
    assert "has not learned to play with “endless”" in first and "of its games never finish" in first
    assert "With “shorter”" in rest[0] and "endless" not in " ".join(rest)
