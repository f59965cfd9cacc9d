"""The rules kernel: turns and one round."""

from ...engine.core.harness import LEGAL, NOBODY, agent_at, asker, give_turn, notify
from ...engine.core.moves import load_move
from ...engine.primitives.bits import count_bits, lowest_bit
from ...engine.primitives.hints import out_of_line
from . import knowledge, moves, piles
from .legality import fault_of, fault_of_stop, random_move
from .state import CHOSEN, ENDING, HOLDING, MOVED, STARTING, TURN_BEGAN, Player, Table

_FAULT = 0
_ask = asker(random_move, CHOSEN)


def _decide(table: Table, player: Player, phase: int) -> int:
    """Leaves a legal move in `table.move` and returns its kind, or else _FAULT."""
    table.phase, agent = phase, agent_at(table.agent)
    if not _ask(table, agent):
        return _FAULT
    fault = fault_of(table, player, phase, load_move(table.move))
    if fault:
        table.fault = fault
        return _FAULT
    table.moves_made += 1
    return table.move.kind


def _draw_and_decide(table: Table, player: Player) -> None:
    piles.draw_card(table)
    notify(table, MOVED)
    kind = _decide(table, player, HOLDING)
    if kind == moves.PLACE:
        piles.place_held_card(table, player, table.move.target)
    elif kind == moves.THROW:
        piles.throw_held_card(table)


def _offer_stop(table: Table, player: Player) -> None:
    knowledge.keep_to_span(table, agent_at(table.agent))
    kind = _decide(table, player, ENDING)
    if kind == moves.STOP:
        table.stopper = table.seat
    if kind != _FAULT:
        notify(table, MOVED)


def _take_turn(table: Table, player: Player) -> None:
    knowledge.forget(table, agent_at(table.agent))
    notify(table, TURN_BEGAN)
    while True:
        kind = _decide(table, player, STARTING)
        if kind != moves.ARRIBA:
            break
        player.level, player.turns_on_level = player.level + 1, 0
        notify(table, MOVED)
        if table.rules.arriba_costs_turn:
            return
    if kind == moves.DRAW:
        _draw_and_decide(table, player)
    elif kind == moves.TAKE:
        piles.take_open_card(table, player, table.move.target)
    elif kind == moves.STOP:
        table.stopper = table.seat
    if table.fault:
        return
    player.turns_on_level += 1
    notify(table, MOVED)
    if fault_of_stop(table, player) == LEGAL and not table.rules.stop_costs_turn:
        _offer_stop(table, player)


def next_playing(table: Table, seat: int) -> int:
    later = table.playing >> seat + 1 << seat + 1
    return lowest_bit(later if later else table.playing)


@out_of_line
def play_round(table: Table, seat: int) -> None:
    """Plays a round that `seat` starts, up to its scoring."""
    for other in range(table.players):
        table.seats[other].next_seat = next_playing(table, other)
    piles.deal(table)
    most_turns = table.rules.max_turns * count_bits(table.playing)
    while seat != table.stopper and not table.fault:
        if table.stopper == NOBODY:
            if table.turn == most_turns:
                return
        elif not table.rules.last_turn:
            return
        table.turn += 1
        give_turn(table, seat)
        _take_turn(table, table.seats[seat])
        seat = table.seats[seat].next_seat
