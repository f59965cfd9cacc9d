"""Each example rule holds in played games. Its judge reads only events and scenes, and finds it off too."""

from itertools import pairwise

import pytest

from .moments import among, moments_of
from .santoska.referee import SANTOS, score_of, value_of
from .tables import EXAMPLES, Table, of_kind

FILES = {
    game: tuple(
        path
        for path in sorted(EXAMPLES.glob("rules/*.py"))
        if f"simulator.{game}" in path.read_text(encoding="utf-8")
    )
    for game in ("skipbo", "santoska")
}
SHORT = {"skipbo": {"stock": 12}, "santoska": {"limit": 60}}
SKIPBO_MOVES = ("play", "discard", "pass")
SANTOSKA_MOVES = ("take", "draw", "arriba", "stop", "carry_on", "place", "throw")


def table_of(game, seats, changes=None, traits=()):
    return Table(game, seats, SHORT[game] | (changes or {}), [*traits], files=FILES[game])


# A judge yields, for each occasion on which its rule has a say, whether it was kept.


def late_wilds(moments):
    for play in among(moments, "play"):
        if play.event["card"] == "wild":
            yield play.needs[play.event["build_pile"]] >= 5


def covered_wilds(moments):
    for wild, following in pairwise(among(moments, *SKIPBO_MOVES)):
        if wild.kind == "play" and wild.event["card"] == "wild":
            pile, cover = wild.event["build_pile"], following.event
            if (rank := wild.needs[pile]) < 12:
                yield (cover["seat"], cover.get("build_pile"), cover.get("card")) == (
                    wild.event["seat"],
                    pile,
                    rank + 1,
                )


def forced_stock(moments):
    for move in among(moments, *SKIPBO_MOVES):
        top = move.faces("stock", move.event["seat"])[0][-1]
        if top == "W" or int(top) in move.needs:
            yield move.event.get("from") == "stock"


def tidy_discards(moments):
    def is_tidy(face, pile):
        return not pile or pile[-1] == face or (face != "W" and pile[-1] == str(int(face) + 1))

    for move in among(moments, "discard"):
        [hand], piles = (move.faces(name, move.event["seat"]) for name in ("hand", "discards"))
        if any(is_tidy(face, pile) for face in hand for pile in piles):
            yield is_tidy(str(move.event["card"]).replace("wild", "W"), piles[move.event["discard_pile"]])


def late_refill(moments):
    for turn in among(moments, "turn"):
        if turn.faces("draw pile") != [[]]:
            yield all(len(turn.faces("hand", seat)[0]) == 5 for seat in range(2))


def shared_stock(moments):
    plays = [one.event["seat"] for one in among(moments, "play") if one.event["from"] == "stock"]
    counts = [plays.count(seat) for seat in range(2)]
    yield len(plays) == 2 * SHORT["skipbo"]["stock"]
    [end] = among(moments, "round_end")
    yield end.event["winners"] == [seat for seat in range(2) if counts[seat] == max(counts)]


def cleared_columns(moments):
    for turn in among(moments, "turn"):
        for seat in range(2):
            for low, high in zip(*turn.cards("grid", seat, seat), strict=True):
                if low == high and low.up and low.face != "S":
                    yield low.face == ""
    for end in among(moments, "round_end"):
        yield end.event["scores"] == [score_of(end.grid(seat)) for seat in range(2)]


def blind_swap(moments):
    for throw, following in pairwise(moments):
        if throw.kind == "throw":
            yield (following.kind == "move") == (throw.event["card"] in (10, 15))
    swaps = (pair for pair in pairwise(moments) if pair[0].event.get("move", "").startswith("swap("))
    for before, after in swaps:
        level, column, rival, *theirs = map(int, before.event["move"][5:-1].split(","))
        me, mine, theirs = before.event["seat"], (level, column), tuple(theirs)
        yield after.grid(me) == before.grid(me) | {mine: before.grid(rival)[theirs]}
        yield after.grid(rival) == before.grid(rival) | {theirs: before.grid(me)[mine]}


def any_level(moments):
    """Some cards go to another level, and each lands where it was sent, with the player staying put."""
    exchanges = [pair for pair in pairwise(moments) if pair[0].kind == "move"]
    yield bool(exchanges)
    for before, after in exchanges:
        seat, cell = before.event["seat"], tuple(map(int, before.event["move"][9:-1].split(",")))
        [[*_, card]] = before.faces("drawn card", seat) or before.faces("open pile")
        level = before.state.seats[seat].level
        yield after.grid(seat) == before.grid(seat) | {cell: SANTOS if card == "S" else int(card)}
        yield cell[0] != level == after.state.seats[seat].level


def open_bottom_row(moments):
    for move in among(moments, *SANTOSKA_MOVES):
        rows = [move.cards("grid", owner, move.event["seat"])[0] for owner in range(2)]
        yield all(card.up for row in rows for card in row)


def wrong_stop(moments):
    for end in among(moments, "round_end"):
        scores, stopper = [score_of(end.grid(seat)) for seat in range(2)], end.event["stopper"]
        if stopper is not None and scores[stopper] >= max(scores[1 - stopper], 0):
            scores[stopper] *= 2
        yield end.event["scores"] == scores


def vertical_pairs(moments):
    def score(grid):
        alone = [
            card
            for (level, column), card in grid.items()
            if card not in (SANTOS, grid.get((level - 1, column)), grid.get((level + 1, column)))
        ]
        return sum(map(value_of, alone)) + score_of({cell: SANTOS for cell in grid if grid[cell] == SANTOS})

    for end in among(moments, "round_end"):
        yield end.event["scores"] == [score(end.grid(seat)) for seat in range(2)]


