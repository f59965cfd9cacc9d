"""Which of a study's tables play people's usual game, whose length they know."""

from collections.abc import Sequence

from ..core.description import Description
from ..core.errors import InputError
from ..core.options import Value, show
from .tables import Table


def usual_tables(game: Description, tables: Sequence[Table]) -> list[int]:
    """The base rules, with each varied rule at its default, in the first line-up that has them.

    The fewest players count, and the first value of anything else that is varied. A tournament has several.
    """
    options = {option.name: option for option in game.options}

    def unusual(table: Table) -> dict[str, Value]:
        usual = {key: options[key].default_for(table.players) for key in table.varied if key in options}
        return {key: value for key, value in usual.items() if table.varied[key] != value}

    bases = {index: table for index, table in enumerate(tables) if table.variant is None}
    usual = [index for index, table in bases.items() if not unusual(table)]
    if not usual:
        lacking = min(map(unusual, bases.values()), key=len).items()
        raise InputError(
            "usual_minutes is the length of a game under the usual rules, and no table has them. "
            f"Add {' and '.join(f'{key}={show(value)}' for key, value in lacking)} "
            "to what is varied, or give seconds_per_turn."
        )
    first = min((tables[index] for index in usual), key=lambda table: (table.lineup, table.players))
    return [
        index
        for index in usual
        if (tables[index].lineup, tables[index].varied) == (first.lineup, first.varied)
    ]
