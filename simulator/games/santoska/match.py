"""One row of the log: a match of rounds."""

from ...engine.core.harness import CAPPED, NOBODY, WON, agent_in, notify
from ...engine.core.standings import (
    all_seats,
    follow_lead,
    gap,
    has_seat,
    highest_seats,
    lowest_seats,
    unless_level,
)
from ...engine.primitives.bits import count_bits
from ...engine.primitives.structs import clear
from .play import next_playing, play_round
from .scoring import reveal_and_score
from .state import SCORED, SantoskaResult, Table, result_at


def _score_round(table: Table, result: SantoskaResult) -> None:
    clear(table.round_scores)
    for seat in range(table.players):
        if has_seat(table.playing, seat):
            table.round_scores[seat] = reveal_and_score(table, table.seats[seat])
    if table.stopper == NOBODY:
        result.unstopped_rounds += 1
    else:
        lowest = lowest_seats(table.round_scores, table.playing) == 1 << table.stopper
        result.stopper_lowest += lowest
        table.round_scores[table.stopper] += table.rules.stopper_penalty * (not lowest)
    for seat in range(table.players):
        table.totals[seat] += table.round_scores[seat]
    notify(table, SCORED)


def _count_turns(table: Table, result: SantoskaResult) -> None:
    result.rounds += 1
    result.turns += table.turn
    result.sat_out_players = table.players - count_bits(table.playing)
    result.sat_out_turns += result.sat_out_players * table.turn


def _judge(table: Table, result: SantoskaResult) -> int:
    """Sets the winners if the match is over, and returns the seats that are not over the limit."""
    exact = survivors = 0
    for seat in range(table.players):
        exact |= (table.totals[seat] == table.rules.limit) << seat
        survivors |= (table.totals[seat] <= table.rules.limit) << seat
    exact, survivors = exact & table.playing, survivors & table.playing
    if exact and table.rules.exact_win:
        result.winners, result.exact = exact, 1
    elif count_bits(survivors) <= 1 or (survivors != table.playing and not table.rules.elimination):
        winners = result.winners = lowest_seats(table.totals, table.playing)
        if count_bits(winners) == 1:
            result.margin = gap(table.totals, winners, lowest_seats(table.totals, table.playing & ~winners))
    return survivors


def play_match(table: Table) -> None:
    result, starter = result_at(table.result), 0
    table.playing = all_seats(table.players)
    for seat in range(table.players):
        table.totals[seat] = agent_in(table, seat).handicap
    leader = follow_lead(result, 0, lowest_seats(table.totals, table.playing), 1)
    for number in range(table.rules.max_rounds):
        table.round = number
        play_round(table, starter)
        if table.fault:
            return
        _count_turns(table, result)
        _score_round(table, result)
        leader = follow_lead(result, leader, lowest_seats(table.totals, table.playing), 1)
        survivors = _judge(table, result)
        if result.winners:
            break
        table.playing = survivors
        table.last_place[result.rounds] = unless_level(highest_seats(table.totals, survivors), survivors)
        starter = next_playing(table, starter)
    result.outcome = WON if result.winners else CAPPED
    result.trailing = table.last_place[result.rounds // 2]
