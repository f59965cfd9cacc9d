"""Telling a game, drawing a position and showing a move. The referees check the events themselves."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from simulator import santoska, skipbo
from simulator.core.steps import CHOSEN
from simulator.games import find_game, game_names
from simulator.play.drawing import position

from .drawn_tables import tables
from .golden import REPLAYS
from .tables import Table, of_kind, rows_of

NAMES = [f"player{seat}" for seat in range(7)] + ["a-very-long-label:" * 6]


def told(table):
    return list(table.story(names=NAMES).lines())


def positions(table):
    found = []

    def watch(notice, state):
        if notice == CHOSEN:
            found.append(position(table.game, state))

    table.record(watch=watch)
    return found


@pytest.mark.parametrize("game", game_names())
@settings(max_examples=25)
@given(data=st.data())
def test_any_game_is_told_whole_in_80_columns_of_plain_text(game, data):
    table = data.draw(tables(game, most_turns=100))
    story = table.story(names=NAMES[-len(table.seats) :])
    [row], lines = rows_of(story.batch.columns()), list(story.lines())
    assert sum(line.startswith("Turn ") for line in lines) == row["turns"]
    assert sum(line.startswith("===") for line in lines) == row["rounds"]
    for line in lines + position(table.game, story.decisions[-1].state):
        assert len(line) <= 80
        assert line.isascii()


def test_partners_and_a_match_are_told():
    table = Table("skipbo", ["greedy"] * 4, {"teams": True, "stock": 3, "target_score": 60})
    text, last = "\n".join(told(table)), of_kind(table.record()[0], "round_end")[-1]
    assert "Partners: player1 (seat 1) and player3 (seat 3)" in text
    assert "from the partner's STOCK" in text
    assert f"=== Round {last['round']} ===" in text
    assert (
        f"scores {last['scores'][3]}, total {last['totals'][3]}\n\nThe target of 60 has been reached" in text
    )


@pytest.mark.parametrize(
    ("table", "words"),
    [
        (Table("skipbo", ["greedy"] * 2, {"max_turns": 1}), "Capped"),
        (Table("skipbo", ["greedy"] * 2, {"copies": 1, "wilds": 0, "stock": 4, "hand": 2}), "Stalled"),
        (Table("santoska", ["greedy"] * 2, {"max_turns": 1}), "with no Stop"),
    ],
)
def test_an_unusual_ending_is_told(table, words):
    assert any(words in line for line in told(table))


def test_a_skipbo_position():
    assert positions(REPLAYS["skipbo"])[22] == [
        "Turn 5: seat 0 to move",
        "  Build piles  0:[W=3] 1:[2] 2:[1] 3:[]  needing 4 3 2 1",
        "> Seat 0  stock  4 (2)   discards 0:[6] 1:[] 2:[] 3:[]",
        "  Seat 1  stock  5 (7)   discards 0:[6] 1:[] 2:[] 3:[3]",
        "  Hand  5",
    ]


def test_a_santoska_position():
    assert positions(REPLAYS["santoska"])[23] == [
        "Turn 13 of round 0: seat 0 to move",
        "  Phase: ENDING. Turns on this level: 1.",
        "  Open pile  10 (10)",
        "",
        "  Seat 0, total 0        Seat 1, total 0",
        "  > level 1    ?     1     level 1    ?     ?",
        "    level 0    3     1   > level 0    ?     5",
        "     column    0     1      column    0     1",
    ]


@pytest.mark.parametrize(
    ("game", "api", "call"),
    [
        ("skipbo", skipbo, "play_hand(WILD, -1)"),
        ("skipbo", skipbo, "play_hand(99, 2)"),
        ("skipbo", skipbo, "play_stock(3)"),
        ("skipbo", skipbo, "play_stock(3, partner=True)"),
        ("skipbo", skipbo, "play_discard(-7, 1)"),
        ("skipbo", skipbo, "play_discard(2, 1, partner=True)"),
        ("skipbo", skipbo, "discard(NO_CARD, 4)"),
        ("skipbo", skipbo, "pass_turn()"),
        ("skipbo", skipbo, "Move(kind=42, card=1, source=2, target=3)"),
        *(("santoska", santoska, call) for call in ("take(-1)", "place(9)", "draw()", "throw()", "arriba()")),
        *(("santoska", santoska, call) for call in ("stop()", "carry_on()")),
    ],
)
def test_a_move_is_shown_as_the_call_that_makes_it(game, api, call):
    assert find_game(game).narrator.call(eval(call, vars(api).copy())) == call