def peek(moments):
    for throw, following in pairwise(among(moments, *SANTOSKA_MOVES, "turn", "round_end")):
        if throw.kind == "throw" and (unknown := throw.unknown(seat := throw.event["seat"])):
            yield following.unknown(seat) == unknown - (throw.event["card"] in (7, 8))


def no_reshuffle(moments):
    for before, after in pairwise(among(moments, "deal", "turn", "round_end", "reshuffle")):
        if after.kind == "reshuffle" or (before.kind == "turn" and after.faces("draw pile") == [[]]):
            yield after.kind == "round_end"


# For each judge: the game, the players, the setting that turns the rule on, and any others.
CASES = {
    late_wilds: ("skipbo", ["greedy", "random"], {"wild_from": 5}, {}),
    covered_wilds: ("skipbo", ["greedy", "random"], {"cover_wilds": True}, {}),
    forced_stock: ("skipbo", ["greedy", "random"], {"forced_stock": True}, {}),
    tidy_discards: ("skipbo", ["greedy", "random"], {"tidy_discards": True}, {}),
    late_refill: ("skipbo", ["greedy", "random"], {"refill_at_end": True}, {}),
    shared_stock: ("skipbo", ["greedy", "greedy"], {"shared_stock": True}, {}),
    cleared_columns: ("santoska", ["greedy", "greedy"], {"clear_columns": True}, {}),
    blind_swap: ("santoska", ["random", "random"], {"blind_swap": True}, {"limit": 150}),
    any_level: ("santoska", ["random", "greedy"], {"any_level": True}, {}),
    open_bottom_row: ("santoska", ["greedy", "random"], {"open_bottom_row": True}, {}),
    wrong_stop: ("santoska", ["greedy", "random"], {"wrong_stop_factor": 2}, {"limit": 200}),
    vertical_pairs: ("santoska", ["greedy", "greedy"], {"vertical_only": True}, {}),
    peek: ("santoska", ["greedy", "random"], {"peek": True}, {}),
    no_reshuffle: ("santoska", ["greedy", "greedy"], {"reshuffle": False}, {"copies": 2, "santos": 0}),
}


def test_no_file_is_left_out():
    judged = {"wilds_spent", *(judge.__name__ for judge in CASES)}
    assert judged == {path.stem for path in EXAMPLES.glob("rules/*.py")}
    assert judged == {path.stem for paths in FILES.values() for path in paths}


@pytest.mark.parametrize("judge", CASES, ids=lambda judge: judge.__name__)
def test_a_rule_holds_only_when_it_is_on(judge):
    game, seats, on, others = CASES[judge]
    traits = [{"forget": 0.3}] * (judge is open_bottom_row)

    def verdicts(changes):
        table = table_of(game, seats, others | changes, traits)
        return (kept for deal in range(3) for kept in judge(moments_of(table, deal)))

    assert {*verdicts(on)} == {True}
    assert not all(verdicts({}))


def test_the_measures_and_the_overruled_moves_are_those_of_the_story():
    events, row = table_of("skipbo", ["greedy"] * 2, {"wild_from": 5}).record()
    for seat in range(2):
        own = [event for event in events if event.get("seat") == seat]
        assert row[f"wilds_spent_{seat}"] == sum(one["card"] == "wild" for one in of_kind(own, "play")) > 0
        assert row[f"overruled_{seat}"] == len(of_kind(own, "overruled")) > 0
        assert row[f"moves_{seat}"] == len(of_kind(own, *SKIPBO_MOVES))


@pytest.mark.parametrize(
    ("game", "seats", "changes"),
    [
        ("skipbo", ["greedy", "random"], {}),
        ("skipbo", ["greedy"] * 4, {"teams": True, "target_score": 100, "forced_ones": True}),
        ("santoska", ["greedy", "random"], {}),
        ("santoska", ["greedy"] * 3, {"copies": 3, "stopper_penalty": 10, "max_turns": 12}),
    ],
)
@pytest.mark.parametrize("plain", [True, pytest.param(False, marks=pytest.mark.slow)])
def test_at_their_defaults_the_games_are_the_base_games(game, seats, changes, plain):
    traits, deals = [{"slip": 0.1}], range(4 if plain else 2000)
    ruled = table_of(game, seats, changes, traits).batch(deals, plain_rules=plain)
    assert ruled.play()
    for name, column in Table(game, seats, SHORT[game] | changes, traits).log(deals).items():
        assert ruled.columns()[name].tolist() == column.tolist(), name


@pytest.mark.slow
@pytest.mark.parametrize("game", ["skipbo", pytest.param("santoska", marks=pytest.mark.slow)])
def test_rules_combine_and_play_alike_compiled_and_plain(game):
    # A stock card that must be played, and is a wild that may not be, leaves no legal move.
    cases = [case for judge, case in CASES.items() if case[0] == game and judge is not forced_stock]
    table = table_of(game, ["greedy", "random"], {key: on[key] for _, _, on, _ in cases for key in on})
    compiled, plain = table.log(range(200)), table.batch(range(3), plain_rules=True)
    assert plain.play()
    for name, column in plain.columns().items():
        assert compiled[name][:3].tolist() == column.tolist(), name
    assert compiled["overruled_0"].any()
