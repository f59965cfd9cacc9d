"""How rule files change the scores of a round."""

from collections.abc import Callable
from typing import Any

from ..core.harness import harness_of
from ..core.hook_files import Hook, RuleError
from ..core.moves import Move
from ..core.standings import has_seat
from ..core.state import State
from ..core.tabletop import MOST_POINTS
from .chains import Chains
from .hook_calls import Call, in_order


def _rescoring(hook: Hook, call: Call) -> Callable[[Any, Move, list[int], int], None]:
    unfit = f"{hook.place}: {hook.name}() must return a whole number within ±{MOST_POINTS:,}."

    def rescore(state: State, move: Move, scores: list[int], seats: int) -> None:
        """Each seat's new score comes from everyone's old ones."""
        new = harness_of(state).scratch
        for seat in range(state.players):
            score = call(state, move, seat, scores[seat]) if has_seat(seats, seat) else scores[seat]
            if not (abs(score) <= MOST_POINTS and score == int(score)):
                raise RuleError(unfit)
            new[seat] = int(score)
        for seat in range(state.players):
            scores[seat] = new[seat]

    return rescore


def rescoring(chains: Chains) -> Call:
    return in_order([_rescoring(hook, call) for hook, call, _, _ in chains.of("score")])  # type: ignore[misc]
