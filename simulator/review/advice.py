"""What to play now, in figures and in words."""

import math
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from ..core.errors import InputError
from ..core.moves import Move
from ..core.options import SLIP, Option
from ..core.state import State
from ..play.batch import Setup
from ..play.drawing import position
from .evaluator import Effort, Evaluator, with_good_players
from .figures import chance, gain
from .files import read_position
from .ranking import Candidate, distinct_moves, weigh

USUAL_EFFORT = Effort(35_000_000)
PRECISION = Option("precision", 1.0, "", 0.05, 50)
_SHARE_OF_A_LATER_MOVE = 1 / 10
_WORLDS_TO_SEE_A_NEW_CARD = 8
_LONGEST_LINE = 30
_ENOUGH_GAMES = 200  # for each move. With fewer, a quicker player's chances say more than a stronger one's


@dataclass(frozen=True)
class Choice:
    move: str  # the call that makes it
    text: str
    win_rate: float
    low: float
    high: float
    too_close: bool  # to tell from the best
    wins_this_turn: bool
    same_as: list[str]  # the calls of equivalent moves


@dataclass(frozen=True)
class Advice:
    """The chance of winning after each move, the best first."""

    moves: list[Choice]
    line: list[dict[str, str]]  # the `move` and `text` of each, for as long as the cards are known
    assumed: list[str]  # who plays on in each seat
    games: int  # for each move
    verdict: list[str]
    table: list[str]  # the position, drawn

    @property
    def summary(self) -> dict[str, Any]:
        """What `--json` prints."""
        return {key: value for key, value in asdict(self).items() if key != "table"}


def proposal(evaluator: Evaluator, state: State, move: Move) -> dict[str, str]:
    narrator = evaluator.game.narrator(state, evaluator.labels)
    return {"move": narrator.call(move), "text": narrator.proposal(move)}


def _shows_a_new_card(evaluator: Evaluator, state: State, move: Move) -> bool:
    afters = (evaluator.after(state, move, luck) for luck in range(_WORLDS_TO_SEE_A_NEW_CARD))
    return len({tuple(position(evaluator.game, after)) for after in afters}) > 1


def _next_move(evaluator: Evaluator, state: State, effort: Effort) -> Move:
    """The assumed player's, unless another is shown to be better. Any sure way on was found at the start."""
    usual, (candidates, _) = evaluator.assumed_move(state), weigh(evaluator, state, effort, searches=False)
    best, own = candidates[0], next(one for one in candidates if usual in (one.line[0], *one.alike))
    return best.line[0] if gain(best.wins, own.wins, len(candidates)).low > 0 else usual


def _best_line(
    evaluator: Evaluator, state: State, best: Candidate, effort: Effort
) -> tuple[list[dict[str, str]], bool]:
    """And whether the turn goes on after it."""
    line, waiting = [], best.line
    later = Effort(_SHARE_OF_A_LATER_MOVE * min(effort.moves, USUAL_EFFORT.moves), 4000, seconds=2)
    while True:
        move, waiting = waiting[0], waiting[1:]
        line.append(proposal(evaluator, state, move))
        after = evaluator.after(state, move)
        if after.is_over or (after.round, after.turn, after.seat) != (state.round, state.turn, state.seat):
            return line, False
        if not waiting and (len(line) >= _LONGEST_LINE or _shows_a_new_card(evaluator, state, move)):
            return line, True
        state, waiting = after, waiting or (_next_move(evaluator, after, later),)


def percent(share: float, games: int = 0) -> str:
    """No finer than the games allow, and never a certainty that they do not show."""
    text = f"{share:.{1 if games >= 10_000 else 0}%}"
    if float(text[:-1]) in (0, 100) and 0 < share < 1:
        return "over 99%" if share > 0.5 else "under 1%"
    return text


def _verdict(choices: list[Choice], steps: list[str], goes_on: bool, games: int) -> Iterator[str]:
    best, close = choices[0], [one for one in choices[1:] if one.too_close]
    line = ", then ".join(steps) + (", and then see what turns up" if goes_on else "")
    if best.wins_this_turn:
        yield f"You can win in this turn: {line}."
        return
    odds = f"{percent(min(best.win_rate, 0.999))} of games"
    if len(choices) == 1:
        yield f"There is really only one move: {best.text}. You then win {odds}."
    elif len(close) == len(choices) - 1 and (best.win_rate == 0 or choices[-1].win_rate == 1):
        yield f"Whatever you play, you won {'all' if best.win_rate else 'none'} of {games:,} games from here."
    elif best.win_rate == 1:
        yield f"You won all of {games:,} games after this: {line}."
        return
    elif close:
        rivals = f"“{close[0].text}”" if len(close) == 1 else f"{len(close)} other moves"
        yield f"It is too close to call between “{best.text}” and {rivals}. You win {odds}."
    else:
        second = percent(choices[1].win_rate)
        yield f"The best move is to {best.text}. You then win {odds}, and {second} after the next best."
    if steps[1:]:
        yield f"{'One good' if close else 'The best'} line: {line}."


def advice_on(evaluator: Evaluator, state: State, effort: Effort = USUAL_EFFORT) -> Advice:
    """For the seat to move, and only from what it knows."""
    candidates, is_whole = weigh(evaluator, state, effort)
    best, games, pairs = candidates[0], len(candidates[0].wins), math.comb(len(candidates), 2)
    call = evaluator.game.narrator.call
    choices = [
        Choice(
            call(one.line[0]),
            proposal(evaluator, state, one.line[0])["text"],
            *chance(one.wins),
            too_close=one is not best and gain(best.wins, one.wins, pairs).low <= 0,
            wins_this_turn=one.wins_this_turn,
            same_as=[*map(call, one.alike)],
        )
        for one in candidates
    ]
    line, goes_on = _best_line(evaluator, state, best, effort)
    verdict = [*_verdict(choices, [step["text"] for step in line], goes_on, games)]
    if not (is_whole or best.wins_this_turn):
        verdict.append(
            "This turn has too many lines to try them all, so a win within it may have been missed."
        )
    verdict.append(
        f"This assumes that from then on {evaluator.assumption}, over {games:,} deals of the unseen cards."
    )
    return Advice(choices, line, evaluator.labels, games, verdict, position(evaluator.game, state))


def strongest_appraiser(setup: Setup, state: State, effort: Effort, jobs: int) -> Evaluator:
    """With the strongest players who can play enough games from this position with that effort."""
    best = Evaluator(with_good_players(setup, math.inf), jobs)
    needed = _ENOUGH_GAMES * len(distinct_moves(best, state)) * best.game_cost(state)
    return best if needed <= effort.moves else Evaluator(with_good_players(setup), jobs)


def advise(file: str | Path, strategies: object, precision: object, seed: object, jobs: int) -> Advice:
    effort = USUAL_EFFORT
    if precision is not None:
        games = math.ceil((98 / float(str(PRECISION.parse(precision)))) ** 2)  # enough for an even chance
        effort = replace(effort, moves=math.inf, most_worlds=games, seconds=math.inf)
    setup, state = read_position(file, strategies, seed)
    for player in (one for one in setup.players if one.traits.get(SLIP.name)):
        raise InputError(f"{player.label} has a slip, but the players who play on never slip.")
    if strategies:
        return advice_on(Evaluator(setup, jobs, state.seat), state, effort)
    return advice_on(strongest_appraiser(setup, state, USUAL_EFFORT, jobs), state, effort)
