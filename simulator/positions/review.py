"""The decisions of one game that cost a player most.

Suspects are picked by a rough look at every decision, and then judged on fresh worlds, played to the end.
So the luck that made one look bad is no part of its figure.
"""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from ..engine.play.drawing import position, wrap
from ..engine.play.story import Decision
from ..engine.players.appraisal import END_ROUND, WIN
from .advice import percent, proposal
from .appraiser import Appraiser, Effort, Line
from .figures import Figure, gain

_SIFTING_MOVES, _JUDGING_MOVES = 30_000_000, 45_000_000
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


@dataclass(frozen=True)
class Review:
    label: str
    seat: int
    decisions: int  # in which it had a choice
    assumed: str
    mistakes: list[Mistake]  # the most costly first

    @property
    def summary(self) -> dict[str, Any]:
        """What `--json` prints."""
        return asdict(self)

    @property
    def text(self) -> str:
        return "\n".join(self._lines())

    def _lines(self) -> Iterator[str]:
        who, count = f"{self.label} (seat {self.seat})", len(self.mistakes)
        found = f"{count} that clearly cost most" if count > 1 else "1 clearly cost something"
        if count:
            yield from wrap(
                f"Of the {self.decisions} decisions of {who}, {'here are ' * (count > 1)}{found}.", indent=0
            )
        else:
            yield from wrap(
                f"None of the {self.decisions} decisions of {who} was shown to cost a point or more of its "
                "chance of winning. Smaller losses may still add up.",
                indent=0,
            )
        for one in self.mistakes:
            yield from ("", *one.table)
            yield from wrap(one.made["text"], "  Played: ", 10)
            yield from wrap(", then ".join(step["text"] for step in one.better), "  Better: ", 10)
            chances = f"{percent(one.after)} instead of {percent(one.before)}"
            points = f"{100 * one.lost:.0f} points ({100 * one.low:.1f} to {100 * one.high:.1f})"
            yield from wrap(f"about {points}: a chance of {chances}", "  Cost:   ", 10)
        yield ""
        yield from wrap(
            f"Each move is judged on what the player could know, if from then on {self.assumed}.", indent=0
        )


class _Suspect(NamedTuple):
    rough_cost: float
    decision: Decision
    made: Line
    better: Line


def _suspect(appraiser: Appraiser, decision: Decision, effort: Effort) -> _Suspect:
    state, moves = decision.state, appraiser.legal_moves(decision.state)
    winning = appraiser.sure_lines(state, moves, WIN)[0]
    made = winning.get(decision.move, (decision.move,))
    if winning:
        return _Suspect(0 if decision.move in winning else 1, decision, made, min(winning.values(), key=len))
    ending = appraiser.sure_lines(state, moves, END_ROUND)[0]
    lines = [made, *((move,) for move in moves), *ending.values()]
    values = appraiser.values(state, lines, effort)
    gains = values - values[:, :1]
    # Less a standard error, so that a noisy rival does not crowd out a steady one.
    merits = gains.mean(axis=0) - gains.std(axis=0) / len(gains) ** 0.5
    own = max(merit for merit, line in zip(merits, lines, strict=True) if line[0] == decision.move)
    return _Suspect(float(merits.max() - own), decision, made, lines[merits.argmax()])


def _mistake(
    appraiser: Appraiser, suspect: _Suspect, chances: Sequence[float], lost: Figure, games: int
) -> Mistake:
    state, better = suspect.decision.state, []
    for move in suspect.better:
        better.append(proposal(appraiser, state, move))
        state = appraiser.after(state, move)
    state, move, _ = suspect.decision
    made, table = proposal(appraiser, state, move), position(appraiser.game, state)
    return Mistake(
        state.round, state.turn, state.moves_made, made, better, chances[0], chances[1], *lost, games, table
    )


def review(appraiser: Appraiser, decisions: Sequence[Decision], seat: int, label: str) -> Review:
    own = [one for one in decisions if one.state.seat == seat and len(appraiser.legal_moves(one.state)) > 1]
    sifting = Effort(_SIFTING_MOVES / max(len(own), 1), 4000)
    by_turn: dict[tuple[int, int], _Suspect] = {}  # a chance that is missed twice in a turn is one mistake
    for one in sorted((_suspect(appraiser, one, sifting) for one in own), key=lambda one: -one.rough_cost):
        if one.rough_cost > 0:
            by_turn.setdefault((one.decision.state.round, one.decision.state.turn), one)
    suspects, mistakes = [*by_turn.values()][:_SUSPECTS], []
    for one in suspects:
        effort = Effort(_JUDGING_MOVES / len(suspects), 20_000)
        better, made = appraiser.wins(one.decision.state, seat, [one.better, one.made], effort).T[seat]
        lost = gain(better, made, len(suspects))
        if lost.low > 0 and lost.value >= _LEAST_COST:
            mistakes.append(
                _mistake(appraiser, one, (float(better.mean()), float(made.mean())), lost, len(made))
            )
    mistakes.sort(key=lambda one: -one.lost)
    return Review(label, seat, len(own), appraiser.assumption, mistakes[:_SHOWN])
