"""Worked examples of a Santoska grid's score, in the kernel and in the referee."""

import pytest

from simulator.games.santoska import state
from simulator.games.santoska.boards import cell_at
from simulator.games.santoska.grids import remember
from simulator.games.santoska.knowledge import slot_of
from simulator.games.santoska.zones import card_name, face

from .santoska.idle import thrower
from .santoska.referee import score_of
from .tables import Table

BIG_DECK = {"copies": 16, "santos": 24}


def scores(picture):
    """Lays the grid before seat 0 as a round is dealt, and returns what the round gives for it."""
    rows = [row.split() for row in picture.split("/")]
    rules = BIG_DECK | {"levels": len(rows), "columns": len(rows[0]), "same_suit": "r" in picture}
    table = Table("santoska", [thrower] * 2, rules | {"max_turns": 1, "max_rounds": 1})
    grid = {}

    def lay(notice, kernel):
        if notice == state.DEALT:
            codes = {face(kernel, card): card for card in range(state.SANTOS, kernel.card_limit)}
            for level, row in enumerate(rows):
                for column, shown in enumerate(row):
                    grid[level, column] = card_name(kernel, codes[shown])
                    kernel.lying[slot_of(kernel, kernel.seats[0], level, column)] = codes[shown]
                    remember(kernel, kernel.seats[0], cell_at(level, column), codes[shown])

    events, _ = table.record(jit=False, watch=lay)
    return events[-1]["scores"][0], score_of(grid)


@pytest.mark.parametrize(
    ("picture", "score"),
    [
        pytest.param("1 2 3 / 4 10 15", 35, id="nothing cancels"),
        pytest.param("8 8 3 / 1 2 0", 6, id="a pair side by side"),
        pytest.param("15 1 2 / 15 3 4", 10, id="a pair one above the other"),
        pytest.param("7 7 7 / 1 2 3", 6, id="three in a row"),
        pytest.param("10 10 1 / 10 2 3", 6, id="an L"),
        pytest.param("7 1 7 / 2 7 3", 27, id="diagonals and gaps do not cancel"),
        pytest.param("6 6 1 6 / 2 3 4 5", 21, id="a pair does not cancel a third card elsewhere"),
        pytest.param("8 1 / 2 3 / 8 4", 26, id="the top and bottom levels are not neighbours"),
        pytest.param("0 0 0 0 0 0 0 8 / 8 0 0 0 0 0 0 0", 16, id="a full row does not wrap round"),
        pytest.param("S 1 2 / 3 4 0", 15, id="a lone Santos"),
        pytest.param("S 5 0 / 0 0 0", 10, id="a Santos is no 5"),
        pytest.param("S 0 0 / 0 S 0", 10, id="two lone Santos"),
        pytest.param("S S 1 / 0 0 0", -4, id="two Santos"),
        pytest.param("S S 0 / S 0 0", -10, id="three Santos"),
        pytest.param("S S 0 / S S 0", -15, id="four Santos in a square"),
        pytest.param("S 0 S / S S S", -20, id="five Santos in a U"),
        pytest.param("S S 0 S / 0 0 0 S / S 0 0 0", -5, id="two pairs of Santos and a lone one"),
        pytest.param("0 0 0 0 0 0 S S / S S 0 0 0 0 0 0", -10, id="Santos groups do not wrap round"),
        pytest.param("0 0 0 0 0 0 0 0 / " * 6 + "0 0 0 0 0 0 0 S / 7 0 0 0 0 0 S S", -3, id="the far corner"),
        pytest.param("7r 7b 1r / 2r 3b 4r", 24, id="same_suit: colours differ"),
        pytest.param("7r 7r 7b / S S 4r", 6, id="same_suit: colours agree, and Santos have none"),
    ],
)
def test_worked_example(picture, score):
    assert scores(picture) == (score, score)
