"""Who wins at a table, or over the tables of a line-up."""

from collections import Counter
from collections.abc import Iterator, Sequence

from reports import teams
from reports.findings.clauses import CHANCE, DRAWS_SHARED, Paragraph
from reports.model import TableInfo, grouped
from reports.stats.analysis import Analysis
from reports.stats.contest import FEW_WINNERS, Contest, standing
from reports.stats.results import BROKEN_SHARE, TableResult
from reports.words import naming, text
from reports.words.worth import words_for

_MOST_TABLES = 3
_MANY_DRAWS = 0.5


def without_winners(analysis: Analysis) -> Iterator[str]:
    """The games that do not finish, which a reader must know of before any other figure."""
    results = list(analysis.results.values())
    if barren := [result for result in results if not result.decided]:
        games = sum(result.tally.games for result in barren)
        where = text.listed((naming.table_name(result.table) for result in barren), _MOST_TABLES)
        where = "" if len(barren) == len(analysis.run.tables) else f" at {where}"
        ended = "the one game" if games == 1 else f"all {games:,} games"
        yield (
            f"Nobody won{where}: {ended} got stuck or hit a cap, so there is no verdict on seats or players"
            f"{' there' if where else ''}."
        )
    if broken := [result for result in results if result.is_broken and result.decided]:
        yield _unfinished(analysis, broken)
    if len(results) == 1 and 0 < results[0].decided < FEW_WINNERS and not analysis.run.together:
        result = "a winner" + " or were drawn" * bool(results[0].outcomes["drawn"])
        yield f"Only {text.roughly(results[0].decided)} of games had {result}, so all win rates are low."


def draws(analysis: Analysis, many: bool) -> Iterator[str]:
    """Where there are `many`, a reader must know it first. A few, or any beside payoffs, are small print."""
    shares = {result: result.outcomes["drawn"] / result.tally.games for result in analysis.results.values()}
    most = max(shares, key=shares.__getitem__)
    if not shares[most] or (shares[most] >= _MANY_DRAWS and not most.table.payoff) != many:
        return
    share = text.rate(most.measures["drawn_games"])
    found = f"Draws make up as many as {share} of games{_where(analysis, most.table)}"
    if min(shares.values()) == 1:
        found = "Every game was drawn"
    elif len(shares) == 1:
        found = f"{text.opening(share)} of games are drawn"
    yield found + f"; {DRAWS_SHARED}" * (not most.table.payoff) + "."


def _where(analysis: Analysis, table: TableInfo) -> str:
    is_named = len({naming.who(result.table) for result in analysis.results.values()}) > 1
    rules = naming.rules_of(table)
    where = f" with {rules}" if rules else " under the base rules" * (table.index in analysis.bases)
    return where + f" for {naming.who(table)}" * is_named


def _unfinished(analysis: Analysis, broken: Sequence[TableResult]) -> str:
    worst = max(broken, key=lambda result: result.stall_share)
    where = _where(analysis, worst.table)
    sentence = f"{text.opening(text.rate(worst.stalls, BROKEN_SHARE))} of games never finish{where}"
    if len(broken) > 1:
        sentence += f", and over {BROKEN_SHARE:.0%} at {text.counted(len(broken) - 1, 'other table')}"
    sentence += "; lengths are those of finished games" * any(r.finished for r in broken)
    return sentence + "; payoffs are of all games, as they stood at the end" * bool(worst.table.payoff) + "."


def findings(analysis: Analysis, results: Sequence[TableResult]) -> Iterator[Paragraph]:
    """`results` are those of one line-up."""
    contested = (result for result in results if result.contest)
    for group in grouped(contested, lambda result: tuple(teams.contenders(result.table))).values():
        if len(group) > 1:
            yield [_at_many_tables(analysis, group)]
            yield from _averaged(analysis, group)
        elif group[0].contest:
            yield who_won(group, group[0].contest, naming.where(group[0].table))
    for table in (result.table for result in results):
        if len(table.entrants) > 1 and len(partners := teams.teams_of(table)) == 1:
            yield [
                f"Every side is {teams.name(table.labels, partners[0])}, so no result can show who is better."
            ]


def _copies_of_leader(results: Sequence[TableResult], contest: Contest) -> list[int]:
    """More games could not tell these from the leader, unless their seats or partners differ."""
    tables = [result.table for result in results]
    if any(table.has_partners or table.has_fixed_seats for table in tables):
        return []
    return [
        rival
        for rival in (*contest.unresolved, *contest.level)
        if all(t.entrants[rival].identity == t.entrants[contest.leader].identity != "" for t in tables)
    ]


def who_won(results: Sequence[TableResult], contest: Contest, where: str) -> Paragraph:
    names = teams.contenders(results[0].table)
    if not (copies := _copies_of_leader(results, contest)):
        return [_sentence(results, contest, where)]
    same = f"{text.listed(names[one] for one in (contest.leader, *copies))} are the same strategy{where}"
    if len(copies) == len(contest.leads):
        return [f"{same}, so {'neither' if len(copies) == 1 else 'none'} is the better."]
    return [f"{same}.", _sentence(results, contest, "", copies)]


