"""Who won a tournament, what its ratings rest on, and whether its results go round in a circle."""

from collections.abc import Iterator
from itertools import pairwise

from reports.findings import contests
from reports.findings.clauses import Paragraph
from reports.model import grouped
from reports.stats.analysis import Analysis
from reports.stats.tournaments import Tournament
from reports.words import naming, text
from reports.words.worth import words_for

_MOST_SETTINGS = 8
_MOST_CYCLES = 2
_MOST_NAMES = 4


def findings(analysis: Analysis) -> Iterator[Paragraph]:
    for tournament in analysis.tournaments[:_MOST_SETTINGS]:
        place = naming.rules_of(tournament.tables[0])
        for first, *rest in _paragraphs(analysis, tournament):
            yield [f"With {place}: {first}" if place else first, *rest]
    if len(analysis.tournaments) > _MOST_SETTINGS:
        yield [f"The ratings table has {len(analysis.tournaments) - _MOST_SETTINGS:,} more settings."]


def _paragraphs(analysis: Analysis, tournament: Tournament) -> Iterator[Paragraph]:
    results = analysis.played(tournament.tables)
    if tournament.has_fixed_partners:
        yield ["There are no ratings: with fixed partners, no strategy can be told from its partner."]
        for result in results[:_MOST_NAMES]:
            if result.contest:
                yield contests.who_won([result], result.contest, naming.where(result.table))
        return
    if not tournament.ratings and len(results) < len(tournament.tables):
        yield ["There are no ratings yet: too few of the tables have played."]
    elif not tournament.ratings:
        why = "the games with a winner are too few or too one-sided to compare everyone"
        yield [f"There are no ratings: {why}."]
    elif tournament.is_round_robin:
        yield _leader(tournament)
    yield from ([sentence] for sentence in _remarks(tournament))


def _remarks(tournament: Tournament) -> Iterator[str]:
    if not tournament.is_round_robin:
        yield from (_against_the_field(tournament, name) for name in tournament.newcomers[:_MOST_NAMES])
        yield _never_met(tournament)
    if not tournament.payoff:
        yield from _scale(tournament)
    level, worths = words_for(tournament.tables[0]).level, tournament.worths
    for cycle in tournament.cycles[:_MOST_CYCLES]:
        links = (
            f"{a} beats {b} with {level(worths[a, b], worths[b, a].value)}"
            for a, b in pairwise((*cycle, cycle[0]))
        )
        yield f"There is a cycle, which no rating can show: {text.listed(links)}."
    if len(tournament.cycles) > _MOST_CYCLES:
        yield f"There are at least {text.counted(len(tournament.cycles) - _MOST_CYCLES, 'more cycle')}."


def _rated(tournament: Tournament, name: str) -> str:
    """Nothing for a strategy that is itself the zero of the scale, or where payoffs say it better."""
    rating = tournament.ratings.get(name)
    if not rating or not rating.reach() or tournament.payoff:
        return ""
    return f", rated {text.one_sided(rating) if rating.bound else text.figure(rating, signed=True)},"


def _score(tournament: Tournament, name: str, rival: str) -> str:
    own, other = tournament.worths[name, rival], tournament.worths[rival, name]
    words = words_for(tournament.tables[0])
    return words.level(own, other.value) + words.versus + words.level(other, own.value)


def _leader(tournament: Tournament) -> Paragraph:
    leader, *rivals = tournament.names
    rated = _rated(tournament, leader)
    if unbeaten := [rival for rival in rivals if (leader, rival) not in tournament.beats]:
        unbeaten.sort(key=lambda rival: (rival, leader) not in tournament.beats)
        standings = [_standing(tournament, leader, rival) for rival in unbeaten[:_MOST_NAMES]]
        if rest := unbeaten[_MOST_NAMES:]:
            standings.append(f"has not been shown to beat {len(rest):,} more")
        return [f"{leader}{rated} comes first, but {'; '.join(standings)}."]
    closest = min(rivals, key=lambda rival: tournament.leads[leader, rival].value)
    best = f"{leader} is the best{rated} and beats"
    score = f"{words_for(tournament.tables[0]).doing} {_score(tournament, leader, closest)}"
    if len(rivals) == 1:
        return [f"{best} {closest}, {score}."]
    return [f"{best} every other strategy.", f"Its narrowest lead is over {closest}, {score}."]


def _outcome(tournament: Tournament, name: str, rival: str) -> str:
    """A verb phrase with a place for the rival."""
    if (name, rival) not in tournament.win_rates:
        return "has yet to play {}"
    if (name, rival) in tournament.beats or (rival, name) in tournament.beats:
        return "beats {}" if (name, rival) in tournament.beats else "loses to {}"
    wins = tournament.win_rates[name, rival].value + tournament.win_rates[rival, name].value
    if not (wins or tournament.payoff):
        return "had no game with a winner against {}"
    if tournament.identities[name] == tournament.identities[rival] != "":
        return "is the same strategy as {}"
    lead = tournament.leads[name, rival]
    if lead.excludes_zero():
        verb = "leads" if lead.value > 0 else "trails"
        return verb + " {} by a gap that, among so many pairs, may be chance"
    return "is not clearly better or worse than {}"


def _standing(tournament: Tournament, name: str, rival: str) -> str:
    words = _outcome(tournament, name, rival).format(rival)
    return f"{words}, at {_score(tournament, name, rival)}" if (name, rival) in tournament.worths else words


def _against_the_field(tournament: Tournament, name: str) -> str:
    rivals = grouped(tournament.rivals(name), lambda rival: _outcome(tournament, name, rival))
    parts = (words.format(text.listed(found, 2 * _MOST_NAMES)) for words, found in sorted(rivals.items()))
    return f"{name}{_rated(tournament, name)} {'; '.join(parts)}."


def _never_met(tournament: Tournament) -> str:
    count, met_all = len(tournament.names), tournament.newcomers
    unmet = (count * (count - 1) - len(tournament.planned)) // 2
    rest = [name for name in tournament.names if name not in met_all]
    if unmet == len(rest) * (len(rest) - 1) // 2 and met_all:
        opening = f"{text.listed(rest, _MOST_NAMES)} did not play each other"
    else:
        opening = f"{text.counted(unmet, 'pair')} of strategies did not meet"
    return f"{opening}, so the order of their ratings does not say which of them beats which."


def _scale(tournament: Tournament) -> Iterator[str]:
    rated = tournament.ratings
    for bound, verb in (("at_least", "lost"), ("at_most", "won")):
        if names := [name for name, rating in rated.items() if rating.bound == bound]:
            who, has = text.listed(names, _MOST_NAMES), "has a bound" if len(names) == 1 else "have bounds"
            yield f"{who} {verb} no game against the rated strategies, and so {has} only."
    if rated and (unrated := [name for name in tournament.names if name not in rated]):
        yield f"The games give no rating for {text.listed(unrated, _MOST_NAMES)}."
    if left_out := [name for name, rating in rated.items() if not rating.in_mean]:
        anchor = [name for name in rated if name not in left_out]
        scale = f"The ratings average 0 without {text.listed(left_out, _MOST_NAMES)}, whose"
        scale = f"The ratings put {anchor[0]} at 0, since the others'" if len(anchor) == 1 else scale
        yield f"{scale} results are too one-sided to set the scale."
