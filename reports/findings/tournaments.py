"""Who won a tournament, and whether its results go round in a circle."""

from collections.abc import Iterator
from itertools import pairwise

from reports import naming, text
from reports.analysis import Analysis
from reports.tournament import Tournament

_MOST_SETTINGS = 8
_MOST_CYCLES = 2


def findings(analysis: Analysis) -> Iterator[str]:
    for tournament in analysis.tournaments[:_MOST_SETTINGS]:
        place = naming.place(tournament.tables[0])
        for sentence in _sentences(tournament):
            yield f"With {place}: {sentence}" if place else sentence
    if len(analysis.tournaments) > _MOST_SETTINGS:
        yield f"The ratings table has {len(analysis.tournaments) - _MOST_SETTINGS:,} more settings."


def _sentences(tournament: Tournament) -> Iterator[str]:
    if not tournament.ratings:
        yield "There are no ratings yet: too few of the tables have had a game with a winner."
        return
    leader, *rivals = tournament.names
    rating = text.with_interval(tournament.ratings[leader], signed=True)
    beaten = [rival for rival in rivals if (leader, rival) in tournament.beats]
    if beaten == rivals:
        closest = min(rivals, key=lambda rival: tournament.win_rates[leader, rival].value)
        yield (
            f"{leader} is the best, rated {rating}, and beats every other strategy. It does worst against "
            f"{closest}, winning {text.rate(tournament.win_rates[leader, closest])} to "
            f"{text.rate(tournament.win_rates[closest, leader])}."
        )
    else:
        standings = [_standing(tournament, leader, rival) for rival in rivals if rival not in beaten]
        yield f"{leader} has the highest rating, {rating}, but {text.listed(standings, 4)}."
    for cycle in tournament.cycles[:_MOST_CYCLES]:
        links = (
            f"{a} beats {b} with {text.rate(tournament.win_rates[a, b])}"
            for a, b in pairwise((*cycle, cycle[0]))
        )
        yield f"There is a cycle, which no rating can show: {text.listed(links)}."
    if len(tournament.cycles) > _MOST_CYCLES:
        yield f"The matrix holds {text.counted(len(tournament.cycles) - _MOST_CYCLES, 'more cycle')}."


def _standing(tournament: Tournament, leader: str, rival: str) -> str:
    if (leader, rival) not in tournament.win_rates:
        return f"has yet to play {rival}"
    verb = "loses to" if (rival, leader) in tournament.beats else "is not clearly better than"
    rates = tournament.win_rates
    return f"{verb} {rival}, at {text.rate(rates[leader, rival])} to {text.rate(rates[rival, leader])}"
