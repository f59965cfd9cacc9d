"""Santoska: a stopper whose round is not strictly the lowest scores double."""

from simulator.santoska import Options, Tabletop, option, rule


class Risk(Options):
    wrong_stop_factor: int = option(
        1, 1, 4, "What a wrong stopper's score is multiplied by", says="a wrong stopper's score times {}"
    )


@rule.score(order=1)  # after any rule that changes what the cards count
def wrong_stop(table: Tabletop, seat: int, score: int, options: Risk) -> int:
    if seat != table.stopper or score <= 0:  # doubling a negative score would reward the mistake
        return score
    for other in range(table.players):
        if other != seat and table.is_playing(other) and table.round_score(other) <= score:
            return score * options.wrong_stop_factor
    return score
