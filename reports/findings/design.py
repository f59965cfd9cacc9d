"""A design's answer in sentences: what to choose, what each choice gives up, and what to beware of."""

import math
from collections.abc import Iterator

from reports.findings.clauses import DRAWS_SHARED
from reports.model import Value
from reports.stats.design import BROKEN, Answer, Candidate, Gauge, Want, size
from reports.stats.intervals import Estimate, Unmeasured
from reports.stats.results import LONG_GAME, TableResult
from reports.words import naming, settings, text
from reports.words.worth import PAYOFFS, words_for

_NOUNS = {
    "minutes": "length",
    "turns": "length",
    "skill": "skill",
    "first_seat": "the first player's advantage",
    "even": "the widest gap from a fair share",
    "stalls": "stalls",
    "comeback": "comebacks",
    "long_game": "very long games",
    "drawn_games": "draws",
    "win_rate": "the table's win rate",
    "payoff": "the average payoff",
}
# What most people would rather have more of, or less, and what they then have if they get the opposite.
_TASTES = {
    "skill": (1, "less skill"),
    "comeback": (1, "fewer comebacks"),
    "first_seat": (-1, "a larger advantage from the order of play"),
    "even": (-1, "a less even game"),
    "minutes": (-1, "a longer game"),
    "stalls": (-1, "more stalls"),
    "drawn_games": (-1, "more draws"),
    "long_game": (-1, f"more games of over {LONG_GAME} times their typical length"),
}
# To ask for one settles the other.
_SPOKEN_FOR = {"even": "skill", "skill_share": "skill", "turns": "minutes"}
_SUPERLATIVES = {
    ("minutes", -1): "the shortest game",
    ("minutes", 1): "the longest game",
    ("turns", -1): "the fewest turns",
    ("turns", 1): "the most turns",
    ("skill", -1): "the least skill",
    ("skill", 1): "the most skill",
    ("even", -1): "the most even game",
}
_POINTS_THAT_MATTER, _SHARE_THAT_MATTERS = 1, 0.05


def noun(gauge: Gauge) -> str:
    return _NOUNS.get(gauge.key) or f"“{gauge.title}”"


def _unit(gauge: Gauge) -> str:
    return gauge.unit if gauge.unit in ("%", "") else f" {gauge.unit}"


def exactly(gauge: Gauge, found: Estimate, unit: bool = True) -> str:
    """With its interval, which is rounded outwards so that it claims no more than is known."""
    ending, signed = _unit(gauge) * unit, gauge.key == "first_seat"
    if isinstance(found, Unmeasured):
        return text.figure(found, ending)
    if math.isinf(found.high - found.low):
        return f"at least {math.floor(found.low):,}{ending}" if gauge.unit == "times" else text.MISSING
    is_small = max(-found.low, found.high) < 2 and not gauge.is_rate
    decimals = text.decimals_for(found, 2) if is_small else 1
    step = 10**decimals
    ends = math.floor(found.low * step + 1e-6) / step, math.ceil(found.high * step - 1e-6) / step
    value, low, high = (text.number(one, decimals, signed) for one in (found.value, *ends))
    return f"{value}{ending} ({low} to {high})"


def _roughly(gauge: Gauge, found: Estimate) -> str:
    if math.isinf(found.value):
        return f"over {found.low:,.0f}{_unit(gauge)}"
    value = abs(found.value)
    if 0 < value < 0.05:
        return text.digits(found.value) + _unit(gauge)
    decimals = 0 if value >= 10 else 1 if value >= 1 or gauge.is_rate else 2
    return text.number(found.value, decimals) + _unit(gauge)


def wanted(answer: Answer, want: Want) -> str:
    gauge = answer.gauges[want.measure]
    low, high = (f"{bound:,.10g}" for bound in (want.low, want.high))
    span = f"{low} to {high}"
    if math.isinf(want.high - want.low):
        span = f"under {high}" if math.isinf(want.low) else f"over {low}"
    within = text.counted(want.high, "point") if gauge.is_rate else high + _unit(gauge)
    within += " of a fair share" + " of the wins" * gauge.is_rate
    match gauge.key, math.isinf(want.low):
        case "minutes" | "turns", _:
            return f"a game of {span} {gauge.unit}"
        case "even", True:
            return f"everyone within {within}"
        case "first_seat", True:
            return f"the first player within {within}"
        case "win_rate", _:
            return f"a table that wins {span}% of its games"
        case "stalls", _:
            return f"stalls in {span}% of games"
        case "skill", _:
            first = answer.choices[0].results[-1].table.labels[0]
            if gauge.unit == "times":
                return f"{first} winning {span} times as often as a rival"
            return f"{first} averaging {span} a game more than a fair share"
    return f"{noun(gauge)} {'at ' * math.isfinite(want.high - want.low)}{span}{_unit(gauge)}"


