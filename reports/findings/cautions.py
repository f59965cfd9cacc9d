"""What a reader must know before trusting the figures: warnings, users' rules, and extreme settings."""

from collections import Counter
from collections.abc import Iterator, Sequence

from reports.findings import contests
from reports.findings.clauses import MOST_NAMES
from reports.model import TableInfo, collected, differing, grouped
from reports.stats.analysis import Analysis
from reports.stats.contest import margin_of
from reports.stats.results import BROKEN_SHARE, NO_BETTER_THAN_RANDOM, TableResult
from reports.words import naming, settings, text
from reports.words.worth import words_for

_MOST_TABLES = 3
_FEW_STALLS = 0.001
_JUMP = 1.25  # times the most that skill is worth elsewhere
_MOST_EXTREMES = 3


def warnings(analysis: Analysis, beside_answer: bool = False) -> list[str]:
    """The answer opens with the table that stalls most, so beside it one such table needs no warning."""
    run, results, found = analysis.run, analysis.results.values(), [*analysis.run.warnings]
    if not run.complete:
        waiting, games = len(run.tables) - len(results), text.counted(analysis.games, "game")
        empty = f", with none yet at {text.counted(waiting, 'table')}" if waiting else ""
        found.append(f"This run is unfinished: the figures come from {games} so far{empty}.")
    broken = sorted((result for result in results if result.is_broken), key=lambda one: -one.stall_share)
    for is_clear in () if beside_answer and len(broken) == 1 else (True, False):
        if places := [_unfinished_at(one) for one in broken if (one.stalls.low > BROKEN_SHARE) == is_clear]:
            never = "never finish" if is_clear else "may never finish"
            found.append(f"Too many games {never}: {text.listed(places, _MOST_TABLES)}.")
    if (stopping := run.stopping) and (cut := [one.table for one in results if one.stopped == "ceiling"]):
        goal = "a decision" if stopping.precision is None else f"±{_limit(analysis, stopping.precision)}"
        found.append(
            f"The ceiling of {text.counted(stopping.max_games, 'game')} came before {goal} at "
            f"{text.listed(map(naming.table_name, cut), _MOST_TABLES)}. Raise --max-games to go on."
        )
    return found


def _unfinished_at(result: TableResult) -> str:
    table, rules = result.table, naming.rules_of(result.table)
    share = text.joined(text.one_in(result.stall_share), rules, by=" with ")
    return f"{share} ({naming.who(table)}, table {table.index})"


def _limit(analysis: Analysis, given: float | None) -> str:
    """A precision or a margin."""
    if analysis.run.payoff:
        return text.digits(max((margin_of(r.tally, given) for r in analysis.results.values()), default=0))
    return text.counted(given or 1, "point")


def stopping_note(analysis: Analysis) -> str:
    """Why the tables of a run with no fixed number of games stopped; empty for any other run."""
    stopping = analysis.run.stopping
    if stopping is None:
        return ""
    precision = _limit(analysis, stopping.precision or stopping.margin)
    reasons = {
        "precise": f"with every {words_for(analysis.run).noun} known to ±{precision}",
        "decided": "once the best was known",
        "within_margin": f"with the leaders within {_limit(analysis, stopping.margin)} of each other",
        "ceiling": "at the ceiling",
        "unwon": "with no game won",
    }
    counts = Counter(r.stopped if r.decided else "unwon" for r in analysis.results.values() if r.stopped)
    parts = [f"{text.counted(count, 'table')} stopped {reasons[why]}" for why, count in counts.items()]
    but = ", as far as the deals go" * any(table.trainings > 1 for table in analysis.run.tables)
    return (
        f"{text.listed(parts) or 'No table has stopped yet'}{but}. The ranges allow for looking repeatedly."
    )


def limits(analysis: Analysis) -> Iterator[str]:
    """The small print on these players and seats."""
    tables = [result.table for result in analysis.results.values()]
    yield from _not_written_for(analysis)
    yield from _overruled(analysis)
    if any(table.has_fixed_seats for table in tables):
        yield (
            f"The seats are fixed, so each {words_for(analysis.run).noun} mixes a player's skill "
            "with the luck of its seat. Balanced seats would tell them apart."
        )
    yield from contests.draws(analysis, many=False)
    if payoff := analysis.run.payoff:
        named = f" (“{payoff.title}”)" * (payoff.title.lower() != payoff.key)
        yield f"Players are judged by their payoff{named}, of which more is better, and not by their wins."
    # A searcher is only somewhat better than the strategy that it builds on.
    searchers = dict.fromkeys((e.label, e.base) for table in tables for e in table.entrants if e.base)
    if parts := [f"{one} builds on {' or '.join(bases)}" for one, bases in collected(searchers).items()]:
        yield f"{text.listed(parts, MOST_NAMES)}."
    if (count := max(table.trainings for table in tables)) > 1:
        yield (
            f"The ranges count how the learner's {count} trainings differ, which more games cannot narrow. "
            "Other players, named with -s, may find otherwise."
        )


def unlearned(analysis: Analysis) -> list[str]:
    worst = max(analysis.unlearned, key=lambda result: result.stall_share)
    label, why = worst.unlearned or ("", "")
    where = ""
    if len(analysis.unlearned) < len(analysis.results):
        places = dict.fromkeys(
            naming.rules_of(r.table) or "the base rules" for r in (worst, *analysis.unlearned)
        )
        where = f" with {text.listed(places, _MOST_TABLES)}"
        why += f" with {next(iter(places))}" * (len(places) > 1 and why != NO_BETTER_THAN_RANDOM)
    cause = "skill does not count" if why == NO_BETTER_THAN_RANDOM else "the rules let games go on for ever"
    return [
        f"{label} has not learned to play{where}, unless {cause}: {why}.",
        f"So nothing is claimed from {'those' if where else 'its'} games: raise --effort, or name others.",
    ]


