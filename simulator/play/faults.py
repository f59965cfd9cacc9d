"""Puts a fault of a strategy, a rule or a game in its author's terms.

Compiled code keeps no traceback, so the game is played again with the culprit as plain Python.
"""

from collections.abc import Iterator

from ..core.errors import InputError, StrategyError
from ..core.game import Game
from ..core.harness import RAISED, harness_of
from ..core.hook_files import RuleError
from ..core.primitives.structs import Address, call
from ..core.state import State, load_move, unpacked
from ..players.places import place, place_of
from ..players.vetting import WRITE_TO_VIEW
from ..players.worlds import ImaginedFault
from ..user_rules.legal_moves import NoLegalMove
from ..user_rules.steps import EndlessTurn
from .batch import Batch, Player
from .drawing import position
from .watch import DECISION_LIMIT, Watched, decision_limit, play_watched

UNLIKE_PYTHON = "Compiled, it would not play as its Python does. Change it, or add --no-jit, which is slow."
_PLAIN_PYTHON_ALLOWANCE = 20  # how much longer a decision may take when it is played again to find the line


class GameFault(StrategyError):
    """A strategy misbehaved in one game. Its seat is not known if the game only differs from another."""

    def __init__(self, message: str, deal: int, seating: int, seat: int | None = None) -> None:
        super().__init__(message, deal, seating, seat)
        self.deal, self.seating, self.seat = deal, seating, seat

    def __str__(self) -> str:
        return str(self.args[0])


class RuleFault(GameFault, RuleError):
    """A user's rule or game misbehaved in one game."""


def _broken_rule(game: Game, fault: int) -> str:
    return " ".join(game.broken_rules[fault].splitlines())


def illegal_move(game: Game, state: State) -> str:
    move = game.narrator.call(load_move(state.move))
    return f"made an illegal move, {move}: {_broken_rule(game, harness_of(state).fault)}."


def raised(error: BaseException) -> str:
    if isinstance(error, AttributeError) and "has no setter" in str(error):
        return f"broke a rule: {WRITE_TO_VIEW}."
    kind = "used an index out of range" if isinstance(error, IndexError) else "raised an exception"
    text = error if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
    return f"{kind}: {text}"


def too_slow() -> str:
    return (
        f"did not return from a decision within the time limit of {decision_limit():g} s. "
        f"Look for a loop that never ends, or raise {DECISION_LIMIT.name}."
    )


def endless(where: str | None) -> str:
    return f"{where}: this did not end within {decision_limit():g} s. Look for a loop that never ends."


def _drawn(game: Game, state: State) -> Iterator[str]:
    return (f"    {line}" for line in position(game, state))


def blame(player: Player, what: str, where: str | None, when: str, game: Game, state: State) -> str:
    opening = f"{where or place(player.strategy.function)}: {player.label} {what}"
    return "\n".join([opening, f"{when}, and saw:", *_drawn(game, state)])


def player_fault(batch: Batch, what: str, where: str | None = None) -> GameFault:
    """Of the seat to move."""
    seat, deal = batch.state.seat, batch.harness.deal
    when = f"It was in seat {seat} of deal {deal}"
    message = blame(batch.player_to_move, what, where, when, batch.setup.game, batch.state)
    return GameFault(message, deal, batch.harness.seating, seat)


def _places(game: Game, kind: str, name: str = "") -> str:
    return " and ".join(hook.place for hook in game.hooks(kind) if name in ("", hook.name))


def _no_legal_move(game: Game, state: State) -> str:
    own, steps = harness_of(state).own_offers, game.base.steps
    count = 0 if state.asker or game.file else steps.move_count(state)
    moves = [steps.move_at(state, number) for number in range(count)]
    moves += map(unpacked, own.moves[: own.count])
    rules = dict.fromkeys(_broken_rule(game, game.steps.fault_of(state, move)) for move in moves)
    if whens := game.hooks("when") * (not rules):
        tests = " and ".join(dict.fromkeys(f"{hook.name} ({hook.place})" for hook in whens))
        return f"Seat {state.seat} has no legal move. Each is ruled out by its arguments, or by: {tests}."
    if not rules:
        where = _places(game, "offer") or game.files[state.asker - 1].typed
        return f"{where}: no move is offered, so seat {state.seat} has no legal move."
    return f"Seat {state.seat} has no legal move. Each is forbidden by: {' and '.join(rules)}."


