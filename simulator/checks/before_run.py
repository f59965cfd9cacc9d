"""The trials of a run's tables before their games count, and of its logged games before it adds to them."""

import math
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import cast

from ..core.game import Columns, Game
from ..play.batch import Batch, Setup
from ..play.fallback import users_code
from ..play.faults import GameFault
from ..players.places import place
from ..studies.specs import Source
from ..studies.tables import Table
from .rules import compare_rules, try_rules
from .strategies import compare_strategies, play_checked
from .trials import SECONDS, differences, in_time, trial_deals

Trial = Callable[[], str | None]  # it gives any warning, and raises `GameFault`
_TABLES_TRIED = 4
# Hidden state can be back where it began when deals are played again, so each round is another chance to
# see it. If the clock cut a round short, the verdict would hang on the machine's speed.
_ROUNDS = (0, 1, 2, 3, 4, 6, 9, 14, 22, 36, 60, 100)
_ROUNDS_ALWAYS_PLAYED = 4


class Unreproducible(GameFault):
    """A game went differently when it was played again."""


def refuse_unreproducible(setup: Setup, suspect: Source, deals: int, jit: bool = True) -> None:
    """Plays the first few of `deals` twice."""
    rounds = (range(start, min(end, deals)) for start, end in pairwise(_ROUNDS) if start < deals)
    for some in in_time(rounds, _ROUNDS_ALWAYS_PLAYED):
        first, second = (play_checked(Batch(setup, some, jit)).columns() for _ in range(2))
        for difference in differences(first, second):
            deal, seating = (int(first[name][difference.row]) for name in ("deal", "seating"))
            raise Unreproducible(
                f"{place(suspect.strategy.function)}: {suspect.name} is not reproducible: deal {deal} went "
                "differently when played again. "
                "Does it read an array from np.empty, or keep notes outside its Memory?",
                deal,
                seating,
            )


def _alone(setup: Setup, entrant: int) -> Setup:
    """With the table's lowest handicap, which is the one that is sure to fit in every seat."""
    lowest = min(cast(int, one.traits.get("handicap", 0)) for one in setup.players)
    player = replace(setup.players[entrant], traits={"handicap": lowest})
    return replace(setup, players=(player,), seatings=((0,) * len(setup.seatings[0]),))


def _plays_as_logged(setup: Setup, deals: range, logged: Columns, jit: bool, share: float) -> bool:
    try:
        now = play_checked(Batch(setup, deals[: len(trial_deals(share))], jit), share * SECONDS).columns()
    except GameFault:
        return False
    return logged.keys() <= now.keys() and not differences(logged, now)


@dataclass(frozen=True)
class RunTrials:
    """A table goes by its number."""

    game: Game
    sources: Sequence[Source]
    tables: Sequence[Table]
    setup: Callable[[int], Setup]
    counts: Callable[[int], bool]  # no longer, once one of its players has been withdrawn
    suspects: Collection[int]  # the sources whose fingerprints may not show every change

    def _of_rules(self) -> Iterator[tuple[int, Trial]]:
        """At a few tables, and at each setting of what users' files have added."""
        built_in = () if self.game.file else [one.name for one in self.game.base.options]
        numbers, settings = range(len(self.tables)), set()
        few = numbers[:: -math.ceil(len(numbers) / _TABLES_TRIED)]
        for number in filter(self.counts, dict.fromkeys([*few, *numbers])):
            table = self.tables[number]
            own = [value for name, value in table.rules.items() if name not in built_in]
            setting = repr((own, table.players, [one.traits for one in table.entrants]))
            if number in few:
                yield number, partial(try_rules, self.setup(number))
            if self.counts(number) and (number in few or setting not in settings):
                yield number, partial(compare_rules, self.setup(number))
                settings |= {setting} if self.counts(number) else set()

    def comparisons(self) -> Iterator[tuple[int, Trial]]:
        """Of compiled code with its Python. Run each trial before asking for the next."""
        if self.game.files:
            yield from self._of_rules()
        if (self.game.files and self.suspects) or any(users_code(one.strategy) for one in self.sources):
            for number in filter(self.counts, range(len(self.tables))):
                yield number, partial(compare_strategies, self.setup(number))

    def repeats(self) -> Iterator[tuple[int, Trial]]:
        """Each user's compiled strategy plays twice, at the first of its tables at which nobody fails."""
        for suspect, source in enumerate(self.sources):
            if source.strategy.is_python or (source.strategy.is_ours and not source.file):
                continue  # nothing is compiled that the tests do not vouch for
            for number, table in enumerate(self.tables):
                if self.counts(number) and any(one.source == suspect for one in table.entrants):
                    yield number, partial(refuse_unreproducible, self.setup(number), source, table.deals)
                    if self.counts(number):
                        break

    def at_fault(self, fault: GameFault, number: int) -> tuple[list[str], str]:
        """The labels of those who are to blame, and why."""
        table = self.tables[number]
        if fault.seat is not None:
            return [table.entrants[table.seatings[fault.seating][fault.seat]].label], str(fault)
        # A game that goes differently the second time does not show who changed it.
        accused = {at: one for at, one in enumerate(table.entrants) if one.source in self.suspects}
        for at, entrant in accused.items() if len(accused) > 1 else ():
            try:
                refuse_unreproducible(
                    _alone(self.setup(number), at), self.sources[entrant.source], table.deals
                )
            except Unreproducible as own_fault:
                return [entrant.label], str(own_fault)
            except GameFault:
                continue  # nobody has asked for this table
        return [one.label for one in accused.values() or table.entrants], str(fault)

    def first_changed(self, logged: Iterable[tuple[int, range, Columns]], jit: bool, is_older: bool) -> str:
        """Names who may no longer play these tables' deals as they are logged.

        It tries a table of each strategy, and of each setting of a suspect.
        """

        def players(table: Table) -> set[tuple[int, str]]:
            return {(one.source, repr(one.params) * (one.source in self.suspects)) for one in table.entrants}

        untried = {player for table in self.tables for player in players(table)}
        share = 5 if is_older else 0.5  # only its games vouch for an older run
        for number, deals, columns in logged:
            table = self.tables[number]
            if self.counts(number) and untried & players(table):
                if not _plays_as_logged(self.setup(number), deals, columns, jit, share):
                    named = [one for one in table.entrants if one.source in self.suspects] or table.entrants
                    return " or ".join(one.label for one in named)
                untried -= players(table)
                if not untried:
                    break
        return ""