def _not_written_for(analysis: Analysis) -> Iterator[str]:
    tables = [result.table for result in analysis.results.values()]
    tables += [tally.table for one in analysis.exploits for tally in (one.trial.before, one.trial.after)]
    met = [
        (e.label, f"“{rule.replace('_', ' ')}”")
        for t in tables
        for e in t.entrants
        if e.is_built_in
        for rule in t.house_changes
    ]
    if met:
        labels, rules = (list(dict.fromkeys(names)) for names in zip(*met, strict=True))
        were, their = ("was", "its") if len(labels) == 1 else ("were", "their")
        treat, them = ("the rule treats", "it") if len(rules) == 1 else ("the rules treat", "them")
        yield (
            f"{text.listed(labels, MOST_NAMES)} {were} not written for {text.listed(rules, MOST_NAMES)}, "
            f"so {their} figures show how {treat} players who ignore {them}."
        )


def _overruled(analysis: Analysis) -> Iterator[str]:
    ruled = [r for r in analysis.results.values() if r.table.house_changes or any(r.overruled.values())]
    found = collected(item for result in ruled for item in result.overruled.items())
    shares = {label: sorted(own) for label, own in found.items()}
    if any(map(any, shares.values())):
        most_first = sorted(shares, key=lambda label: -shares[label][-1])
        parts = (f"{' to '.join(_span(shares[one]))} of {one}'s moves" for one in most_first[:MOST_NAMES])
        where = "Where they apply, your" if len(ruled) < len(analysis.results) else "Your"
        varies = ", depending on the table" if any(_span(one)[1:] for one in shares.values()) else ""
        rest = " No other strategy was overruled more often." if len(shares) > MOST_NAMES else ""
        yield f"{where} rules overruled {text.listed(parts)}{varies}.{rest}"


def _span(rising: Sequence[float]) -> list[str]:
    return list(dict.fromkeys(text.percent(end) for end in (rising[0], rising[-1])))


def of_extremes(analysis: Analysis) -> Iterator[str]:
    """One sentence, on the extreme that shows most, such as a deal that leaves few cards to draw."""
    extreme = [result for result in analysis.results.values() if result.table.why_extreme]
    if not extreme:
        return
    ordinary = [result for result in analysis.results.values() if not result.table.why_extreme]
    # Under a user's rule, the rule may as well be the cause.
    suspects = [result for result in extreme if not result.table.house_changes]
    found = _skill_jump(analysis, suspects, ordinary) or _stalls(suspects, ordinary)
    worst, effect = found or (extreme[-1], "")
    first, *others = _names(analysis, [result.table for result in (worst, *extreme)])
    why = worst.table.why_extreme
    opening = f"With {first}, {why}" if first else text.opening(why)
    cause = f"which is probably why {effect}" if effect else "an extreme that may sway the results"
    sentence = f"{opening}, {cause}"
    if others := [name for name in others if name]:
        rest = ", or ".join(others) if len(others) <= _MOST_EXTREMES else f"{len(others):,} other settings"
        sentence += f"; the game is also at an extreme with {rest}"
    yield f"{sentence}."


def _skill_jump(
    analysis: Analysis, extreme: Sequence[TableResult], ordinary: Sequence[TableResult]
) -> tuple[TableResult, str] | None:
    rivals = grouped((result for result in ordinary if result.skill), lambda result: result.table.lineup)
    usual = {
        lineup: [result.skill for result in results if result.skill]
        for lineup, results in rivals.items()
        if analysis.shows_skill(results)
    }
    jumps = [(r.skill, usual[r.table.lineup], r) for r in extreme if r.skill and r.table.lineup in usual]
    if not (jumps := [jump for jump in jumps if jump[0].low > _JUMP * max(one.high for one in jump[1])]):
        return None
    ratio, elsewhere, result = max(jumps, key=lambda jump: jump[0].low)
    top = max(one.value for one in elsewhere)
    who, rival = "the better player", "each rival"
    if len(usual) > 1:
        who, *others = result.table.labels
        rival = f"each {others[0]}" if len(others) == 1 else rival
    return result, (
        f"{who} can win {text.times(ratio)} as often as {rival}, "
        f"against about {text.number(top, 0 if top >= 3 else 1)} times at best under ordinary rules"
    )


def _stalls(
    extreme: Sequence[TableResult], ordinary: Sequence[TableResult]
) -> tuple[TableResult, str] | None:
    worst = max(extreme, key=lambda result: result.stuck.low, default=None)
    if worst is None or worst.stuck.low <= max([_FEW_STALLS, *(2 * r.stuck.value for r in ordinary)]):
        return None
    share = worst.stuck.value
    return worst, f"about {text.one_in(share)} {'gets' if share < 0.1 else 'get'} stuck"


def _names(analysis: Analysis, tables: Sequence[TableInfo]) -> list[str]:
    """Each distinct extreme, by only those settings that bring it about."""
    names, keys = [], differing(analysis.run.tables)
    for table, *_ in grouped(tables, lambda table: (table.why_extreme, table.players)).values():
        others = [other.settings for other in analysis.run.tables if other.why_extreme != table.why_extreme]
        chosen = {key: table.settings[key] for key in keys if key in table.settings}
        for key in list(chosen):
            fewer = {name: value for name, value in chosen.items() if name != key}
            if not any(fewer.items() <= other.items() for other in others):
                chosen = fewer
        is_base = table.index in analysis.bases and not table.varied
        names.append("the base rules" if chosen and is_base else settings.said(table.words, chosen))
    return list(dict.fromkeys(names))
