"""The decisions of one game that cost a player most.

Suspects are picked by a rough look at every decision, and then judged on fresh worlds, played to the end.
So the luck that made one look bad is no part of its figure.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import accumulate
from typing import Any, NamedTuple

from reports.stats.intervals import Estimate
from reports.words.text import bounds, counted

from ..core.game import PAYOFF
from ..core.harness import MAX_MOVES
from ..play.drawing import position, wrap
from ..system.progress import saying_if_slow
from .evaluator import Evaluator, Line, MoveBudget, with_good_players
from .results import DRAWS_COUNT, TABLES_CHANCE, Results
from .rollouts import END_ROUND, WIN
from .story import MoveMade, Story

_SIFTING_MOVES, _JUDGING_MOVES = 30_000_000, 45_000_000
_MOST_DECISIONS = 2000
_REVIEWED_MOVES = 3000  # of the good player, in a game whose suspects each get about 1,500 worlds
_OVERRUN = 3  # times its moves, after which sifting stops
_SUSPECTS, _SHOWN = 10, 3
_LEAST_COST = 0.01  # of a win. A payoff has no such scale, so any clear cost counts


@dataclass(frozen=True)
class Mistake:
    round: int
    turn: int
    moves_made: int  # by everyone, before it
    made: dict[str, str]  # its `move` and `text`
    better: list[dict[str, str]]  # one move, or a sure way to end the game or round
    before: float  # the review's `measure` after the better move
    after: float  # and after the one that was made
    lost: float
    low: float
    high: float
    games: int
    table: list[str]  # as the player saw it
    words: dict[str, str]  # each line, by its heading


@dataclass(frozen=True)
class Review:
    label: str
    seat: int
    decisions: int  # in which it had a choice
    reviewed: int  # of those, from the last one back
    assumed: str
    mistakes: list[Mistake]  # the most costly first
    measure: str  # what the moves are judged by

    @property
    def summary(self) -> dict[str, Any]:
        """What `--json` prints."""
        return asdict(self)

    @property
    def text(self) -> str:
        return "\n".join(self._lines())

    @property
    def finding(self) -> str:
        count, part = len(self.mistakes), f"last {self.reviewed:,} of the " * (self.reviewed < self.decisions)
        among = f"the {part}{counted(self.decisions, 'decision')} of {self.label} (seat {self.seat})"
        if not self.decisions:
            return f"{self.label} (seat {self.seat}) never had a choice."
        if not count:
            by = "" if self.measure == PAYOFF else " by a percentage point or more"
            return (
                f"None of {among} was shown to lower the {self.measure}{by}. Smaller losses may still add up."
            )
        found = f"these {count} clearly cost most" if count > 1 else "1 clearly cost something"
        return f"Of {among}, {found}."

    def _lines(self) -> Iterator[str]:
        yield from wrap(self.finding, indent=0)
        for one in self.mistakes:
            yield from ("", *one.table)
            for heading, words in one.words.items():
                yield from wrap(words, f"  {heading}:".ljust(10), 10)
        yield ""
        method = f"Each move is judged on what the player could know, if from then on {self.assumed}."
        yield from wrap(method, indent=0)


class _Suspect(NamedTuple):
    rough_cost: float
    decision: MoveMade
    made: Line
    better: Line


def _suspect(evaluator: Evaluator, decision: MoveMade, budget: MoveBudget) -> tuple[_Suspect, int]:
    """Also the moves of the games that it played out."""
    state, moves = decision.state, evaluator.legal_moves(decision.state)
    winning = evaluator.sure_lines(state, moves, WIN)[0]
    made = winning.get(decision.move, (decision.move,))
    if winning:
        return _Suspect(decision.move not in winning, decision, made, min(winning.values(), key=len)), 0
    ending = evaluator.sure_lines(state, moves, END_ROUND)[0]
    lines = [made, *((move,) for move in moves), *ending.values()][:MAX_MOVES]
    before, values = evaluator.moves_made, evaluator.values(state, lines, budget)
    gains = values - values[:, :1]
    # Less a standard error, so that a noisy rival does not crowd out a steady one.
    merits = gains.mean(axis=0) - gains.std(axis=0) / len(gains) ** 0.5
    own = max(merit for merit, line in zip(merits, lines, strict=True) if line[0] == decision.move)
    suspect = _Suspect(float(merits.max() - own), decision, made, lines[merits.argmax()])
    return suspect, evaluator.moves_made - before


def _sifted(evaluator: Evaluator, decisions: Sequence[MoveMade]) -> list[_Suspect]:
    """From the last back, as far as the moves go: each decision of a long game takes long games to judge."""
    budget = MoveBudget(_SIFTING_MOVES / max(len(decisions), 1), 4000)
    left, found = _OVERRUN * _SIFTING_MOVES, []
    for decision in reversed(decisions):
        suspect, moves = _suspect(evaluator, decision, budget)
        found.append(suspect)
        if (left := left - moves) < 0:
            break
    return found[::-1]


def _costs(better: Results, made: Results, lost: Estimate, measure: str) -> dict[str, str]:
    aim = " for the table to win" if measure == TABLES_CHANCE else " to win"
    odds = f"{made.words(aim)} after the move played, {better.words()} after the better one"
    if measure == PAYOFF:
        return {"Payoff": odds, "Cost": f"{bounds(lost)} of that payoff, on average"}
    cost = f"{math.floor(100 * lost.low)} to {math.ceil(100 * lost.high)} percentage points"
    cost += f". {DRAWS_COUNT}" if better.draw_rate or made.draw_rate else " of that chance"
    return {"Chance": odds, "Cost": cost}


def _judged(evaluator: Evaluator, suspect: _Suspect, suspects: int) -> Mistake | None:
    """None unless it clearly cost something."""
    (state, move, _), budget = suspect.decision, MoveBudget(_JUDGING_MOVES / suspects, 20_000)
    both = evaluator.play_out(state, state.seat, [suspect.better, suspect.made], budget)
    better, made = (by_seat[state.seat] for by_seat in both)
    lost = better.gain_on(made, suspects)
    if lost.low <= 0 or (lost.value < _LEAST_COST and not made.has_payoff):
        return None
    states = accumulate(suspect.better, evaluator.after, initial=state)
    played, line = evaluator.proposal(state, move), [*map(evaluator.proposal, states, suspect.better)]
    figures = better.mean.value, made.mean.value, lost.value, lost.low, lost.high, len(made.worths)
    words = {"Played": played["text"], "Better": ", then ".join(step["text"] for step in line)}
    words |= _costs(better, made, lost, evaluator.measure)
    table = position(evaluator.game, state)
    return Mistake(state.round, state.turn, state.moves_made, played, line, *figures, table, words)


def review(evaluator: Evaluator, decisions: Sequence[MoveMade], seat: int, label: str) -> Review:
    own = [one for one in decisions if one.state.seat == seat and len(evaluator.legal_moves(one.state)) > 1]
    sifted = _sifted(evaluator, own[-_MOST_DECISIONS:])
    by_turn: dict[tuple[int, int], _Suspect] = {}  # a chance that is missed twice in a turn is one mistake
    for one in sorted(sifted, key=lambda one: -one.rough_cost):
        if one.rough_cost > 0:
            by_turn.setdefault((one.decision.state.round, one.decision.state.turn), one)
    suspects = [*by_turn.values()][:_SUSPECTS]
    mistakes = [found for one in suspects if (found := _judged(evaluator, one, len(suspects)))]
    mistakes.sort(key=lambda one: -one.lost)
    return Review(
        label, seat, len(own), len(sifted), evaluator.assumption, mistakes[:_SHOWN], evaluator.measure
    )


def reviewer(story: Story) -> Evaluator:
    """With the strongest players that a review of so long a game has time for."""
    return Evaluator(with_good_players(story.setup, _REVIEWED_MOVES / max(len(story.decisions), 1)))


def review_of(story: Story, seat: int, evaluator: Evaluator | None = None) -> Review:
    with saying_if_slow("Reviewing the game"):
        return review(evaluator or reviewer(story), story.decisions, seat, story.names[seat])
