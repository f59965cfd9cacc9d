"""A playtest's figures, and the problems that they show. Each needs a whole interval past its limit."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from reports.model import OUTCOMES, Columns, RunInfo
from reports.stats import quantities, series
from reports.stats.intervals import Confidence, Estimate, Sample
from reports.stats.quantities import Paired, with_trainings, worth
from reports.stats.results import BROKEN_SHARE, MOST_UNFINISHED, TableResult
from reports.stats.tally import Tally
from reports.stats.tournaments import Tournament

RANDOM, BEGINNER, PRACTISED, TRAINED, HASTY = "random", "beginner", "practised", "trained", "hasty"
NEVER, ALWAYS = "never", "always"  # with a kind of move, a label
Dealt = Mapping[str, NDArray[Any]]  # by card: how many each seat was dealt in each game

# In spreads of a game's worth. With two players, they are 10, 5 and 2 games in 100.
_WIDE_GAP, _LITTLE_SKILL, _NOTICED = 0.2, 0.1, 0.04
_NEARLY_ALL = 0.85  # of what skill is worth
_RARELY = 0.01  # of the times that a move is offered
_LONGER = 1.5
_FEW_COMEBACKS = 0.2  # of 1 / sides², which is about what luck alone gives
_LONG_WAIT, _FEWEST_TURNS_WAITED = 1 / 3, 10  # a share of the game's turns, and turns


@dataclass
class WatchedGame:
    """Sums over all its players. The counters are by kind of move."""

    turns: list[int] = field(default_factory=list)  # the seat of each
    decisions: int = 0  # moves for which there was a choice
    choices: int = 0
    that_matter: int = 0
    offered: Counter[str] = field(default_factory=Counter)
    chosen: Counter[str] = field(default_factory=Counter)
    optional: set[str] = field(default_factory=set)  # offered beside another kind

    def longest_wait(self, players: int) -> int:
        """In turns, beyond one for each of the others."""
        own = ([at for at, one in enumerate(self.turns) if one == seat] for seat in range(players))
        gaps = (end - start for ats in own for start, end in pairwise([-1, *ats, len(self.turns)]))
        return max(max(gaps) - players, 0)


class MoveFigures(NamedTuple):
    offered: Estimate  # to one player in one game
    chosen: Estimate
    share_chosen: Estimate | None
    ban_costs: Estimate
    habit_gains: Estimate | None  # on the trained players' fair share


class Problem(NamedTuple):
    kind: str
    table: int  # of a game that shows it, as are the next two
    deal: int
    seating: int
    subject: str | int = ""  # a kind of move, or a seat
    rival: str = TRAINED


class Evidence:
    """The first table is the main one, of trained players. `watched` and `dealt` are of its games."""

    def __init__(
        self,
        run: RunInfo,
        tallies: Sequence[Tally],
        logs: Sequence[Columns],
        watched: Sequence[WatchedGame],
        dealt: Dealt,
    ) -> None:
        self.run, self.watched, self._logs, self._dealt = run, watched, logs, dealt
        self.results = {(*tally.table.labels,): TableResult(run, tally) for tally in tallies}
        self.main = self.results[TRAINED,]
        self.table, self._confidence = self.main.table, Confidence()

    def _meeting(self, label: str, rival: str) -> TableResult:
        return self.results[(label,) if self.table.together else (label, rival)]

    def level(self, label: str, rival: str = TRAINED) -> Estimate:
        """What a game is worth to one player among rivals, or in a game played together among its like."""
        return self._meeting(label, rival).strategies[0]

    def gain(self, label: str, rival: str = TRAINED) -> Estimate:
        """That, less what it is worth to one of the rivals among their like."""
        result = self._meeting(label, rival)
        if not self.table.together:
            return result.estimate(quantities.advantage(result.table))
        own, theirs = (Paired.of(one.tally, worth(one.table, None)) for one in (result, self.results[rival,]))
        return self._confidence.estimate((own - theirs).sample())

    def _worths(self, result: TableResult) -> NDArray[np.float64]:
        """To each seat in each game."""
        log, table, seats = self._logs[result.table.index], result.table, np.arange(self.table.players)
        if table.payoff:
            paid = np.column_stack([log[f"{table.payoff.key}_{seat}"] for seat in seats]).astype(float)
            return np.broadcast_to(paid.mean(axis=1, keepdims=True), paid.shape) if table.together else paid
        won = (log["winners"][:, None] >> seats & 1) | (log["outcome"] == OUTCOMES.index("drawn"))[:, None]
        return np.asarray(won / (1 if table.together else np.maximum(won.sum(axis=1, keepdims=True), 1)))

    @cached_property
    def spread(self) -> float:
        """Of what a game is worth to a seat. It puts wins and payoffs on one scale."""
        return 0.5 if self.table.together and not self.table.payoff else float(self._worths(self.main).std())

    @property
    def noticed(self) -> float:
        """The smallest gap in worth that is told of."""
        return _NOTICED * self.spread

    @cached_property
    def ladder(self) -> dict[str, Estimate | None]:
        """The weakest first. With payoffs, a rating is the gain among trained players."""
        alone = [labels[0] for labels in self.results if not labels[1:] and labels[0] not in (HASTY, TRAINED)]
        names = [*(name for name in alone if not name.startswith((f"{NEVER} ", f"{ALWAYS} "))), TRAINED]
        gains = {name: self.gain(name) for name in names[:-1]} | {TRAINED: Estimate(0, 0, 0)}
        order = sorted(names, key=lambda name: gains[name].value)
        if self.table.together or self.table.payoff:
            return {name: None if self.table.together else gains[name] for name in order}
        met = [result for labels, result in self.results.items() if labels[1:] and {*labels} <= {*names}]
        found = Tournament(self.run, [one.table for one in met], {one.table.index: one.tally for one in met})
        order = found.names[::-1] if len(found.ratings) == len(names) else order
        return {name: found.ratings.get(name) for name in order}

    def _ratio(self, amounts: Any, cases: Any, floor: float = 0, ceiling: float = math.inf) -> Sample:
        """From each game's, in the order of the deals."""
        amounts, trainings = np.asarray(amounts, float), self.table.trainings
        cases = np.broadcast_to(cases, amounts.shape)
        mean, games = amounts.sum() / cases.sum(), int(np.count_nonzero(cases))
        errors = np.pad((amounts - mean * cases) / cases.sum(), (0, -len(amounts) % trainings))
        sample = Sample(mean, errors @ errors * games, games, floor, ceiling, games - 1, unseen=max(mean, 1))
        return with_trainings(sample, errors, trainings, games)

    def seen(
        self,
        amount: Callable[[WatchedGame], float],
        per: Callable[[WatchedGame], float],
        most: float = math.inf,
    ) -> Estimate | None:
        """A ratio over the watched games."""
        amounts, cases = ([*map(one, self.watched)] for one in (amount, per))
        return self._confidence.estimate(self._ratio(amounts, cases, 0, most)) if any(cases) else None

    def each(self, amount: Callable[[WatchedGame], float]) -> Estimate:
        """For one player in one game."""
        return self._confidence.estimate(self._ratio([*map(amount, self.watched)], self.table.players))

    @cached_property
    def decisions(self) -> dict[str, Estimate | None]:
        return {
            "per_game": self.each(lambda game: game.decisions),
            "choices": self.seen(lambda game: game.choices, lambda game: game.decisions),
            "that_matter": self.each(lambda game: game.that_matter),
        }

    @cached_property
    def _waits(self) -> list[int]:
        return [game.longest_wait(self.table.players) for game in self.watched]

    @property
    def longest_wait(self) -> Estimate:
        """In the turns of a game, on average."""
        return self._confidence.estimate(self._ratio(self._waits, 1))

    @property
    def share_waited(self) -> Estimate:
        turns = [max(len(game.turns), 1) for game in self.watched]
        return self._confidence.estimate(self._ratio(self._waits, turns, 0, 1))

    def _move(self, name: str) -> MoveFigures:
        is_tried = any(labels[0] == f"{NEVER} {name}" for labels in self.results)
        is_a_choice = any(name in game.optional for game in self.watched)
        return MoveFigures(
            self.each(lambda game: game.offered[name]),
            self.each(lambda game: game.chosen[name]),
            self.seen(lambda game: game.chosen[name], lambda game: game.offered[name], 1),
            self.gain(f"{NEVER} {name}").scaled(-1) if is_tried else Estimate(0, 0, 0),
            self.gain(f"{ALWAYS} {name}") if is_a_choice else None,
        )

    @cached_property
    def moves(self) -> dict[str, MoveFigures]:
        """A game with only one kind bans none."""
        banned = [one[0].removeprefix(f"{NEVER} ") for one in self.results if one[0].startswith(f"{NEVER} ")]
        names = banned or sorted({name for game in self.watched for name in game.offered})
        return {name: self._move(name) for name in names}

    @cached_property
    def _cards(self) -> dict[str, Sample]:
        worths = self._worths(self.main)
        gains = worths - worths.mean(axis=0)  # so that a seat's luck is no card's
        return {
            name: self._ratio((counts * gains).sum(axis=1), counts.sum(axis=1), gains.min(), gains.max())
            for name, counts in self._dealt.items()
            if gains.any()
        }

    @cached_property
    def cards(self) -> dict[str, Estimate]:
        """The best first."""
        found = {name: self._confidence.estimate(sample) for name, sample in self._cards.items()}
        return dict(sorted(found.items(), key=lambda item: -item[1].value))

    @property
    def telling_cards(self) -> list[str]:
        """Those that clearly differ from the rest, allowing for how many there are, and enough to notice."""
        clear = self._confidence.holm(self._cards)
        return [name for name, one in self.cards.items() if name in clear and abs(one.value) > self.noticed]

    @property
    def shows_skill(self) -> bool:
        return self.gain(RANDOM).high < 0

    @property
    def is_trusted(self) -> bool:
        """Whether the trained player has learned, so that what it does says something of the game."""
        return self.shows_skill and self.main.stall_share <= MOST_UNFINISHED

    def _shown(self, kind: str, result: TableResult, merit: Any, subject: str | int = "") -> Problem:
        """The first game with the most `merit`."""
        log, row = self._logs[result.table.index], int(np.argmax(merit))
        return Problem(kind, result.table.index, int(log["deal"][row]), int(log["seating"][row]), subject)

    def _won_by(self, kind: str, label: str, subject: str = "", rival: str = TRAINED) -> Problem:
        result = self._meeting(label, rival)
        seats = np.array([seating.index(0) for seating in result.table.seatings])
        worths, seatings = self._worths(result), self._logs[result.table.index]["seating"]
        own = worths[np.arange(len(worths)), seats[seatings]]
        return self._shown(kind, result, own, subject)._replace(rival=rival)

    def _dominant(self) -> Iterator[Problem]:
        """A habit that nearly matches the trained players, or far outdoes the game's own good player."""
        for name, move in self.moves.items():
            label, gains = f"{ALWAYS} {name}", move.habit_gains
            others = [one[1] for one in self.results if one[0] == label and one[1:] not in ((), (TRAINED,))]
            beaten = [one for one in others if self.gain(label, one).low > _WIDE_GAP * self.spread]
            if gains and self.is_trusted and gains.low > (1 - _NEARLY_ALL) * self.gain(RANDOM).value:
                yield self._won_by("dominant", label, name)
            elif gains and beaten:
                yield self._won_by("dominant", label, name, beaten[0])

    @property
    def haste_loses(self) -> bool:
        """Players who mind the time less take far more of it, and beat those who hurry."""
        slow, quick = (self.results[one,].mean_turns for one in (PRACTISED, HASTY))
        is_longer = bool(slow and quick and slow.low > _LONGER * quick.high)
        return is_longer and self.gain(HASTY, PRACTISED).high < 0

    @property
    def ending_loses(self) -> bool:
        """Trained players leave games unfinished, and beat random play, which finishes them."""
        ended = self._meeting(RANDOM, TRAINED).stalls.high < MOST_UNFINISHED < self.main.stalls.low
        return ended and self.shows_skill and not self.table.together

    def _of_play(self) -> Iterator[Problem]:
        main, of_random = self.main, self.gain(RANDOM)
        if main.stalls.low > BROKEN_SHARE:
            yield self._shown("never_ends", main, ~series.finished(self._logs[0]))
        # Where games are seldom won, a small gap may be most of what there is to win.
        is_near = self.table.payoff or self.level(RANDOM).value > 0.75 * main.fair_share > 0
        if of_random.low >= -_LITTLE_SKILL * self.spread and is_near:
            yield self._won_by("no_skill", RANDOM)
        if self.ending_loses or self.haste_loses:
            slow = main if self.ending_loses else self.results[PRACTISED,]
            yield self._shown("waiting_pays", slow, self._logs[slow.table.index]["turns"])

    def _of_the_contest(self) -> Iterator[Problem]:
        main, log, players = self.main, self._logs[0], self.table.players
        worths = [main.estimate(worth(self.table, seat), players) for seat in range(players)]
        gaps = [max(one.low - main.fair_share, main.fair_share - one.high) for one in worths]
        if max(gaps) > _WIDE_GAP * self.spread:
            seat = gaps.index(max(gaps))
            sign = np.sign(worths[seat].value - main.fair_share)
            yield self._shown("seat", main, sign * self._worths(main)[:, seat], seat)
        comeback = main.measures.get("comeback")
        if comeback and comeback.high < _FEW_COMEBACKS / len({*self.table.sides}) ** 2:
            stayed = (log["winners"] != 0) & (log["trailing"] != 0) & (log["winners"] & log["trailing"] == 0)
            yield self._shown("runaway", main, stayed)

    def _of_idleness(self) -> Iterator[Problem]:
        if self.share_waited.low > _LONG_WAIT and self.longest_wait.low > _FEWEST_TURNS_WAITED:
            yield self._shown("sat_out", self.main, np.array(self._waits) >= np.median(self._waits))
        for name, move in self.moves.items() if self.is_trusted else ():
            is_rare = move.share_chosen and move.share_chosen.high < _RARELY
            if is_rare and move.ban_costs.low < self.noticed:
                passed = [game.offered[name] > game.chosen[name] == 0 for game in self.watched]
                yield self._shown("dead_move", self.main, passed, name)

    @cached_property
    def problems(self) -> list[Problem]:
        """The worst first."""
        contest = () if self.table.together else self._of_the_contest()
        return [*self._dominant(), *self._of_play(), *contest, *self._of_idleness()]
