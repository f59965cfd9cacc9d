"""Human traits act at their stated rates. The referees check which cards `span` keeps, at every turn."""

from collections import Counter

import numpy as np
import pytest

from simulator.core.steps import TURN_BEGAN

from .audit import KITS
from .chance import assert_proportional, assert_rate
from .santoska.idle import thrower
from .tables import Table, of_kind


def refereed(table, deals, before_move):
    for deal in range(deals):
        events, _ = table.record(deal)
        KITS[table.game_name].referee(table.rules, table.all_traits, events, before_move).judge()


@pytest.mark.parametrize("game", KITS)
def test_slips_come_at_their_rate_and_pick_any_legal_move(game):
    decisions, quarters = Counter(), Counter()
    dice = np.random.default_rng(0)

    def count(referee, move, slip):
        decisions[referee.seat, slip] += 1
        if slip:
            legal = sorted(referee.legal_moves(), key=str)
            quarters[int(4 * (legal.index(move) + dice.random()) / len(legal))] += 1

    refereed(Table(game, ["greedy"] * 2, traits=[{"slip": 0.25}]), 40, count)
    assert_rate(decisions[0, True], decisions[0, True] + decisions[0, False], 0.25)
    assert decisions[1, True] == 0
    assert_proportional(quarters, dict.fromkeys(range(4), 1))


def test_each_kind_of_remembered_card_is_forgotten_at_the_stated_rate():
    held, lost = Counter(), Counter()

    class Counting(KITS["santoska"].referee):
        def kinds(self):
            places = self.memory[self.seat]
            return Counter(
                "own" if self.is_own(p) else "pile" if isinstance(p, int) else "other" for p in places
            )

        def forget(self, chance):
            before = self.kinds()
            super().forget(chance)
            held.update(before if chance else {})
            lost.update(before - self.kinds())

    table = Table("santoska", ["greedy"] * 3, traits=[{"forget": 0.2}])
    for deal in range(30):
        Counting(table.rules, table.all_traits, table.record(deal)[0]).judge()
    for kind in ("own", "other", "pile"):
        assert_rate(lost[kind], held[kind], 0.2)


def _first_lapses(span, count):
    """What seat 0 forgets in its first turns, when everyone draws and throws."""
    table = Table("santoska", [thrower] * 2, {"max_turns": 4, "max_rounds": 1}, [{"span": span}])
    lapses = of_kind(table.record(jit=False)[0], "forget")[:count]
    return [([cell["column"] for cell in event["cells"]], event["open_pile"]) for event in lapses]


def test_a_short_span_keeps_the_end_of_the_first_look_and_nothing_else():
    assert _first_lapses(span=2, count=3) == [([0], []), ([], [0, 1]), ([], [2, 3])]


def test_a_longer_span_gives_what_is_left_to_the_latest_cards():
    assert _first_lapses(span=4, count=2) == [([], [0]), ([], [1, 2])]


@pytest.mark.parametrize(
    ("game", "traits"),
    [
        ("skipbo", {"slip": 0.2}),
        ("skipbo", {"handicap": 5}),
        ("santoska", {"slip": 0.2}),
        ("santoska", {"forget": 0.2}),
        ("santoska", {"span": 1}),
        ("santoska", {"handicap": 30}),
    ],
)
def test_each_trait_costs_games(game, traits):
    log = Table(game, ["greedy"] * 2, traits=[traits]).log(range(2000))
    assert np.mean(log["winners"] == 1) < 0.42


@pytest.mark.parametrize("traits", [{"handicap": -5}, {"extra_hand": 2}])
def test_each_help_wins_games(traits):
    log = Table("skipbo", ["greedy"] * 2, traits=[traits]).log(range(2000))
    assert np.mean(log["winners"] == 1) > 0.58


@pytest.mark.parametrize(
    ("traits", "rules"), [({"handicap": -9}, {"stock": 21}), ({"extra_hand": 2}, {"hand": 7})]
)
def test_a_help_for_everyone_is_a_change_of_rule(traits, rules):
    helped = Table("skipbo", ["greedy"] * 3, traits=[traits] * 3)
    assert helped.record() == Table("skipbo", ["greedy"] * 3, rules).record()


@pytest.mark.parametrize("game", KITS)
def test_last_move_is_the_move_that_was_made_even_if_a_slip(game):
    seen, made = {}, []

    def watch(notice, state):
        view = table.game.view_type(state)
        if notice == TURN_BEGAN and view.moves_made:
            seen[view.moves_made - 1] = view.last_move

    def keep(referee, move, slip):
        made.append(KITS[game].truth.Truth(referee).api_move(move))

    table = Table(game, ["greedy"] * 2, traits=[{"slip": 0.5}])
    KITS[game].referee(table.rules, table.all_traits, table.record(watch=watch)[0], keep).judge()
    assert len(seen) > 20
    assert seen == {number: made[number] for number in seen}
