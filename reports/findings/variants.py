"""What each variant does to the game, and what each habit is worth to a player."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from reports.findings.clauses import (
    CHANCE,
    MOST_NAMES,
    among,
    amount,
    by_players,
    clause,
    from_to,
    levels,
    listed,
    names_of,
    size,
)
from reports.model import TableInfo, grouped
from reports.stats.analysis import Analysis
from reports.stats.comparisons import Comparison, Effect, changed_entrant, settings_of
from reports.stats.intervals import Unmeasured
from reports.words import naming, text
from reports.words.worth import words_for

_MOST_SENTENCES = 24

Named = Sequence[tuple[str, Comparison]]


def dependent(analysis: Analysis) -> tuple[list[str], list[Comparison]]:
    """A sentence for each variant whose effect depends on who plays, and the comparisons that are left."""
    sentences = []
    found = [one for one in analysis.comparisons if analysis.dependent.intersection(one.effects)]
    for same in grouped(found, lambda one: (one.variant, settings_of(one.tables[0]))).values():
        effects = (e for one in same for e in one.told if e in analysis.dependent or e.verdict == "changed")
        whose = grouped(sorted(effects, key=lambda e: e.measure != "stalls"), lambda e: among(e.table))
        name = max((naming.rules_of(one.tables[0]) for one in same), key=len)
        clauses = {players: [*map(_clause, own)] for players, own in whose.items()}
        sentences.append(by_players(f"With {name}", clauses, depends=True))
    return sentences, [one for one in analysis.comparisons if analysis.dependent.isdisjoint(one.effects)]


def findings(analysis: Analysis, comparisons: Sequence[Comparison]) -> Iterator[str]:
    named = _named(comparisons)
    habits, rest, also = defaultdict(list), defaultdict(list), []
    for name, comparison in named:
        if effect := _habit_effect(comparison):
            habits[effect.table.lineup, effect.strategy].append((name, effect))
            # The ranking of habits speaks only of winning.
            if own := [_clause(e) for e in comparison.of_own_measures().effects if e.verdict == "changed"]:
                also.append(f"With {name}, {listed(own)}.")
        else:
            rest["chance" if comparison.may_be_chance else comparison.verdict].append((name, comparison))
    for ranking in habits.values():
        yield from _ranked(analysis, ranking)
    yield from also[:_MOST_SENTENCES]

    changed = rest["changed"]
    if len(changed) > 4:
        changed.sort(key=lambda item: -max(map(_weight, item[1].deciding)))
    for name, comparison in changed[:_MOST_SENTENCES]:
        yield _changed(name, comparison.deciding)
    if len(changed) > _MOST_SENTENCES:
        yield f"{text.counted(len(changed) - _MOST_SENTENCES, 'more variant')} changed the game too."
    yield from _unchanged(rest["negligible"], "No change that matters from {}")
    yield from _may_be_chance(rest["chance"])
    evidence = _evidence([table for _, one in rest["unclear"] for table in one.tables])
    yield from _unchanged(rest["unclear"], f"Not enough {evidence} to tell what {{}} changes")
    yield from _never_met(analysis, named)
    if same := [name for name, _ in rest["identical"]]:
        yield f"The difference is exactly 0 for {text.listed(same, MOST_NAMES)}: the rules are the base's."


def _evidence(tables: Iterable[TableInfo]) -> str:
    return "games or trainings" if any(table.trainings > 1 for table in tables) else "games"


def _named(comparisons: Sequence[Comparison]) -> Named:
    """The variant, with its setting and players where those are needed to tell it from another."""
    names = [naming.rules_of(c.tables[0]) for c in comparisons]
    uses = Counter(names)
    return [
        (name if uses[name] == 1 else f"{name} ({naming.who(comparison.tables[0])})", comparison)
        for name, comparison in zip(names, comparisons, strict=True)
    ]


def _habit_effect(comparison: Comparison) -> Effect | None:
    effects = (effect for effect in comparison.effects if effect.measure == "win_rate" and effect.applies)
    return next((e for e in effects if changed_entrant(e.table) is not None and not e.table.together), None)


def _weight(effect: Effect) -> float:
    """The size of a change, in units of the smallest that matters."""
    is_clear = effect.verdict == "changed" and effect.threshold
    return abs(effect.change.value) / effect.threshold if is_clear else 0


def _changed(name: str, effects: Sequence[Effect]) -> str:
    real = [effect for effect in effects if effect.verdict == "changed"]
    real.sort(key=lambda effect: effect.measure != "stalls")
    sentence = f"With {name}, {listed([_clause(effect) for effect in real])}"
    unclear = [effect for effect in effects if effect.verdict == "unclear"]
    if hinted := [f"{_noun(e)} by {size(e)}" for e in unclear if e.may_be_chance]:
        sentence += f"; a change in {text.listed(hinted)} may be chance"
    rare = [effect for effect in unclear if isinstance(effect.change, Unmeasured)]
    if unknown := [_noun(e) for e in unclear if not e.may_be_chance and e not in rare]:
        sentence += f"; not enough {_evidence(e.table for e in unclear)} to tell about {text.listed(unknown)}"
    return text.joined(sentence, text.listed(map(_clause, rare)), by="; ") + "."


def _clause(effect: Effect) -> str:
    if effect.verdict == "never_met":
        return "every game ended as under the base rules"
    words = clause(effect)
    if effect.verdict != "changed":
        return words
    if effect.unit == "length" and effect.before:
        words += f" ({text.roughly(abs(effect.change.value) / effect.before)})"
        adds_up = (
            round(effect.before) + round(effect.change.value) == round(effect.after) != round(effect.before)
        )
        before, after = (text.number(end, int(not adds_up)) for end in (effect.before, effect.after))
        return words if effect.all_finish else f"{words}, from {before} to {after} minutes"
    if effect.measure == "first_seat":  # a rise may be the end of a handicap
        words += f", {from_to(effect)}"
    elif effect.measure == "drawn_games" or (effect.measure == "win_rate" and effect.table.together):
        words += f", {levels(effect)}"
    # Stalls shrink every lead, and that is no change in who has the better chance.
    fewer, more = sorted(effect.decided)
    if effect.measure in ("first_seat", "skill", "rival") and more > 1.05 * fewer:
        words += f" ({from_to(effect, effect.decided)} in games with a winner)"
    return words


def _noun(effect: Effect) -> str:
    return names_of(effect).noun


def _may_be_chance(group: Named) -> Iterator[str]:
    if len(group) > 3:
        names = text.listed((name for name, _ in group), MOST_NAMES)
        yield f"Each of {names} seems to change something, but {CHANCE}."
        return
    for name, comparison in group:
        sizes = (f"{_noun(e)} by {size(e)}" for e in comparison.deciding if e.may_be_chance)
        yield f"With {name}, there seems to be a change in {text.listed(sizes)}, but {CHANCE}."


def _unchanged(group: Named, opening: str) -> Iterator[str]:
    if len(group) > 3:
        yield opening.format("each of " + text.listed((name for name, _ in group), MOST_NAMES)) + "."
        return
    for name, comparison in group:
        shown = [effect for effect in comparison.deciding if effect.verdict == comparison.verdict]
        shown = shown or comparison.deciding
        sizes = "; ".join(f"{_noun(effect)} {size(effect)}" for effect in shown)
        waiting = "" if comparison.is_whole else "; some of its tables have yet to play"
        if comparison.verdict == "negligible":
            yield f"{opening.format(name)}, in {text.listed(map(_noun, shown))}."
        else:
            yield f"{opening.format(name)}: {sizes + waiting if sizes else 'it has yet to be played'}."


def _never_met(analysis: Analysis, named: Named) -> Iterator[str]:
    """Also where only one of two line-ups never meets a variant, since its zeros are then no evidence."""
    groups = defaultdict(list)
    for name, comparison in named:
        unmet = {e.table.index: e.table for e in comparison.effects if e.verdict == "never_met"}
        if unmet and not _habit_effect(comparison):
            players = text.listed(map(naming.who, unmet.values()))
            groups[players, comparison.try_instead].append((name, unmet.values()))
    for (players, instead), found in groups.items():
        unmet_names = text.listed((name for name, _ in found), MOST_NAMES)
        most = _most_deals(analysis, [table for _, tables in found for table in tables])
        yield (
            f"These players ({players}) rarely or never meet {unmet_names}: "
            f"every game ended as under the base rules, so {'it' if len(found) == 1 else 'each'} changes "
            f"{most}{f'; try {instead}' if instead else ''}."
        )


def _most_deals(analysis: Analysis, tables: Iterable[TableInfo]) -> str:
    """How common something could be, and yet not turn up at any of these tables."""
    deals = min(result.tally.deals for result in analysis.played(tables))
    share = analysis.confidence.most_unseen(deals)
    return f"at most 1 deal in {int(1 / share):,}" if share < 0.5 else "an unknown share of deals"


def _ranked(analysis: Analysis, habits: Sequence[tuple[str, Effect]]) -> Iterator[str]:
    ranking = sorted(habits, key=lambda item: item[1].change.value)
    first, words = ranking[0][1], words_for(analysis.run)
    if len(ranking) > 1:
        yield (
            f"{text.counted(len(ranking), 'change')} to {first.strategy} follow, the most costly first "
            f"({naming.who(first.table)})."
        )
    for name, effect in ranking[:_MOST_SENTENCES]:
        if effect.verdict == "never_met":
            most = _most_deals(analysis, [effect.table])
            yield f"With {name}, none of {effect.strategy}'s games changed, so it changes {most}."
        elif effect.may_be_chance:
            seem = f"{effect.strategy}'s {words.plural} seem to move by {size(effect)}"
            yield f"With {name}, {seem}, but {CHANCE}."
        elif effect.verdict == "unclear":
            yield f"Not enough games to tell what {name} is worth to {effect.strategy}: {size(effect)}."
        elif effect.verdict == "negligible":
            yield f"No change that matters to {effect.strategy} from {name}: {size(effect)}."
        else:
            costs = effect.change.value < 0
            after, before = (words.roughly(end, effect.change.value) for end in (effect.after, effect.before))
            yield (
                f"Playing with {name} {'costs' if costs else 'gains'} {effect.strategy} about "
                f"{amount(effect)}: it {words.verb} {after} instead of {before}."
            )
    if len(ranking) > _MOST_SENTENCES:
        yield f"The comparison table has the other {len(ranking) - _MOST_SENTENCES:,}."
