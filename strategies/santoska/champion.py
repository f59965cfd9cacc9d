from simulator.santoska import ENDING, Move, View, arriba, carry_on, param, stop, strategy

from ._endgame import DEPTH, search
from ._habits import average_card
from ._low import play_low
from ._outlook import Outlook, OutlookParams, survey
from ._prospects import Prospects, deck_adds_up, expects_to_learn_grid, study_deck, watch_round
from ._spoiling import spoil, turns_to_spoil
from ._steering import can_know_grid, gap_of, is_on_target, is_within_reach, steer, steers_up, stops_aiming

# Once the grid is all but known, a gap of this many average cards is worth trying for in any round.
CLOSE = 2


class ChampionParams(OutlookParams):
    aim: bool = param(True, help="Steer for exactly the limit")
    look_ahead: bool = param(
        True, help="On the top level, keep the cards that give most ways to hit next turn"
    )
    watch_pace: bool = param(True, help="Aim only if rounds last long enough to learn the whole grid")
    spoil: bool = param(True, help="Stop just before an opponent who is aiming can know their whole grid")
    reach: float = param(1.5, 0, 4, "Aim once the limit is within this many average cards for each cell")

    # These differ from counter's. The numbers come from the command in docs/games/santoska.md.
    weigh_draw = True
    curiosity = 0.974
    take_at = 0.256
    pair_hope = 0.67
    tidy = 0.771
    hurry = 0.105
    stop_at = 0.258


class ChampionMemory(Outlook, Prospects):
    pass


def _is_in_endgame(view: View) -> bool:
    return view.level == view.levels - 1 and view.unknown_cells <= DEPTH


def _is_aiming(view: View, params: ChampionParams, memory: ChampionMemory) -> bool:
    if not (params.aim and view.rules.exact_win and can_know_grid(view)):
        return False
    if is_on_target(view):
        return True
    if _is_in_endgame(view) and not memory.spoilt and gap_of(view) <= CLOSE * memory.deck_average:
        return True
    if not (is_within_reach(view, params.reach, memory.deck_average) and deck_adds_up(view, memory)):
        return False
    return not params.watch_pace or expects_to_learn_grid(view, memory)


def _aim(view: View, params: ChampionParams, memory: ChampionMemory, average: float) -> Move:
    if view.can_stop and stops_aiming(view, params):
        return stop()
    if view.phase == ENDING:
        return carry_on()
    if view.can_arriba and steers_up(view, params, average):
        return arriba()
    if params.look_ahead and _is_in_endgame(view):
        survey(view, params, memory)
        return search(view, memory)
    return steer(view, params, average)


@strategy
def champion(view: View, params: ChampionParams, memory: ChampionMemory) -> Move:
    """Plays the match: it scores low until the limit is within one grid's reach, then hits it exactly.

    It learns one card a turn while keeping its total on course. On the top level it searches two
    exchanges ahead for the best chance of winning, which weighs a hit against the room that a miss would
    leave, the others' totals and the risk that they stop. If an opponent is aiming too, it stops just
    before they can hit. It keeps to low scores if rounds end too soon to learn its grid, if it forgets
    cards, or if the limit does not win.
    """
    if not memory.deck_average:
        memory.deck_average = average_card(view, False)
        study_deck(view, memory)
    watch_round(view, memory)
    average = average_card(view, params.count)
    if params.spoil and view.rules.exact_win:
        turns = turns_to_spoil(view, memory.deck_average)
        if turns and not is_on_target(view):
            return spoil(view, params, average, turns)
    if _is_aiming(view, params, memory):
        return _aim(view, params, memory, average)
    return play_low(view, params, average)
