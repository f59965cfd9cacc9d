"""Pig against an exact calculation, and Golf against a referee that reads its story."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from simulator.checks.conformance import conform
from simulator.core.state import WON
from simulator.play.batch import Batch

from .moments import among, moments_of
from .tables import EXAMPLES, Table

PIG, GOLF = EXAMPLES / "games/pig.py", EXAMPLES / "games/golf.py"
POINTS = {"A": 1, "2": -2, "J": 10, "Q": 10, "K": 0} | {str(rank): rank for rank in range(3, 11)}


def gains(goal):
    """The chance of banking each sum in a turn that rolls until it has `goal`."""
    pots = np.zeros(goal + 6)
    pots[0], bust = 1, 0
    for pot in range(goal):
        chance, pots[pot] = pots[pot] / 6, 0
        pots[pot + 2 : pot + 7] += chance
        bust += chance
    pots[0] = bust
    return pots


def unfinished(at, target, turns=400):
    """The chance that a player who holds at `at` is still short of the target, after each number of turns."""
    step = np.zeros((target, target + 6))
    for banked in range(target):
        chances = gains(min(at, target - banked))
        step[banked, banked : banked + len(chances)] = chances
    spread, short = np.eye(target)[0], []
    for _ in range(turns):
        short.append(spread.sum())
        spread = spread @ step[:, :target]
    return np.array(short)


@pytest.mark.parametrize(("first", "second", "target"), [(20, 20, 100), (25, 10, 100), (4, 30, 31)])
def test_pig_agrees_with_the_exact_chances(first, second, target):
    # Neither looks at the other's score, so the game is a race between two chains.
    ours, theirs = unfinished(first, target), unfinished(second, target)
    first_wins = -np.diff(ours) @ theirs[:-1]
    turns = ours @ theirs + ours[1:] @ theirs[:-1]

    setup, games = Table(PIG, ["hold"] * 2, {"target": target}).setup, 200_000
    players = [
        replace(one, strategy=one.strategy.using({"at": at}))
        for one, at in zip(setup.players, (first, second), strict=True)
    ]
    batch = Batch(replace(setup, players=tuple(players)), range(games))
    assert batch.play()
    log = batch.columns()
    assert (log["outcome"] == WON).all()
    for found, exact in ((log["winners"] == 1, first_wins), (log["turns"], turns)):
        assert found.mean() == pytest.approx(exact, abs=4 * found.std() / games**0.5)


def golf_score(rows, pairs_cancel):
    columns = zip(*rows, strict=True)
    return sum(POINTS[low] + POINTS[high] for low, high in columns if low != high or not pairs_cancel)


@pytest.mark.parametrize(("players", "deals", "pairs_cancel"), [(2, 9, True), (5, 2, False)])
def test_golf_keeps_its_rules(players, deals, pairs_cancel):
    seats = ["thrifty", *["random"] * (players - 1)]
    table = Table(GOLF, seats, {"deals": deals, "pairs_cancel": pairs_cancel}, [{"strokes": 7, "slip": 0.3}])
    moments, totals = moments_of(table, 0, jit=False), np.array([7] + [0] * (players - 1))
    for turn in among(moments, "turn"):
        zones = table.game.scene(turn.state, 0).zones
        cards = Counter(card.face for zone in zones for group in zone.groups for card in group)
        assert cards == dict.fromkeys(POINTS, 4 if players <= 4 else 8)
        assert all(turn.unknown(seat) for seat in range(players))
        assert turn.event["turn"] != players + 1 or {*map(turn.unknown, range(players))} == {4}
    ends = among(moments, "round_end")
    for end in ends:
        assert not all(end.unknown(seat) for seat in range(players))
        totals += [golf_score(end.faces("grid", seat), pairs_cancel) for seat in range(players)]
    log = table.log(range(1), jit=False)
    assert len(ends) == deals
    assert [log[f"total_{seat}"][0] for seat in range(players)] == totals.tolist()
    assert log["winners"][0] == sum(1 << seat for seat in np.flatnonzero(totals == totals.min()))


def test_golf_shuffles_its_discards_in_and_ends_a_stalemate():
    game = Table(GOLF, []).game
    kit = game.files[0].module

    @kit.game.strategy
    def thrower(view):
        return kit.throw() if view.drawn_card else view.legal_move(view.legal_move_count - 1)

    moments = moments_of(Table(GOLF, [thrower] * 2, {"deals": 1}), 0, jit=False)
    piles = [(one.faces("draw pile")[0], one.faces("discards")[0]) for one in among(moments, "turn")]
    sizes = [len(draw_pile) for draw_pile, _ in piles]
    assert len(piles) == 120
    assert sizes[sizes.index(0) + 1] == 38
    assert len({tuple(sorted(draw_pile + discards)) for draw_pile, discards in piles}) == 1


def test_golf_hides_its_cards():
    table = Table(GOLF, [None] * 3, {"deals": 2})
    conform(table.game, table.rules, table.all_traits, jit=False)


@pytest.mark.slow
def test_compiled_golf_is_its_python_and_thrifty_beats_random():
    table = Table(GOLF, ["random", "thrifty"])
    compiled = table.log(range(500))
    assert (compiled["winners"] == 2).mean() > 0.99
    for name, column in table.log(range(3), jit=False).items():
        assert compiled[name][:3].tolist() == column.tolist(), name