def ranking(answer: Answer) -> str:
    goal, sign = answer.aim.goal, answer.aim.sign
    if goal is None:
        return "the fewest changes"
    extreme = "highest" if sign > 0 else "lowest"
    return _SUPERLATIVES.get((goal, sign)) or f"the {extreme} figure for {noun(answer.gauges[goal])}"


def question(answer: Answer) -> str:
    counts = answer.axes.get("players") or [answer.choices[0].table.players]
    game = answer.run.game_title + (
        f" for {text.counted(int(str(counts[0])), 'player')}" if len(counts) == 1 else ""
    )
    if not answer.aim.wants:
        return f"Which rules of {game} give {ranking(answer)}?"
    wants = text.listed(wanted(answer, want) for want in answer.aim.wants)
    return f"Which rules of {game} give {wants}, with {ranking(answer)}?"


def _whose(answer: Answer) -> str:
    return "your" if answer.has_own_rules else "the"


def rules_of(answer: Answer, choice: Candidate) -> str:
    """What follows `Play with`."""
    chosen: dict[str, Value] = dict(choice.changes)
    if (axes := answer.run.words.grid_axes) and {*axes} & {*chosen}:
        chosen = {axis: choice.table.rules[axis] for axis in axes} | chosen
    rules = settings.said(answer.run.words, chosen) or f"no change to {_whose(answer)} rules"
    if len(answer.axes.get("players", ())) < 2:
        return rules
    return f"{text.counted(choice.table.players, 'player')}{',' if len(chosen) > 1 else ' and'} {rules}"


def kept(answer: Answer) -> str:
    """The rules that hold at every table, without which no figure does."""
    files = f"the rules in {text.listed(answer.rule_files)}" if answer.rule_files else ""
    rules = text.joined(settings.said(answer.run.words, answer.fixed), files, by=", and ")
    return rules and f"You also play with {rules}."


def _rivalry(result: TableResult, skill: Estimate) -> str:
    first, *others = result.table.labels
    if result.table.payoff:
        sign, way = (-1, "less") if skill.value < 0 else (1, "more")
        return f"{first} averages {PAYOFFS.gap(skill.scaled(sign))} {way} than a fair share"
    rival = (
        "the others do on average" if len(others) > 1 else "each " * (result.table.players > 2) + others[0]
    )
    times = _roughly(Gauge("skill", "", "times"), skill)
    return f"{first} wins {times} as often as {rival}"


def outcome(answer: Answer, choice: Candidate) -> str:
    if "minutes" not in choice.figures:
        return "None of its games finished."
    minutes, result = choice.figures["minutes"].value, choice.results[0]
    length = f"about {text.counted(round(minutes), 'minute')}" if minutes >= 1 else "under a minute"
    sentence = f"A {'finished ' * bool(_stalls(choice))}game takes {length}"
    words = words_for(result.table)
    if result.table.together:
        return f"{sentence}, and the table {words.verb} {words.level(result.seats[0])}{words.each}."
    if "even" in answer.aim.measures and not result.table.is_self_play:
        gap = max(rate.reach() for rate in result.strategies) if result.table.payoff else 1
        rates = (f"{label} {words.roughly(rate.value, gap)}" for label, rate in result.by_label.items())
        each = " for one seat" * (len(result.by_label) < result.table.players)
        return f"{sentence}, and the {words.noun}s{each} are {text.listed(rates)}."
    skill = choice.figures.get("skill")
    return f"{sentence}, and {_rivalry(choice.results[-1], skill)}." if skill else f"{sentence}."


def shortcomings(answer: Answer, choice: Candidate) -> Iterator[str]:
    for key in (key for key in answer.aim.measures if key not in choice.figures):
        yield f"Its games give no figure for {noun(answer.gauges[key])}."
    for want in (want for want in answer.aim.wants if want.measure in choice.figures):
        gauge, verdict = answer.gauges[want.measure], want.verdict(choice.figures)
        found = exactly(gauge, choice.figures[want.measure])
        if isinstance(choice.figures[want.measure], Unmeasured):
            yield f"These games cannot show that it gives {wanted(answer, want)}: the figure is {found}."
        elif verdict == "missed":
            yield f"It does not give {wanted(answer, want)}: the figure is {found}."
        elif verdict == "unsure":
            yield f"These games do not show whether it gives {wanted(answer, want)}: the figure is {found}."


