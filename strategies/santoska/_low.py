"""A whole turn played for a low round: `counter`'s game, and what `sniper` and `champion` fall back on."""

from simulator.santoska import ENDING, Move, View, arriba, carry_on, param, stop

from ._exchanging import exchange
from ._habits import PaceParams, level_is_done, wants_arriba

# A card that an opponent chose counts about this share of an average one, since many are paired.
CHOSEN = 0.2


class LowParams(PaceParams):
    time_stop: bool = param(True, help="Hold back a Stop that would put you out or cost the penalty")
    stop_at: float = param(0.25, 0, 2, "As `tidy`, for stopping on the top level")


def _guess_score(view: View, seat: int, average: float) -> float:
    """An opponent's grid, taking each card that they chose to be a good one."""
    cards = 0.0
    for level in range(view.levels):
        for column in range(view.columns):
            cards += CHOSEN if view.was_exchanged(seat, level, column) else 1.0
    return cards * average


def _stop_would_backfire(view: View, average: float) -> bool:
    """Whether it would put you over the limit, or is likely to cost the stopper's penalty."""
    score = view.known_score + average * view.unknown_cells
    if view.total(view.me) + score > view.rules.limit:
        return True
    if view.rules.stopper_penalty:
        for seat in range(view.players):
            if seat != view.me and view.is_playing(seat) and _guess_score(view, seat, average) <= score:
                return True
    return False


def _wants_to_stop(view: View, params: LowParams, average: float) -> bool:
    if view.level < view.levels - 1:
        return False
    if view.turns_on_level >= params.patience * view.columns:
        return True
    if not level_is_done(view, params, average, params.stop_at):
        return False
    return not (params.time_stop and _stop_would_backfire(view, average))


def play_low(view: View, params: LowParams, average: float) -> Move:
    if view.can_stop and _wants_to_stop(view, params, average):
        return stop()
    if view.phase == ENDING:
        return carry_on()
    if view.can_arriba and wants_arriba(view, params, average):
        return arriba()
    return exchange(view, params, average)
