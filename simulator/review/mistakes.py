"""The decisions of one game that cost a player most.

Suspects are picked by a rough look at every decision, and then judged on fresh worlds, played to the end.
So the luck that made one look bad is no part of its figure.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import accumulate
from typing import Any, NamedTuple

from ..play.drawing import position, wrap
from ..system.progress import saying_if_slow
from .advice import percent
from .evaluator import Evaluator, Line, MoveBudget, gain, with_good_players
from .rollouts import END_ROUND, WIN
from .story import MoveMade, Story

_SIFTING_MOVES, _JUDGING_MOVES = 30_000_000, 45_000_000
_MOST_DECISIONS = 2000
_REVIEWED_MOVES = 3000  # of the good player, in a game whose suspects each get about 1,500 worlds
_OVERRUN = 3  # times its moves, after which sifting stops
_SUSPECTS, _SHOWN = 10, 3
_LEAST_COST = 0.01


@dataclass(frozen=True)
class Mistake:
    round: int
    turn: int
    moves_made: int  # by everyone, before it
    made: dict[str, str]  # its `move` and `text`
    better: list[dict[str, str]]  # one move, or a sure way to end the game or round
    before: float  # the chance of winning after the better move
    after: float  # and after the one that was made
    lost: float
    low: float
    high: float
    games: int
    table: list[str]  # as the player saw it

    @property
    def words(self) -> dict[str, str]:
        """Each line, by its heading."""
        return {
            "Played": self.made["text"],
            "Better": ", then ".join(step["text"] for step in self.better),
            "Chance": f"{percent(self.after)} to win after the move played, "
            f"{percent(self.before)} after the better one",
        }


@dataclass(frozen=True)
class Review:
    label: str
    seat: int
    decisions: int  # in which it had a choice
    reviewed: int  # of those, from the last one back
    assumed: str
    mistakes: list[Mistake]  # the most costly first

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
        among = f"the {part}{self.decisions:,} decisions of {self.label} (seat {self.seat})"
        if not count:
            return (
                f"None of {among} was shown to lower the chance of winning by a percentage point or more. "
                "Smaller losses may still add up."
            )
        found = f"these {count} clearly cost most" if count > 1 else "1 clearly cost something"
        return f"Of {among}, {found}."

    def _lines(self) -> Iterator[str]:
        yield from wrap(self.finding, indent=0)
        for one in self.mistakes:
            yield from ("", *one.table)
            cost = f"{math.floor(100 * one.low)} to {math.ceil(100 * one.high)} percentage points"
            for heading, words in (one.words | {"Cost": f"{cost} of that chance"}).items():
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
    lines = [made, *((move,) for move in moves), *ending.values()]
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


def _judged(evaluator: Evaluator, suspect: _Suspect, suspects: int) -> Mistake | None:
    """None unless it clearly cost something."""
    (state, move, _), budget = suspect.decision, MoveBudget(_JUDGING_MOVES / suspects, 20_000)
    better, made = evaluator.wins(state, state.seat, [suspect.better, suspect.made], budget).T[state.seat]
    lost = gain(better, made, suspects)
    if lost.low <= 0 or lost.value < _LEAST_COST:
        return None
    states = accumulate(suspect.better, evaluator.after, initial=state)
    played, line = evaluator.proposal(state, move), [*map(evaluator.proposal, states, suspect.better)]
    figures = float(better.mean()), float(made.mean()), lost.value, lost.low, lost.high, len(made)
    table = position(evaluator.game, state)
    return Mistake(state.round, state.turn, state.moves_made, played, line, *figures, table)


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
    return Review(label, seat, len(own), len(sifted), evaluator.assumption, mistakes[:_SHOWN])


def reviewer(story: Story) -> Evaluator:
    """With the strongest players that a review of so long a game has time for."""
    return Evaluator(with_good_players(story.setup, _REVIEWED_MOVES / max(len(story.decisions), 1)))


def review_of(story: Story, seat: int, evaluator: Evaluator | None = None) -> Review:
    with saying_if_slow("Reviewing the game"):
        return review(evaluator or reviewer(story), story.decisions, seat, story.names[seat])
