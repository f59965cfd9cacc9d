"""What all trial games share: the comparison of two logs, and the budget."""

import numpy as np

from simulator.checks import trials
from simulator.checks.trials import Difference, differences, in_time
from simulator.games import find_game


def log(**columns):
    return {name: np.array(values) for name, values in columns.items()}


def test_all_that_differs_in_the_first_game_that_differs_is_named():
    ours = log(winners=[1, 1, 1], turns=[5, 6, 7], score=[0.5, 0.5, 0.5])
    theirs = log(winners=[1, 1, 2], turns=[5, 9, 7], score=[0.5, 0.25, 0.5])
    assert differences(ours, theirs) == [Difference(1, "turns", 6, 9), Difference(1, "score", 0.5, 0.25)]


def test_only_the_games_and_columns_of_both_logs_count():
    longer, shorter = log(turns=[5, 6, 7], own=[1, 2, 3]), log(turns=[5, 6])
    assert differences(longer, shorter) == differences(shorter, longer) == []


def test_a_fraction_may_differ_in_its_last_digits_only_if_that_is_allowed():
    ours, theirs = log(share=[0.1 + 0.2, np.nan]), log(share=[0.3, np.nan])
    assert differences(ours, theirs) and not differences(ours, theirs, 1e-12)
    assert differences(log(share=[0.3]), log(share=[0.3 + 1e-9]), 1e-12)
    assert differences(log(count=[10**15]), log(count=[10**15 + 1]), 1e-12)


def test_the_first_few_are_tried_however_late_it_is():
    assert [*in_time(range(9), always=3, share=-1)] == [0, 1, 2]
    assert [*in_time(range(9), always=3, share=1e6)] == [*range(9)]


def test_a_setting_is_tried_once_and_each_later_one_gets_less(monkeypatch):
    monkeypatch.setattr(trials, "remembered", lambda game, key, find: find())
    game, subject = find_game("skipbo"), object()
    shares = [trials.try_once(game, subject, setting, "code", str) for setting in "abac"]
    assert shares == ["1.0", "0.25", "", str(1 / 9)]
