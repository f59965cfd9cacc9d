"""One row of the log: a single game, or a match to `target_score`."""

from ...engine.core.harness import CAPPED, WON
from ...engine.core.standings import (
    all_seats,
    follow_lead,
    has_seat,
    highest_seats,
    lowest_seats,
    unless_level,
)
from ...engine.primitives.bits import lowest_bit
from ...engine.primitives.structs import clear
from .play import margin, play_one_game, side_size
from .state import MAX_GAMES, SkipBoResult, Table, result_at

POINTS_FOR_WINNING = 25
POINTS_PER_CARD = 5


def _score_game(table: Table) -> None:
    winners, points = table.game.winners, POINTS_FOR_WINNING
    for seat in range(table.players):
        if not has_seat(winners, seat):
            points += POINTS_PER_CARD * table.seats[seat].stock_size
    for seat in range(table.players):
        if has_seat(winners, seat):
            table.scores[seat] += points


def _log_single_game(table: Table, result: SkipBoResult) -> None:
    game = table.game
    result.outcome, result.winners, result.margin = game.outcome, game.winners, game.margin
    result.trailing, result.lead_changes = game.trailing, game.lead_changes


def play_match(table: Table) -> None:
    result, everyone, leader = result_at(table.result), all_seats(table.players), 0
    clear(table.scores)
    result.outcome = CAPPED
    for number in range(MAX_GAMES):
        table.round = number
        play_one_game(table)
        result.turns += table.game.turns
        result.rounds += 1
        result.unfinished_rounds += table.game.outcome != WON
        if table.fault or not table.rules.target_score:
            _log_single_game(table, result)
            return
        _score_game(table)
        ahead = highest_seats(table.scores, everyone)
        leader = follow_lead(result, leader, ahead, side_size(table))
        table.last_place[result.rounds] = unless_level(lowest_seats(table.scores, everyone), everyone)
        if table.scores[lowest_bit(ahead)] >= table.rules.target_score:
            result.outcome, result.winners = WON, ahead
            result.margin = margin(table, table.scores, ahead, highest_seats(table.scores, everyone & ~ahead))
            break
    result.trailing = table.last_place[result.rounds // 2]