def _tastes(answer: Answer) -> dict[str, tuple[int, str]]:
    """A want says all that there is to say on its measure, and a goal says which way is better."""
    aim = answer.aim
    settled = {*aim.measures, "even"} | {_SPOKEN_FOR.get(key) for key in aim.measures}
    tastes = {key: taste for key, taste in _TASTES.items() if key not in settled}
    if aim.goal is None:
        return tastes
    worse = f"a {'lower' if aim.sign > 0 else 'higher'} figure for {noun(answer.gauges[aim.goal])}"
    if aim.goal in ("minutes", "turns"):
        worse = f"a {'shorter' if aim.sign > 0 else 'longer'} game"
    usual = _TASTES.get(aim.goal, (0, ""))
    return {aim.goal: usual if usual[0] == aim.sign else (aim.sign, worse)} | tastes


def _is_clearly_worse(gauge: Gauge, sign: int, own: Estimate, other: Estimate) -> bool:
    worse, better = own.scaled(sign), other.scaled(sign)
    matters = _POINTS_THAT_MATTER if gauge.is_rate else _SHARE_THAT_MATTERS * abs(own.value)
    return worse.high < better.low and better.value - worse.value >= matters


def trades(answer: Answer, choice: Candidate) -> Iterator[str]:
    """Where it is clearly worse than the usual rules, or than another choice that is as sound."""
    others = {
        f"in choice {number}": one
        for number, one in enumerate(answer.choices, 1)
        if one is not choice and one.flaws(answer.aim) <= choice.flaws(answer.aim)
    }
    usual = f"under {_whose(answer)} usual rules"
    rivals = others | ({usual: answer.usual} if answer.usual and choice.changes else {})
    for key, (sign, worse) in _tastes(answer).items():
        if key not in choice.figures:
            continue
        gauge, own = answer.gauges[key], size(key, choice.figures[key])
        better = {
            where: size(key, one.figures[key])
            for where, one in rivals.items()
            # A share of the wins means something else at a table of another size.
            if key in one.figures
            and (one.table.players == choice.table.players or key in ("skill", answer.aim.goal))
            if _is_clearly_worse(gauge, sign, own, size(key, one.figures[key]))
        }
        if better:
            where = max(better, key=lambda name: sign * better[name].value)
            yield f"{worse} ({_roughly(gauge, own)}, against {_roughly(gauge, better[where])} {where})"
    simplest = min(others, key=lambda name: len(others[name].changes), default=None)
    if simplest and (fewest := len(others[simplest].changes)) < len(choice.changes):
        yield f"more changes ({len(choice.changes)}, against {fewest or 'none'} {simplest})"


def _stalls(choice: Candidate) -> str:
    for result in choice.results:
        stalls, who = result.stalls, "" if result is choice.results[0] else " among unequal players"
        if 100 * stalls.value > BROKEN:
            return f"It stalls: {text.rate(stalls)} of games{who} never finish."
        if 100 * stalls.high > BROKEN and stalls.value:
            return f"It may stall too often: {text.rate(stalls)} of games{who} never finish."
    return ""


def cautions(choice: Candidate) -> list[str]:
    return [*filter(None, [_stalls(choice)]), *_other_cautions(choice)]


def _other_cautions(choice: Candidate) -> Iterator[str]:
    for result, has_won in choice.exploits:
        name, good = result.table.labels
        words = words_for(result.table)
        fair = words.exactly(result.fair_share)
        rates = f"{words.level(result.strategies[0])}{words.each}, where a fair share is {fair}"
        if has_won:
            yield f"A cheap trick wins: alone against {good}, {name} takes {rates}."
        elif result.advantages[0].value > 0:
            yield f"A cheap trick may win: alone against {good}, {name} takes {rates}."
    if choice.table.why_extreme:
        yield f"Its figures may come from an extreme setting: {choice.table.why_extreme}."


def about(answer: Answer, choice: Candidate) -> list[str]:
    """All that is said under a choice's rules."""
    said = [kept(answer), _stalls(choice), outcome(answer, choice), *shortcomings(answer, choice)]
    price = text.listed(trades(answer, choice))
    return [*filter(None, [*said, price and f"The price is {price}.", *_other_cautions(choice)])]


