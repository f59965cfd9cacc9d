"""What every built-in strategy of every game must do."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from simulator.games import find_game, game_names
from simulator.loading.strategies import built_in_names, installed_strategy
from simulator.play.batch import Batch, Player, Setup

from .drawn_tables import tables
from .tables import Table, rows_of

# Short enough for plain Python, and between them unlike the usual rules in every switch.
SHORT_TABLES = {
    "skipbo": [
        (2, {"stock": 5, "max_turns": 10}, {}),
        (
            4,
            {"stock": 2, "max_turns": 4, "teams": True, "forced_ones": True, "refill": False}
            | {"discard_wilds": False, "wild_on_wild": False, "recycle": "at_once"},
            {"slip": 0.2, "handicap": 1, "extra_hand": 1},
        ),
    ],
    "santoska": [
        (2, {"max_rounds": 2, "max_turns": 15}, {}),
        (
            3,
            {"max_rounds": 1, "max_turns": 12, "levels": 3, "same_suit": True, "stopper_penalty": 10}
            | {"arriba_costs_turn": True, "stop_costs_turn": True, "stop_anywhere": True, "last_turn": False},
            {"slip": 0.05, "forget": 0.1, "span": 6, "handicap": 80},
        ),
    ],
}

pytestmark = pytest.mark.parametrize(
    ("game", "name"), [(game, name) for game in game_names() for name in built_in_names(find_game(game))]
)


def short_tables(game, name):
    return [Table(game, [name] * seats, rules, [traits]) for seats, rules, traits in SHORT_TABLES[game]]


def test_it_says_how_it_plays(game, name):
    assert installed_strategy(find_game(game), name).description.strip()


@settings(max_examples=20)
@given(data=st.data())
def test_it_plays_legally_on_drawn_tables(game, name, data):
    table = data.draw(tables(game, names=(name, "random"), most_turns=2000))
    table.seats[0] = name
    table.log(range(3))


def test_it_plays_legally_under_every_preset(game, name):
    for preset in find_game(game).presets.values():
        rules = dict(preset.changes)
        Table(game, [name] * rules.pop("players", 2), rules).log(range(2))


def test_its_games_depend_on_the_seed_and_not_on_the_batch(game, name):
    for table in short_tables(game, name):
        whole = rows_of(table.log(range(30)))
        assert rows_of(table.log(range(30))) == whole
        parts = [rows_of(table.log(deals)) for deals in (range(1), range(1, 17), range(17, 30))]
        assert [row for part in parts for row in part] == whole
        assert table.record(0) != Table(game, table.seats, table.changes, table.traits, seed=1).record(0)


def test_a_game_does_not_depend_on_the_seatings_played_before_it(game, name):
    rules = short_tables(game, name)[0].rules
    players = tuple(Player(each, installed_strategy(find_game(game), each), {}) for each in (name, "random"))

    def play(*seatings):
        batch = Batch(Setup(find_game(game), rules, players, seatings, seed=0), range(20))
        assert batch.play()
        return rows_of(batch.columns())

    assert play((0, 1), (1, 0))[1::2] == play((1, 0))


def test_it_makes_the_same_moves_as_plain_python(game, name):
    for table in short_tables(game, name):
        assert table.record(jit=False) == table.record(jit=True)
