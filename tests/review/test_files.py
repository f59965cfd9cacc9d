"""A position file gives the position that it describes, or says why it cannot."""

from pathlib import Path

import pytest

import simulator
from simulator.play.drawing import position
from simulator.review.evaluator import Evaluator, MoveBudget
from simulator.review.position_files import position_text, read_position
from tests.games.tables import Table

TABLES = [
    Table("skipbo", ["greedy"] * 2),
    Table("skipbo", ["greedy"] * 4, {"stock": 4, "teams": True, "wild_on_wild": False, "target_score": 60}),
    Table(
        "skipbo", ["random"] * 3, {"top_rank": 5, "copies": 5, "wilds": 3, "stock": 3}, [{"extra_hand": 2}]
    ),
    Table("santoska", ["greedy"] * 3, {"limit": 40}),
    Table("santoska", ["random", "greedy"], {"same_suit": True, "levels": 3, "limit": 50}, [{"forget": 0.2}]),
]


def read(text):
    Path("position.toml").write_text(text, encoding="utf-8")
    return read_position("position.toml")


def starter(game, *changes):
    text = simulator.new(game, f"{game}-{len([*Path().iterdir()])}.toml", "position").read_text("utf-8")
    for old, new in changes:
        assert old in text
        text = text.replace(old, new, 1)
    return text


def all_cards(game, state):
    return sorted(card.face for zone in game.scene(state, 0).zones for group in zone.groups for card in group)


def uncommented(text):
    return [line.partition("  #")[0] for line in text.splitlines()]


@pytest.mark.parametrize("table", TABLES, ids=lambda table: f"{table.game_name} {table.changes}")
def test_a_position_of_a_real_game_is_read_back_with_its_cards_and_its_moves(table):
    game, setup = table.game, table.setup
    real, decisions = Evaluator(setup, 1), table.story().decisions
    for state, _, _ in decisions[:: len(decisions) // 15]:
        text = position_text(setup, state)
        again, typed = read(text)
        assert uncommented(position_text(again, typed)) == uncommented(text)
        assert all_cards(game, typed) == all_cards(game, state)
        evaluator = Evaluator(again, 1)
        assert evaluator.legal_moves(typed) == real.legal_moves(state)
        [results] = evaluator.play_out(typed, typed.seat, [()], MoveBudget(0))
        assert sum(one.worths.sum() for one in results) <= MoveBudget.FEWEST * 2


@pytest.mark.parametrize(
    ("game", "changes"),
    [
        ("skipbo", [('"W", 9', '"wild", 9')]),
        ("skipbo", [('"W", 9', '"sB", "9"')]),
        ("skipbo", [('[4, 5, "W", 9, 12]', '"12, 9 w 5 4"')]),
        ("skipbo", [("[[9, 8], [12], [], []]", '["9 8", 12]'), ("[[5], [], [], []]", "[5, 0]")]),
        (
            "skipbo",
            [("stock_top", "Stock-Top"), ('game = "skipbo"', 'GAME = "Skip-Bo"'), ("# A S", "\ufeff# A S")],
        ),
        ("santoska", [('[[4, 4, 1], [7, "?", "?"]]', '["4 4 1", "7r ? ?"]')]),
        ("santoska", [(', ["?", "?", "?"]]', "]"), ("level = 0\n", ""), ("level = 1   ", "#")]),
    ],
)
def test_other_ways_to_type_it_give_the_same_position(game, changes):
    assert bytes(read(starter(game, *changes))[1]) == bytes(read(starter(game))[1])


def test_rules_that_are_no_table_are_refused():
    with pytest.raises(simulator.InputError, match="must be a table"):
        read('game="skipbo"\nrules=0\nplayers=[{},{}]')


def test_the_least_that_can_be_typed():
    setup, state = read(
        'game="skipbo"\nhand=[1]\nplayers=[{stock_top=3,stock_size=1},{stock_top="W",stock_size=2}]'
    )
    assert "stock  W (2)" in "\n".join(position(setup.game, state))


@pytest.mark.parametrize(
    ("game", "old", "new", "message"),
    [
        ("skipbo", "[[5], []", f"[{[5] * 12}, []", "It shows 13 of the card 5, but the deck has only 12"),
        ("skipbo", "[[5], []", f"[{[5] * 399}, []", "It shows 400 of the card 5"),
        ("skipbo", "7, 11]", "7, 13]", "a pile at 13, but a pile is cleared at the top rank, 12"),
        ("skipbo", "7, 11]", '7, "W"]', '"W7" for a wild that stands for 7'),
        ("skipbo", "7, 11]", "7, 11, 1]", "build has 5 piles, but the rules allow 4"),
        ("skipbo", "9, 12]", "9, 12, 1]", "hand has 6 cards"),
        ("skipbo", "9, 12]", "9, 13]", "hand has '13', but a card is a rank from 1 to 12"),
        ("skipbo", '"W", 9', "W, 9", 'Put text in straight quotes.* hand = \\[4, "W"\\]'),
        ("skipbo", "stock_size = 7", "", "stock_size of player 2 is missing"),
        ("skipbo", "stock_size = 7", "stock_size = 0", "stock_size of player 2"),
        ("skipbo", "stock_size = 7", "stok_size = 7", "stock_size"),
        ("skipbo", "stock_size = 7", "stock_size = 7\nscore = 80", "target_score"),
        (
            "skipbo",
            "# refill = false",
            "copies = 2\nwilds = 1\nstock = 5",
            "Too few 2s and wilds|Too few .* build piles",
        ),
        ("skipbo", "# draw_pile = 40", "draw_pile = 150", "draw_pile"),
        ("skipbo", "# refill = false", "slip = 0.1", "never slip"),
        ("skipbo", "[[players]]  # the next", "[rules.x] #", "It needs 2 to 8 players"),
        ("skipbo", 'game = "skipbo"', "", "It does not name its game"),
        ("santoska", "[10, 8]", str([4] * 7), "It shows 9 of the card 4, but the deck has only 8"),
        ("santoska", "open = 3", "open = 9", "open has '9', but the cards are: S, 0, 1"),
        ("santoska", "# limit = 50", "same_suit = true", "but the cards are: S, 0r, 0b"),
        ("santoska", '["?", 2, "kept"]', '["?", 2]', "grid of player 2 must have 2 rows of 3 cards"),
        ("santoska", "level = 1   ", "level = 0 ", "Rows go from the bottom up"),
        ("santoska", "# stopped", "stopped", "that player cannot have stopped"),
        ("santoska", "total = 31", "total = 101", "has met the limit"),
    ],
)
def test_an_impossible_position_is_refused_with_its_cause(game, old, new, message):
    Path("position.toml").write_text(starter(game, (old, new)), encoding="utf-8")
    with pytest.raises(simulator.InputError, match=message):
        simulator.advise("position.toml")