def doubts(answer: Answer) -> Iterator[str]:
    """What holds for the choices together."""
    if answer.is_met:
        if answer.doubtful:
            rules = rules_of(answer, answer.doubtful)
            yield f"Playing with {rules} may meet every want too, and would then come first."
        alike = [
            one for one in answer.choices if one.flaws(answer.aim) == answer.choices[0].flaws(answer.aim)
        ]
        goal = answer.aim.goal
        if goal and isinstance(found := answer.choices[0].figures[goal], Unmeasured):
            figure = exactly(answer.gauges[goal], found)
            yield f"These games cannot show that choice 1 gives {ranking(answer)}: the figure is {figure}."
        elif goal and len(alike) > 1:
            first, second = (size(goal, one.figures[goal]) for one in alike[:2])
            if max(first.low, second.low) <= min(first.high, second.high):
                yield f"Choices 1 and 2 are too close to say which gives {ranking(answer)}."
    elif any(answer.aim.may_meet(one.figures) for one in answer.choices):
        cure = "--effort or --budget" if answer.choices[0].table.trainings > 1 else "--budget"
        yield f"Nothing was shown to meet every want, but a near miss may. A larger {cure} may tell."
    else:
        yield "The search found nothing that meets every want."


def verdict(answer: Answer) -> list[str]:
    """It stands alone, so it holds every caution about the choice that it names."""
    best, rules = answer.choices[0], rules_of(answer, answer.choices[0])
    first = [*filter(None, [kept(answer), _stalls(best)])]
    if answer.is_met:
        return [f"Play with {rules}.", *first, outcome(answer, best), *_other_cautions(best), *doubts(answer)]
    nearest = f"The nearest miss is to play with {rules}."
    return [*doubts(answer), nearest, *first, *shortcomings(answer, best), *_other_cautions(best)]


def notes(answer: Answer) -> Iterator[str]:
    """How the answer was found, and whom it holds for."""
    best, pace = answer.choices[0], answer.run.pace
    tried = "all" if answer.played == answer.settings else f"{answer.played:,} of the"
    rest = "" if tried == "all" else ", and judged the others by their neighbours"
    yield f"The search played {tried} {text.counted(answer.settings, 'setting')}{rest}."
    stalling = "that stall or are" if answer.aim.shuns_stalls else "that are"
    yield f"Settings {stalling} extreme rank after all others that qualify."
    games = best.results[0].tally.games
    yield f"A choice's figures are from {games:,} games on fresh deals. Ranges are 95% intervals."
    who = text.listed(best.table.labels) + " among equals" * best.table.is_self_play
    who = naming.players(best.table) if best.table.together else who
    skilled = best.results[-1].table.labels
    but = f", and skill is {skilled[0]} against {skilled[-1]}" * (len(best.results) > 1)
    usual = f"your usual game for {text.counted(answer.run.tables[0].players, 'player')}"
    source = f", so that {usual} takes {pace.usual_minutes:g} minutes" if pace.usual_minutes else ""
    seconds = f"{pace.seconds_per_turn:.3g} s a turn and {pace.seconds_per_round:.3g} s a round"
    yield f"The figures are for {who}{but}. Minutes assume {seconds}{source}."
    if best.table.trainings > 1:
        yield f"The ranges count how the learner's {best.table.trainings} trainings differ."
    yield from (f"{one.label} builds on {one.base}." for one in best.table.entrants if one.base)
    if not best.table.payoff and any(r.outcomes["drawn"] for one in answer.choices for r in one.results):
        yield f"{text.opening(DRAWS_SHARED)}."
    if any(
        one.table.house_changes and any(e.is_built_in for e in one.table.entrants) for one in answer.choices
    ):
        yield "The built-in players do not know your rules, so these figures are for players who ignore them."
    if names := dict.fromkeys(result.table.labels[0] for one in answer.choices for result, _ in one.exploits):
        untried = [str(number) for number, one in enumerate(answer.choices, 1) if not one.exploits]
        but = f", but not in choice {text.listed(untried)}" if untried else ""
        which = "cheap tricks that were tried are" if len(names) > 1 else "only cheap trick that was tried is"
        yield f"The {which} {text.listed(names)}{but}."
    elif not best.table.together:
        yield "No cheap trick could be tried."
