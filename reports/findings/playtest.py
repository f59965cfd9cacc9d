"""A playtest's sentences."""

from collections.abc import Iterator

from reports.stats.playtest import ALWAYS, HASTY, PRACTISED, RANDOM, TRAINED, Evidence, Problem
from reports.stats.results import NO_BETTER_THAN_RANDOM, TableResult
from reports.words import text
from reports.words.worth import words_for

MOST_SENTENCES = 5
_DEPENDS = 1.25  # times as long


def question(found: Evidence) -> str:
    return f"What is wrong with {found.run.game_title} for {text.counted(found.table.players, 'player')}?"


def _does(found: Evidence, label: str, rival: str = TRAINED) -> str:
    """`wins 12% of games among trained players, where a fair share is 50%`."""
    words = words_for(found.table)
    own = f"{words.verb} {words.level(found.level(label, rival))}{words.each}"
    if found.table.together:
        return f"{own}, where {rival} play {words.verb} {words.level(found.level(rival))}"
    fair = words.roughly(found.results[label, rival].fair_share, 1)
    return f"{own} among {rival} players, where a fair share is {fair}"


def _length(result: TableResult) -> str:
    """To two digits, as lengths are compared."""
    minutes = result.mean_minutes
    if minutes and minutes.value < 1:
        return text.figure(minutes.scaled(60), " second(s)")
    return text.figure(minutes, " minutes", decimals=int(minutes.value < 10)) if minutes else "for ever"


def said(found: Evidence, problem: Problem) -> str:
    words, main = words_for(found.table), found.main
    match problem.kind, problem.subject:
        case "dominant", name:
            what = "does nearly all that skill can" if problem.rival == TRAINED else "wins by itself"
            habit = f"a player that plays “{name}” whenever it may, and otherwise at random"
            return f"One move {what}: {habit}, {_does(found, f'{ALWAYS} {name}', problem.rival)}."
        case "never_ends", _:
            own, theirs = text.rate(main.stalls), text.roughly(found.results[RANDOM,].stall_share)
            stalls = f"{own} never finish among trained players, and {theirs} among random"
            return f"Games do not always end: {stalls}."
        case "no_skill", _:
            return f"Skill hardly counts, as far as the learner can find: random play {_does(found, RANDOM)}."
        case "waiting_pays", _ if found.ending_loses:
            return f"Waiting pays: random play, which brings games to an end, {_does(found, RANDOM)}."
        case "waiting_pays", _:
            quick, slow = (_length(found.results[one,]) for one in (HASTY, PRACTISED))
            alone = f"one who hurries {_does(found, HASTY, PRACTISED)}"
            return f"Waiting pays: if all hurry, games take {quick} instead of {slow}, but {alone}."
        case "seat", seat:
            share = f"{words.verb} {words.level(main.seats[int(seat)])}{words.each}"
            fair = f"where a fair share is {words.roughly(main.fair_share, 1)}"
            return f"The seats are unfair: among trained players, seat {seat} {share}, {fair}."
        case "runaway", _:
            share = text.roughly(main.measures["comeback"].value)
            return f"The lead is hardly ever lost: whoever is last at half time wins {share} of the time."
        case "sat_out", _:
            wait = text.duration(found.longest_wait.scaled(found.run.pace.seconds_per_turn / 60))
            waits = f"an extra {wait} for a turn, which is {text.rate(found.share_waited)} of all its turns"
            return f"Players sit out: in an average game someone waits {waits}."
    move = found.moves[name := str(problem.subject)]
    share = text.roughly(move.share_chosen.value if move.share_chosen else 0)
    cost = f"a ban on it costs {words.gap(move.ban_costs)}"
    return f"“{name}” is a dead move: trained players take {share} of their chances to make it, and {cost}."


def _unlearned(found: Evidence) -> Iterator[str]:
    if not found.is_trusted:
        why = "too many of its games never finish" if found.shows_skill else NO_BETTER_THAN_RANDOM
        cure = "other problems may be hidden, and a higher --effort may show them"
        yield f"The learner may not have learned this game, as {why}: {cure}."
    elif not found.problems:
        yield "No problem was found."


def _lengths(found: Evidence) -> Iterator[str]:
    if own := found.main.mean_minutes:
        theirs = found.results[RANDOM,].mean_minutes
        differs = theirs and max(own.low / _DEPENDS - theirs.high, theirs.low / _DEPENDS - own.high) > 0
        but = f", but that depends on who plays: {_length(found.results[RANDOM,])} among random ones"
        usual = f"A finished game takes about {_length(found.main)} among trained players"
        yield f"{usual}{but if differs else ''}."


def _first_seat(found: Evidence) -> Iterator[str]:
    own, theirs = (found.results[one,].measures.get("first_seat") for one in (TRAINED, RANDOM))
    if own and theirs:
        words = words_for(found.table)
        differs = max(own.low - theirs.high, theirs.low - own.high) > found.noticed
        but = f", but {words.gap(theirs, True)} among random ones" if differs else ""
        yield f"Going first is worth {words.gap(own, True)} among trained players{but}."


def _cards(found: Evidence) -> Iterator[str]:
    words, clear = words_for(found.table), found.telling_cards
    ends = [name for name in clear[:1] if found.cards[name].value > 0]
    ends += [name for name in clear[-1:] if found.cards[name].value < 0]
    if ends:
        worths = (f"{name} is worth {words.gap(found.cards[name], True)}" for name in ends)
        yield f"Beside a card at random, being dealt the {', and the '.join(worths)}."


def answer(found: Evidence) -> list[str]:
    """The worst problem first, and then the plain facts that there is room for."""
    kinds, doubts = {problem.kind for problem in found.problems}, [*_unlearned(found)]
    problems = [said(found, problem) for problem in found.problems][: MOST_SENTENCES - len(doubts)]
    facts: list[str] = []
    if found.is_trusted:
        facts += _lengths(found)
        facts += [] if "no_skill" in kinds else [f"Skill counts: random play {_does(found, RANDOM)}."]
        facts += [*([] if "seat" in kinds else _first_seat(found)), *_cards(found)]
    return [*problems, *doubts, *facts][:MOST_SENTENCES]


def notes(found: Evidence) -> Iterator[str]:
    """How the figures were found, and whom they hold for."""
    pace, games = found.run.pace, sum(result.tally.games for result in found.results.values())
    yield f"{games:,} games, with {len(found.watched):,} watched move by move. Ranges are 95% intervals."
    yield (
        f"beginner, practised and trained are learners, each trained {found.table.trainings} times, and the "
        "ranges count how those trainings differ. They are no experts: a trick that they missed is not shown."
    )
    yield f"Minutes assume {pace.seconds_per_turn:.3g} s a turn and {pace.seconds_per_round:.3g} s a round."
