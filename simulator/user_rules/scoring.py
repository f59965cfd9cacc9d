"""How rule files change the scores of a round.

A bonus and a doubling give other scores in the other order, and no file knows what it will be loaded with.
So hooks run by the `order` that they state, and those of one order must agree either way round.
"""

from collections.abc import Callable, Sequence
from typing import Any

from ..core.harness import Harness, harness_of
from ..core.hook_files import Hook, RuleError
from ..core.moves import Move
from ..core.primitives.plain import as_number
from ..core.primitives.structs import address_of, copy_bytes, size_of
from ..core.standings import has_seat
from ..core.state import MAX_PLAYERS, State
from ..core.tabletop import MOST_POINTS
from .chains import Chains
from .hook_calls import Call, in_order

_Rescore = Callable[[Any, Move, Any, int], None]  # takes the scores, and the set of seats that score
_TRIAL_SCORES, _KEPT_MEMORY = MAX_PLAYERS, 8 * MAX_PLAYERS  # in the scratch: an index, and an offset in bytes
_MOST_KEPT = size_of(Harness.fields["scratch"]) - _KEPT_MEMORY


def _rescoring(hook: Hook, call: Call) -> _Rescore:
    unfit = f"{hook.place}: {hook.name}() must return a whole number within ±{MOST_POINTS:,}."

    def rescore(state: State, move: Move, scores: list[int], seats: int) -> None:
        """Each seat's new score comes from everyone's old ones."""
        new = harness_of(state).scratch
        for seat in range(state.players):
            score = (
                as_number(call(state, move, seat, scores[seat])) if has_seat(seats, seat) else scores[seat]
            )
            if not (abs(score) <= MOST_POINTS and score == int(score)):
                raise RuleError(unfit)
            new[seat] = int(score)
        for seat in range(state.players):
            scores[seat] = new[seat]

    return rescore


def _either_way(hooks: Sequence[Hook], steps: Sequence[_Rescore], state_type: Any) -> _Rescore:
    """First tries them backwards, unheard, and undoes what that did to the files' memories and dice."""
    forwards, backwards, start = in_order(steps), in_order(steps[::-1]), state_type.mark.offset
    has_effects = any({"memory", "state", "rng"} & {*hook.arguments} for hook in hooks)
    size = (size_of(state_type) - start) * has_effects
    named = "".join(f"\n  {hook.name}(), at {hook.place}" for hook in hooks)
    cure = f"{named}\nSay which comes later, by writing @rule.score(order={hooks[0].order + 1}) above it."
    if size > _MOST_KEPT:
        raise RuleError(f"These hooks keep too much in memory to be tried in both orders:{cure}")
    unclear = f"The scores depend on the order of these hooks:{cure}"

    def rescore(state: State, move: Move, scores: Any, seats: int) -> None:
        harness, memory = harness_of(state), address_of(state) + start
        scratch, observer, harness.observer = harness.scratch, harness.observer, 0
        copy_bytes(address_of(scratch) + _KEPT_MEMORY, memory, size)
        for seat in range(state.players):
            scratch[_TRIAL_SCORES + seat] = scores[seat]
        backwards(state, move, scores, seats)
        for seat in range(state.players):
            scratch[_TRIAL_SCORES + seat], scores[seat] = scores[seat], scratch[_TRIAL_SCORES + seat]
        copy_bytes(memory, address_of(scratch) + _KEPT_MEMORY, size)
        harness.observer = observer
        forwards(state, move, scores, seats)
        for seat in range(state.players):
            if scores[seat] != scratch[_TRIAL_SCORES + seat]:
                raise RuleError(unclear)

    return rescore


def rescoring(chains: Chains) -> Call:
    found, stages = [(hook, _rescoring(hook, call)) for hook, call, _, _ in chains.of("score")], []
    for order in sorted({hook.order for hook, _ in found}):
        hooks, steps = zip(*(one for one in found if one[0].order == order), strict=True)
        stages.append(_either_way(hooks, steps, chains.state_type) if steps[1:] else steps[0])
    return in_order(stages)
