"""The example games against exact calculations, referees and the figures of other programs."""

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
        last_move = moments[moments.index(end) - 1]
        assert last_move.unknown(last_move.event["seat"]) == 1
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


def example(name, seats, **rules):
    return Table(EXAMPLES / f"games/{name}.py", seats, rules)


def assert_mean(found, expected, their_games=np.inf):
    error = found.std() * (1 / len(found) + 1 / their_games) ** 0.5
    assert found.mean() == pytest.approx(expected, abs=4 * error)


@pytest.mark.slow
def test_the_first_seat_of_kuhn_poker_loses_an_eighteenth_of_a_chip():
    log = example("kuhn", ["nash"] * 2).log(range(1_000_000))
    assert_mean(log["payoff_0"], -1 / 18)
    assert (log["payoff_0"] == -log["payoff_1"]).all()


# How often a seat took 0 to 26 points in 100,000 random deals of OpenSpiel 2.0.2, with qs_breaks_hearts off.
OPEN_SPIEL_POINTS = [
    91154, 36888, 20573, 22471, 45827, 23771, 15662, 13224, 12280, 6663, 3350, 2683, 2215, 18541,
    12275, 8276, 8309, 13037, 10065, 7350, 6378, 6335, 4066, 1995, 1649, 1660, 3303,
]  # fmt: skip


@pytest.mark.slow
def test_random_hearts_spreads_its_points_as_open_spiels_does():
    """Among random players, the direction of the passing makes no difference."""
    log = example("hearts", ["random"] * 4, deals=1).log(range(100_000))
    points = np.array([log[f"points_{seat}"] for seat in range(4)])
    for score, count in enumerate(OPEN_SPIEL_POINTS):
        assert_mean((points == score).mean(axis=0), count / 400_000, 100_000)


@pytest.mark.slow
@pytest.mark.parametrize(("players", "stock"), [(2, 30), (4, 15)])
def test_skip_bo_from_the_kit_plays_as_the_built_in_game(players, stock):
    tables = (
        example("skip_bo", ["greedy"] * players, stock=stock),
        Table("skipbo", ["greedy"] * players, {"stock": stock}),
    )
    ours, theirs = (table.log(range(100_000)) for table in tables)
    for figure in (lambda log: log["turns"], lambda log: log["turns"] > 60, lambda log: log["winners"] == 1):
        assert_mean(figure(ours), figure(theirs).mean(), 100_000)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "players", "column", "expected", "games"),
    [
        ("love_letter", 2, "turns", 45.40, 40_000),
        ("no_thanks", 3, "turns", 123.93, 40_000),
        ("the_game", 3, "cards_left", 17.75, 3000),
    ],
)
def test_sensible_players_agree_with_a_game_written_in_plain_arrays(name, players, column, expected, games):
    assert_mean(example(name, ["sensible"] * players).log(range(20_000))[column], expected, games)


def test_6_nimmt_lays_the_cards_from_the_lowest_up():
    table, heads = (
        example("nimmt", ["random"] * 10),
        {55: 7} | dict.fromkeys((11, 22, 33, 44, 66, 77, 88, 99), 5),
    )
    totals, chosen, waiting = [0] * 10, {}, []

    def pick_up(seat, row):
        totals[seat] += sum(
            heads.get(card, 3 if card % 10 == 0 else 1 + (card % 5 == 0)) for card in rows[row]
        )
        rows[row] = []

    for moment in among(moments_of(table, 0, jit=False), "deal", "move"):
        if moment.kind == "deal":
            rows = [[*map(int, row)] for row in moment.faces("rows")]
            continue
        number = int(moment.event["move"].partition("(")[2][:-1])
        if waiting:
            card, seat = waiting.pop(0)
            assert (moment.event["seat"], moment.event["move"]) == (seat, f"take({number})")
            pick_up(seat, number)
            rows[number].append(card)
        else:
            chosen[number] = moment.event["seat"]
        if len(chosen) == 10:
            waiting, chosen = sorted(chosen.items()), {}
        while waiting and (lower := [row for row in range(4) if rows[row][-1] < waiting[0][0]]):
            (card, seat), row = waiting.pop(0), max(lower, key=lambda row: rows[row][-1])
            if len(rows[row]) == 5:
                pick_up(seat, row)
            rows[row].append(card)
    assert max(totals) >= 66
    winners = sum(1 << seat for seat in range(10) if totals[seat] == min(totals))
    assert table.log(range(1), jit=False)["winners"][0] == winners


@pytest.mark.slow
def test_sensible_players_of_love_letter_pick_on_no_seat():
    winners = example("love_letter", ["sensible"] * 4).log(range(5000))["winners"]
    assert all(0.2 < (winners >> seat & 1).mean() < 0.3 for seat in range(4))