def cause_of(error: BaseException, game: Game, state: State) -> str:
    """`state` is the real one, or one that a player imagined."""
    if isinstance(error, NoLegalMove):
        return _no_legal_move(game, state)
    if isinstance(error, EndlessTurn):
        move = game.narrator.call(load_move(state.move))
        where = _places(game, "move", move.partition("(")[0])
        what = f"the turn never ends: it has had over 1,000 moves, the last {move}. Call table.end_turn()."
        return f"{where}: {what}"
    kind = "an index is out of range" if isinstance(error, IndexError) else type(error).__name__
    text = str(error) if isinstance(error, RuleError) else f"{kind}: {error}"
    return ": ".join(filter(None, [place_of(error), text]))


def _with_position(batch: Batch, what: str) -> str:
    try:
        table = [*_drawn(batch.setup.game, batch.state)]
    except (RuleError, IndexError, ValueError):  # the fault may have left nothing that can be drawn
        table = []
    return "\n".join([what, f"It was in deal {batch.harness.deal}{', at:' if table else '.'}", *table])


def broken_by(batch: Batch) -> str:
    """What its plain rules raised, if anything."""
    error = batch.rules_error
    return _with_position(batch, cause_of(error, batch.setup.game, batch.state)) if error else ""


def _unlike_python(batch: Batch) -> RuleFault:
    """The refusal of rules whose compiled code stops where their Python goes on."""
    hooks = "; ".join(hook.place for hook in batch.setup.game.hooks() if hook.kind != "scene")
    unknown = f"{hooks}: one of these raises an exception when compiled, but not as plain Python"
    message = f"{(batch.why_stopped or unknown).rstrip('.')}. {UNLIKE_PYTHON}"
    return RuleFault(message, batch.harness.deal, batch.harness.seating)


def _rule_fault(batch: Batch) -> RuleFault | None:
    """That of a user's rule which raises, or never ends, as plain Python."""
    if not batch.setup.game.files:
        return None
    plain = batch if batch.plain_rules else batch.again(lambda _: batch.compiled, plain_rules=True)
    stuck = None if plain is batch else play_watched(plain, decision_limit())
    where = stuck and stuck.stop()
    if message := _with_position(plain, endless(where)) if where else broken_by(plain):
        return RuleFault(message, batch.harness.deal, batch.harness.seating)
    return _unlike_python(batch) if batch.rules_error else None


def stuck_fault(batch: Batch, thread: Watched[bool]) -> GameFault:
    where = thread.stop()
    return (None if where else _rule_fault(batch)) or player_fault(batch, too_slow(), where)


def _again_in_python(batch: Batch) -> Batch:
    culprit = batch.player_to_move
    if culprit.strategy.imagines:
        plain = batch.again()  # all its decisions would take too long
        python = plain.seats.code_for(culprit.strategy, compiled=False)

        def decide(compiled: Address, state: Address) -> int:
            if plain.state.moves_made < batch.state.moves_made:
                return call(compiled, state)
            plain.seats.imagine_plainly()
            call(python, state)
            return 0

        plain.intercept(culprit.strategy, decide)
    else:
        plain = batch.again(lambda player: player is not culprit)
    play_watched(plain, _PLAIN_PYTHON_ALLOWANCE * decision_limit())
    return plain


def has_traceback(batch: Batch) -> bool:
    """Whether a player's own Python has raised."""
    return bool(batch.error) and not isinstance(batch.error, ImaginedFault)


def _strategy_fault(batch: Batch) -> GameFault:
    game = batch.setup.game
    if batch.harness.fault != RAISED:
        return player_fault(batch, illegal_move(game, batch.state))
    plain = batch if has_traceback(batch) else _again_in_python(batch)
    if game.files and not plain.error and batch.player_to_move.strategy.imagines:
        return _unlike_python(batch)
    error, world = plain.error or batch.error, plain.seats.failed_world
    if error is None:
        return player_fault(batch, "raised an exception, but not when the game was played again.")
    if world:
        return player_fault(batch, f"met a fault in a game that it imagined. {cause_of(error, game, world)}")
    return player_fault(batch, raised(error), place_of(error))


def raise_any_fault(batch: Batch) -> None:
    if isinstance(batch.error, KeyboardInterrupt):
        raise batch.error
    if batch.rules_error:
        raise _rule_fault(batch) or batch.rules_error
    if batch.harness.fault:
        raise _strategy_fault(batch)
    if batch.error:
        raise batch.error
