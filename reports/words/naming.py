"""What to call tables and line-ups, so that no two can be confused."""

import re
from collections import Counter
from collections.abc import Container, Mapping, Sequence
from dataclasses import replace

from reports import teams
from reports.model import (
    EntrantInfo,
    OwnMeasureInfo,
    RunInfo,
    TableInfo,
    Value,
    Vocabulary,
    by_lineup,
    differing,
    grouped,
    labels_at,
)
from reports.stats.analysis import Analysis
from reports.stats.exploits import Exploit
from reports.words import settings, text

BASE = "base rules"
_MOST_ENTRANTS = 8
_PARAMETERS: dict[str, Mapping[str, str]] = {"effort": {"": "effort {}"}, "trainings": {"": "{} training(s)"}}


def changes_from(base: TableInfo, table: TableInfo) -> dict[str, Value]:
    """What a variant asks for, and any default that moves with it."""
    before = base.settings
    moved = {key: value for key, value in table.settings.items() if before.get(key) != value}
    return {**(table.changes or {}), **moved}


def house_rules(run: RunInfo) -> dict[str, Value]:
    """The options that all tables set alike, but not to the default."""
    if not run.tables:
        return {}
    varies = differing(run.tables)
    rules = run.tables[0].rules.items()
    return {key: value for key, value in rules if key not in varies and value != run.defaults.get(key)}


def players(table: TableInfo, in_teams: bool = True, typed: bool = False) -> str:
    """The strategies. `typed` is the form that data frames hold."""
    names = [full_name(table, entrant, typed) for entrant in table.entrants]
    if table.together:
        seats = zip(names, (entrant.seats for entrant in table.entrants), strict=True)
        mixed = text.listed(name + f" ×{count}" * (count > 1) for name, count in seats)
        team = f"a team of {names[0]} players" if table.is_self_play else f"a team of {mixed}"
        return f"{names[0]} playing solo" if table.players == 1 and "players" not in table.varied else team
    if in_teams and teams.is_between_teams(table):
        names = [teams.name(names, team) for team in teams.sides_of(table)]
    if table.is_self_play:
        return f"{names[0]} {'self-play' if typed else 'against itself'}"
    return f"{names[0]} against {text.listed(names[1:])}"


def who(table: TableInfo, in_teams: bool = True, typed: bool = False) -> str:
    """The line-up: by its title, if it has one."""
    name = f"“{table.title}”" if table.title and not typed else players(table, in_teams, typed)
    return text.joined(name, table.mark, by=" ")


def who_if_needed(analysis: Analysis, table: TableInfo) -> str:
    """The line-up, where a sentence must name it to tell it from others; otherwise nothing."""
    return who(table) if len(analysis.lineups) > 1 else ""


def told_apart(tables: Sequence[TableInfo], typed: bool = False) -> list[TableInfo]:
    """Marks each line-up that has the same name as another."""
    labels = Counter(tuple(first.labels) for first, *_ in by_lineup(tables).values())
    tables = [replace(table, needs_specs=labels[tuple(table.labels)] > 1, mark="") for table in tables]
    firsts = (first for first, *_ in by_lineup(tables).values())
    namesakes = grouped(firsts, lambda table: who(table, typed=typed))
    marks = {lineup: mark for group in namesakes.values() for lineup, mark in _marks(group, typed).items()}
    return [replace(table, mark=marks.get(table.lineup, "")) for table in tables]


def _marks(firsts: Sequence[TableInfo], typed: bool) -> dict[int, str]:
    """The fixed settings that differ between these line-ups, or their numbers where that is not enough."""
    if len(firsts) == 1:
        return {}
    keys, marks = differing(firsts), {}
    for table in firsts:
        fixed = {
            key: value for key, value in table.settings.items() if key in keys and key not in table.varied
        }
        marks[table.lineup] = f"at {text.settings(fixed)}" if typed and fixed else at(table, fixed).strip()
    uses = Counter(marks.values())
    return {
        lineup: mark if mark and uses[mark] == 1 else f"in line-up {lineup + 1}"
        for lineup, mark in marks.items()
    }


def full_name(table: TableInfo, entrant: EntrantInfo, typed: bool) -> str:
    """A strategy's own name comes with its fixed parameters, since another line-up may set other ones."""
    name, *parameters = _parts(entrant.spec)
    moving = {key.removeprefix(f"{entrant.label}.") for key in (*table.varied, *(table.changes or {}))}
    fixed = [parameter for parameter in parameters if parameter.partition("=")[0] not in moving]
    if not fixed or name != entrant.label or not (typed or table.needs_specs):
        return entrant.label
    spec = f"{name}:{','.join(fixed)}"
    return spec if typed else strategy(table.words, spec)


def strategy(words: Vocabulary, spec: str) -> str:
    """`greedy:slip=0.2` as `greedy (20% of moves made at random)`."""
    name, *parameters = _parts(spec)
    phrases = _PARAMETERS | {key: words.phrases.get(key, {}) for key in words.traits}
    traits = replace(words, phrases=phrases, grid_axes=None)
    chosen = {key: _typed_value(value) for key, _, value in (one.partition("=") for one in parameters)}
    return f"{name} ({settings.label(traits, chosen)})" if chosen else name


def _typed_value(typed: str) -> Value:
    try:
        return float(typed) if "." in typed or "e" in typed else int(typed)
    except ValueError:
        return {"true": True, "false": False}.get(typed, typed)


