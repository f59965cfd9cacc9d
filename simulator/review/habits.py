"""What one player does that its rivals do not."""

from collections import Counter

from reports.model import Habit

from ..checks.strategies import play_checked
from ..core.state import Move, load_move
from ..core.steps import CHOSEN
from ..play.batch import Batch, Setup

_MOST_DEALS, _MOST_MOVES = 1000, 40_000
_LEAST_GAP = 0.1  # in shares of a player's moves


def _moves_made(setup: Setup) -> tuple[Counter[tuple[bool, Move]], int]:
    """By whether the first player made them. Also in how many games."""
    made = Counter[tuple[bool, Move]]()

    def observe(notice: int) -> None:
        state = batch.state
        if notice == CHOSEN and not setup.game.steps.fault_of(state, move := load_move(state.move)):
            made[batch.player_to_move is setup.players[0], move] += 1
            if made.total() == _MOST_MOVES:
                batch.stop_after_this_deal()

    batch = Batch(setup, range(_MOST_DEALS), observer=observe)
    return made, len(play_checked(batch).played) * len(setup.seatings)


def habit_of(setup: Setup) -> Habit | None:
    """The move, or kind of move, that takes up the most more of the first player's moves than of theirs."""
    made, games = _moves_made(setup)
    counts, totals = Counter[tuple[bool, str]](), Counter[bool]()
    for (is_first, move), times in made.items():
        call = setup.game.narrator.call(move)
        counts.update({(is_first, name): times for name in (call.partition("(")[0], call.removesuffix("()"))})
        totals[is_first] += times

    def gap(name: str) -> float:
        return counts[True, name] / max(totals[True], 1) - counts[False, name] / max(totals[False], 1)

    name = max((name for _, name in counts), key=gap, default="")
    if gap(name) < _LEAST_GAP:
        return None
    own, seats = setup.seatings[0].count(0), len(setup.seatings[0])
    return Habit(name, counts[True, name] / games / own, counts[False, name] / games / (seats - own))