def _sentence(
    results: Sequence[TableResult], contest: Contest, where: str, copies: Sequence[int] = ()
) -> str:
    """The leader's `copies` are left out."""
    table, names = results[0].table, teams.contenders(results[0].table)
    level, unresolved = (
        [one for one in tied if one not in copies] for tied in (contest.level, contest.unresolved)
    )
    rival = next(one for one in (*unresolved, *level, *contest.leads) if one not in copies)
    leader, second, lead = names[contest.leader], names[rival], contest.leads[rival]
    words = words_for(table)
    rates = words.against(contest.rate(contest.leader), contest.rate(rival))
    if teams.is_between_teams(table):
        where = where and f" ({where.strip()})"  # or it would read as one more partner
        has_copies = len(names) < len(set(table.sides))
        rates += " for each partner" if table.payoff else " for each side" * has_copies
    elif any(entrant.seats > 1 for result in results for entrant in result.table.entrants):
        rates += " for each seat" + ", as partners split each win" * (table.has_partners and not table.payoff)
    if any(result.outcomes["drawn"] for result in results) and not table.payoff:
        rates += ", with draws shared"
    if table.has_fixed_seats:
        where += " in these seats"
    if not level and not unresolved:
        best = "is the best, and " if len(names) > 2 and not copies else ""
        return f"{leader} {best}beats {second}{where}, {rates}."
    figures = f"{leader} leads {second} by {words.gap(lead)}, {rates}"
    if not lead.value:
        figures = f"{leader} and {second} are {words.gap(lead)} apart, {rates}"
    if not unresolved:
        equals = text.listed([leader, *(names[one] for one in level)])
        return f"{equals} are equal to within {words.size(contest.margin)}{where}: {figures}."
    if lead.excludes_zero():
        return f"{leader} seems ahead of {second}{where}, but {CHANCE}: {figures}."
    rivals = text.listed(names[one] for one in unresolved if not contest.leads[one].excludes_zero())
    return f"Not enough games to tell {leader} from {rivals}{where}: {figures}."


def _at_many_tables(analysis: Analysis, results: Sequence[TableResult]) -> str:
    table = results[0].table
    names = teams.contenders(table)
    contests = [result.contest for result in results if result.contest]
    players = naming.who_at([result.table for result in results])
    wins = Counter(names[contest.leader] for contest in contests if contest.has_winner)
    lineup = [other for other in analysis.lineups[table.lineup] if other.variant is None]
    planned = [other for other in lineup if teams.contenders(other) == names]
    # Partners can differ within a line-up, and then this sentence is about some of its tables.
    shared = {
        key: value for key, value in table.varied.items() if all(t.varied[key] == value for t in planned)
    }
    which = naming.at(table, shared) if len(planned) < len(lineup) else ""
    if len(results) in wins.values():
        (best,) = wins
        every = "both" if len(results) == 2 else f"all {len(results):,}"
        rivals = text.listed(name for name in names if name != best)
        opening = f"{best} beats {rivals} at {every} tables{naming.where(table, without=table.varied)}{which}"
        if len(results) < len(planned):
            opening += f" that have had a game with a winner, of {len(planned):,}"
    elif all(contest.unresolved for contest in contests):
        opening = f"Taken alone, none of the {len(results):,} tables of {players}{which} has a clear winner"
    else:
        parts = [f"{name} is clearly the best at {count:,}" for name, count in wins.most_common()]
        if level := sum(bool(contest.level and not contest.unresolved) for contest in contests):
            parts.append(f"the leaders are level at {level:,}")
        if unresolved := sum(bool(contest.unresolved) for contest in contests):
            parts.append(f"at {unresolved:,} the lead may be chance")
        opening = f"Of {len(results):,} tables of {players}{which}, each taken alone, {text.listed(parts)}"
    return f"{opening}{_range(analysis, results)}."


def _range(analysis: Analysis, results: Sequence[TableResult]) -> str:
    words = words_for(analysis.run)
    by_skill = len({result.table.players for result in results}) > 1 and not analysis.run.payoff
    if not (ends := analysis.least_and_most(results, by_skill)):
        return ""
    least, most = (
        text.times(r.skill) if by_skill and r.skill else words.level(r.strategies[0]) for r in ends
    )
    at_least, at_most = (naming.at(result.table) for result in ends)
    what = " as often as each rival" if by_skill else words.each
    return f"; {results[0].table.labels[0]} {words.verb} from {least}{what}{at_least}, to {most}{at_most}"


def _averaged(analysis: Analysis, results: Sequence[TableResult]) -> Iterator[Paragraph]:
    """Tables that are too short to decide anything alone may still agree."""
    if any(result.contest and result.contest.unresolved for result in results):
        contest = standing([result.tally for result in results], analysis.confidence, len(analysis.lineups))
        if contest:
            games = sum(result.tally.games for result in results)
            first, *rest = who_won(results, contest, "")
            yield [f"Averaged over these {len(results):,} tables and their {games:,} games: {first}", *rest]
