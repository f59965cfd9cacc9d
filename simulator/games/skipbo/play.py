"""The rules kernel: turns and one game."""

from ...engine.core.harness import CAPPED, NOBODY, STALLED, WON, agent_at, asker, give_turn, notify
from ...engine.core.moves import Move, load_move
from ...engine.core.standings import all_seats, gap, highest_seats, lowest_seats, unless_level
from ...engine.primitives.bits import choose, count_bits, lowest_bit
from ...engine.primitives.hints import out_of_line
from ...engine.primitives.structs import clear
from . import moves, piles
from .legality import fault_of, random_move
from .state import CHOSEN, GAME_ENDED, MAX_PLAYS, TURN_BEGAN, Player, Table

# How a turn ends.
_GOES_ON, _MOVED, _IDLE, _WON, _ENDLESS, _FAULT = range(6)
_ask = asker(random_move, CHOSEN)


def _count_stocks(table: Table, turn: int) -> None:
    """Sets `side_stock` to what it was at the end of `turn`."""
    clear(table.side_stock)
    for seat in range(table.players):
        player = table.seats[seat]
        size = player.stock_size
        while size < player.stock_dealt and player.played_in_turn[size + 1] > turn:
            size += 1
        table.side_stock[seat] += size
        if player.partner != NOBODY:
            table.side_stock[player.partner] += size


def _play_stock(table: Table, owner: Player, pile: int) -> int:
    piles.put_on_build(table, pile, piles.take_from_stock(table, owner))
    left = owner.stock_size
    if owner.partner != NOBODY:
        left += table.seats[owner.partner].stock_size
    leader = choose(left < table.smallest_stock, owner.side, table.leader)
    table.game.lead_changes += (leader != table.leader) & (table.leader != 0)
    table.leader, table.smallest_stock = leader, min(left, table.smallest_stock)
    return _GOES_ON if left else _WON


def _play_hand(table: Table, player: Player, move: Move) -> int:
    piles.take_from_hand(player, move.card)
    piles.put_on_build(table, move.target, move.card)
    if player.held == 0 and table.rules.refill:
        piles.fill_hand(table, player)
    return _GOES_ON


def _play_discard(table: Table, owner: Player, move: Move) -> int:
    piles.put_on_build(table, move.target, piles.take_from_discards(owner, move.source))
    return _GOES_ON


def _discard(player: Player, move: Move) -> int:
    piles.take_from_hand(player, move.card)
    piles.put_on_discards(player, move.target, move.card)
    return _MOVED


@out_of_line
def _make_other_move(table: Table, player: Player) -> int:
    move = load_move(table.move)
    table.fault = fault_of(table, player, move)
    if table.fault:
        return _FAULT
    if move.kind == moves.PLAY_PARTNER_STOCK:
        return _play_stock(table, table.seats[player.partner], move.target)
    if move.kind == moves.PLAY_PARTNER_DISCARD:
        return _play_discard(table, table.seats[player.partner], move)
    return _IDLE


def _make_move(table: Table, player: Player) -> int:
    """Checking within each branch lets the compiler keep only the checks for that kind of move."""
    move = load_move(table.move)
    if move.kind == moves.PLAY_HAND and not fault_of(table, player, move):
        return _play_hand(table, player, move)
    if move.kind == moves.DISCARD and not fault_of(table, player, move):
        return _discard(player, move)
    if move.kind == moves.PLAY_STOCK and not fault_of(table, player, move):
        return _play_stock(table, player, move.target)
    if move.kind == moves.PLAY_DISCARD and not fault_of(table, player, move):
        return _play_discard(table, player, move)
    return _make_other_move(table, player)


def _take_turn(table: Table, player: Player) -> int:
    agent = agent_at(table.agent)
    notify(table, TURN_BEGAN)
    piles.fill_hand(table, player)
    for plays in range(MAX_PLAYS + 1):
        if not _ask(table, agent):
            return _FAULT
        ending = _make_move(table, player)
        table.moves_made += 1
        if ending != _GOES_ON:
            return _MOVED if ending == _IDLE and plays else ending
    return _ENDLESS


@out_of_line
def _take_turns(table: Table) -> int:
    """Returns the outcome."""
    players = table.players
    seat, idle = table.round % players, 0
    for turn in range(1, table.rules.max_turns * players + 1):
        table.turn = turn
        give_turn(table, seat)
        ending = _take_turn(table, table.seats[seat])
        if ending == _MOVED:
            idle = 0
        elif ending == _IDLE:
            idle += 1
            if idle == players:
                return STALLED
        else:
            return WON if ending == _WON else CAPPED
        seat = choose(seat + 1 == players, 0, seat + 1)
    return CAPPED


@out_of_line
def _start_race(table: Table) -> None:
    _count_stocks(table, 0)
    ahead = lowest_seats(table.side_stock, all_seats(table.players))
    table.smallest_stock = table.side_stock[lowest_bit(ahead)]
    table.leader = ahead if count_bits(ahead) == side_size(table) else 0


@out_of_line
def _judge(table: Table) -> None:
    game, everyone = table.game, all_seats(table.players)
    _count_stocks(table, table.turn // 2)
    game.trailing = unless_level(highest_seats(table.side_stock, everyone), everyone)
    _count_stocks(table, table.turn)
    if game.outcome == WON or (game.outcome == STALLED and table.rules.smallest_stock_wins):
        game.winners = lowest_seats(table.side_stock, everyone)
        runners_up = lowest_seats(table.side_stock, everyone & ~game.winners)
        game.margin = margin(table, table.side_stock, game.winners, runners_up)


def margin(table: Table, scores: list[int], winners: int, runners_up: int) -> int:
    """0 if sides share the win."""
    alone = count_bits(winners) == side_size(table)
    return gap(scores, winners, runners_up) if alone else 0


def side_size(table: Table) -> int:
    return 2 if table.rules.teams else 1


def play_one_game(table: Table) -> None:
    """Leaves the result in `table.game`."""
    clear(table.game)
    table.turn, table.choices_listed_at = 0, -1
    piles.deal(table)
    _start_race(table)
    table.game.outcome = _take_turns(table)
    if not table.fault:
        table.game.turns, table.game.rounds = table.turn, 1
        _judge(table)
        notify(table, GAME_ENDED)