def _parts(spec: str) -> list[str]:
    """The name, then each `parameter=value`."""
    return re.split(r"(?<!:)[:,](?=[\w-]+=)", spec)


def variant(table: TableInfo, quoted: bool = False) -> str:
    """Its name, or its changes in words if nobody named it."""
    if table.variant is None:
        return BASE
    if "=" in table.variant and any(
        f"{key}=" in re.sub(r"\s", "", table.variant) for key in table.changes or {}
    ):
        return settings.said(table.words, table.changes or {})
    return f"“{table.variant}”" if quoted else table.variant


def place(table: TableInfo) -> str:
    """Where a table lies within its line-up; empty if it is alone there."""
    return text.joined(table.variant and variant(table), settings.label(table.words, table.varied))


def rules_of(table: TableInfo, chosen: Mapping[str, Value] | None = None) -> str:
    """The same, to follow `with` in a sentence. `chosen` stands in for what is varied."""
    varied = settings.said(table.words, table.varied if chosen is None else chosen)
    return text.joined(table.variant and variant(table, quoted=True), varied, by=" and ")


def tried_variant(analysis: Analysis, exploit: Exploit, quoted: bool = True) -> str:
    """The variants that an exploit was tried under, with what their bases have that the run's others lack."""
    tables = [analysis.tables[index] for index in exploit.trial.tables]
    names = dict.fromkeys(variant(table, quoted) for table in tables)
    bases = [analysis.base_of(table).settings for table in tables]
    shared = (key for key in analysis.differing if all(base.get(key) == bases[0].get(key) for base in bases))
    return " or ".join(names) + at(tables[0], {key: bases[0][key] for key in shared if key in bases[0]})


def who_at(tables: Sequence[TableInfo]) -> str:
    """A line-up is named by its partnerships only if they are the same at all its tables."""
    return who(tables[0], in_teams=len({table.sides for table in tables}) == 1)


def lineup_players(run: RunInfo, tables: Sequence[TableInfo]) -> str:
    if run.kind != "tournament":
        untitled = who_at([replace(table, title="", needs_specs=True) for table in tables])
        return f"{tables[0].title} ({untitled})" if tables[0].title else untitled
    labels = labels_at(tables)
    field = text.listed(labels) if len(labels) <= _MOST_ENTRANTS else f"{len(labels):,} strategies"
    return f"a tournament of {field}"


def lineup_title(run: RunInfo, tables: Sequence[TableInfo]) -> str:
    if run.kind == "tournament":
        return "All tables"
    return text.joined(tables[0].title, tables[0].mark, by=" ") if tables[0].title else who_at(tables)


def own_title(measure: OwnMeasureInfo) -> str:
    return f"{measure.title}, for each player" if measure.per_seat else measure.title


def own_noun(measure: OwnMeasureInfo, table: TableInfo) -> str:
    """For the middle of a sentence. Among rivals, what holds for the average player need not for any one."""
    title = measure.title
    noun = title[:1].lower() + title[1:] if title[1:2].islower() else title
    mean = "the average " if measure.per_seat and not table.is_self_play else ""
    # A share's title is often no noun: `Got stuck`.
    return f"{mean or 'the '}rate of “{noun}”" if measure.kind == "share" else mean + noun


def table_name(table: TableInfo) -> str:
    """Stands on its own, as in a warning."""
    return f"table {table.index} ({text.joined(who(table), place(table))})"


def common_specs(tables: Sequence[TableInfo]) -> dict[str, str]:
    """For each label, what plays under it at all of these tables."""
    specs, entrants = {}, dict.fromkeys(entrant for table in tables for entrant in table.entrants)
    for label, same in grouped(entrants, lambda entrant: entrant.label).items():
        (name, *parameters), *others = (_parts(entrant.spec) for entrant in same)
        shared = (parameter for parameter in parameters if all(parameter in other for other in others))
        specs[label] = text.joined(name, ",".join(shared), by=":")
    return specs


def partnerships(tables: Sequence[TableInfo]) -> str:
    """A sentence on who partners whom, or nothing."""
    paired = [table for table in tables if table.has_partners]
    if not paired:
        return ""
    layouts = [
        ", ".join(
            "+".join(map(str, seats)) for seats in grouped(range(len(sides)), sides.__getitem__).values()
        )
        for sides in dict.fromkeys(table.sides for table in paired)
    ]
    where = "" if len(paired) == len(tables) else " at some tables"
    mixed = (table for table in paired if not table.is_self_play)
    names = dict.fromkeys(teams.name(t.labels, team) for t in mixed for team in teams.teams_of(t))
    lineups = f" ({text.listed(names, most=6)})" if names else ""
    split = " Partners split each win." * (not paired[0].payoff)
    return f"Partners{where}: seats {' or '.join(layouts)}{lineups}.{split}"


def where(table: TableInfo, without: Container[str] = ()) -> str:
    """A phrase that places a table, for a sentence that names the strategies itself."""
    varied = {key: value for key, value in table.varied.items() if key not in without}
    titled = f"in “{table.title}”" if table.title else ""
    return "".join(f" {part}" for part in (titled, table.mark) if part) + at(table, varied)


def at(table: TableInfo, chosen: Mapping[str, Value] | None = None) -> str:
    """A phrase to end a clause with: ` with 15-card stocks`, or nothing. By default, of what is varied."""
    said = settings.said(table.words, table.varied if chosen is None else chosen)
    return said and f" with {said}"
