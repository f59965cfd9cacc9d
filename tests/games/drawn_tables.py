"""Tables drawn by hypothesis from the games' own declarations."""

from hypothesis import assume
from hypothesis import strategies as st

from simulator.games import find_game

from .tables import Table

# Most games that use the whole range of these are too long for a referee.
_SHORT = {"target_score": 120, "max_turns": 40, "max_rounds": 8, "fixed_rounds": 4, "handicap": 9, "span": 12}
# Most tables that use the whole range of these do not fit.
_LOWEST = {"handicap": -9, "values": -12}


def _values(option):
    if isinstance(option.default, bool):
        return st.booleans()
    if isinstance(option.default, str):
        return st.sampled_from(option.choices)
    if isinstance(option.default, float):
        return st.sampled_from([0.0, 0.05, 0.3, 1.0])
    numbers = st.integers(
        max(option.low, _LOWEST.get(option.name, option.low)), _SHORT.get(option.name, option.high)
    )
    if isinstance(option.default, tuple):
        return st.sets(numbers, min_size=option.sizes[0], max_size=option.sizes[1]).map(
            lambda s: tuple(sorted(s))
        )
    return numbers.map(lambda number: number - number % 2 * option.even)


def _some_of(options):
    return st.fixed_dictionaries({}, optional={option.name: _values(option) for option in options})


def _counts(table):
    """One for each of the table's values."""
    size, colours = len(table.rules["values"]), 1 + table.rules["same_suit"]
    count = st.integers(1, min(64, 256 // size) // colours).map(lambda number: number * colours)
    return st.tuples(*[count] * size)


def _make_fit(table):
    """Deals fewer cards until the deck has enough, and leaves each stock a card."""
    sizes = [option for option in table.game.options if option.name in ("stock", "levels", "columns")]
    while True:
        for traits in table.traits:
            if traits.get("handicap", 0) < 0:
                traits["handicap"] = max(traits["handicap"], 1 - table.rules["stock"])
        reducible = [option.name for option in sizes if table.rules[option.name] > option.low]
        if not (table.why_refused and reducible):
            return
        largest = max(reducible, key=table.rules.get)
        table.changes[largest] = table.rules[largest] - 1


@st.composite
def tables(draw, game_name, names=("greedy", "random"), most_turns=300):
    game = find_game(game_name)
    changes = draw(_some_of(game.options))
    counts = st.sampled_from([4, 6, 8]) if changes.get("teams") else st.integers(2, game.players.high)
    seats = range(draw(counts))
    traits = [draw(_some_of(game.traits)) for _ in seats]
    lineup = [draw(st.sampled_from(names)) for _ in seats]
    table = Table(game_name, lineup, changes, traits, seed=draw(st.integers(0, 2**63 - 1)))
    if "counts" in changes:
        changes["counts"] = draw(_counts(table))
    _make_fit(table)
    assume(table.why_refused is None and table.log(range(1))["turns"][0] <= most_turns)
    return table
