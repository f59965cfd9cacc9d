"""Attaches the hooks of users' files to a game."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Annotated, Any, NamedTuple

from ..core.errors import plain_name
from ..core.game import Game, Rules
from ..core.harness import harness_of
from ..core.hook_files import Hook, HookFile, RuleError
from ..core.options import Option, Value
from ..core.primitives.structs import Struct, address_of, copy_bytes, size_of, struct_of, word_at
from ..core.state import MAX_PLAYERS
from ..core.streams import Stream
from ..core.tabletop import with_base_moves
from ..core.view import GameView
from ..players.declarations import Memory, blank_memory, options_of
from ..players.fingerprint import GLOBAL_NAME, digest_of, frozen_form
from .chains import FIRST_FORBIDDEN, Caller, Chains, classes_of, extended, field_for, measure_of
from .decorators import Options, Traits
from .legal_moves import BROKEN_RULES, referee_of
from .moves import kind_of
from .narration import ruled_narrator
from .steps import places, ruled_steps
from .turns import take_turns


def _of_kind(classes: Iterable[type], *bases: type) -> list[type]:
    return [one for one in classes if issubclass(one, bases)]


def _settings(classes: Iterable[type], *bases: type) -> tuple[Option, ...]:
    return tuple(option for one in _of_kind(classes, *bases) for option in options_of(one))


@cache
def file_fingerprint(file: HookFile) -> str:
    """It does not depend on where the files lie, nor on the values given to the options."""
    settings = [(one.name, type(one.default).__name__) for one in _settings(file.classes, Options, Traits)]
    memories = [frozen_form(blank_memory(one)) for one in _of_kind(file.classes, Memory)]
    hooks = [(hook.kind, hook.name, hook.function.__code__.co_firstlineno) for hook in file.hooks]
    code = getattr(_loaded(file), "code_digest", "")
    return digest_of(
        [*(hook.function for hook in file.hooks), *file.classes, hooks, settings, memories, code]
    )


def _loaded(file: HookFile) -> object:
    return getattr(file.module, GLOBAL_NAME, None)


@cache
def file_identity(file: HookFile) -> str:
    """What a run knows it by: also every data file that it has read."""
    return digest_of([file_fingerprint(file), getattr(_loaded(file), "digest", "")])


def _refuse_clashes(game: Game) -> None:
    """Options, measures and the log's columns share the header of an export."""
    settings = [option.name for option in (game.players, *game.options, *game.traits)]
    measures = [name for one in game.own_measures for name in {one.key, *one.columns(int(game.players.high))}]
    counts = ["overruled", "moves", *(name for name in game.own_columns if name not in measures)]
    ours = [
        "table",
        "deal",
        "seating",
        "winner",
        "variant",
        "seat",
        *game.row_type.fields,
        *counts,
    ]
    moves = {(kind_of(hook.name), hook.place): hook.name for hook in game.hooks("move")}
    names = [*settings, *measures, *ours, *(f"seat_{seat}" for seat in range(MAX_PLAYERS))]
    uses, kinds = Counter(map(plain_name, names)), Counter(kind for kind, _ in moves)
    clashes = [name for name in names if uses[plain_name(name)] > 1]
    for name in clashes + [name for (kind, _), name in moves.items() if kinds[kind] > 1]:
        named = " or ".join(file.typed for file in game.files)
        raise RuleError(f"The name {name!r} is taken twice, by the game or by {named}. Rename yours.")


def _lay(lay_first: Callable[[Any, Rules], None], classes: Sequence[type], state: Any, rules: Rules) -> None:
    lay_first(state, rules)
    for one in _of_kind(classes, Memory):
        blank = blank_memory(one)
        copy_bytes(address_of(getattr(state, field_for(one))), blank.ctypes.data, blank.nbytes)
    _write_settings(_of_kind(classes, Options), state, [rules])


def _write_settings(classes: Sequence[type], state: Any, values: Sequence[Mapping[str, Value]]) -> None:
    """`values` has one mapping for options, and one for each seat for traits."""
    for one in classes:
        for room, given in zip(getattr(state, field_for(one)), values, strict=False):
            for option in options_of(one):
                setattr(room, option.name, given.get(option.name, option.default))


def _house_options(game: Game) -> dict[str, tuple[str, ...]]:
    """For each rule file that does more than measure, its options and traits."""
    theirs = game.file.classes if game.file else []
    return {
        file.name: tuple(
            option.name
            for option in _settings([one for one in file.classes if one not in theirs], Options, Traits)
        )
        for file in game.rule_files
        if any(hook.kind not in ("measure", "before_move", "value") for hook in file.hooks)
    }


def _describe(game: Game, new: Sequence[HookFile]) -> list[type]:
    """Adds what the `new` files declare to the game's description. Gives the classes of all its files."""
    usual = game.files[0].usual
    known = [*usual.values(), *(one for file in game.files if file not in new for one in file.classes)]
    for file in new:
        file.classes = classes_of(file, usual)
    classes = list(dict.fromkeys(one for file in game.files for one in file.classes))
    added = [one for one in classes if one not in known]
    game.options += _settings(added, Options)
    game.traits += _settings(added, Traits)
    game.own_measures = tuple(map(measure_of, game.hooks("measure", "payoff")))
    game.house_options, game.logs_first_to_move = _house_options(game), True
    _refuse_clashes(game)
    return classes


def _chains(game: Game, state_type: Any) -> Chains:
    """A tabletop's moves are the game's alone. In a user's game, the hooks that decide them cannot ask."""
    points, steps, usual = game.hook_points, game.steps, game.files[0].usual
    assert points is not None
    plain, deciding = Caller(state_type, points.tabletop, usual), set[Hook]()
    if game.file:
        deciding = {hook for hook in game.file.hooks if hook.kind in ("offer", "forbid", "when")}
        own = referee_of(game, points, Chains([game.file], lambda _: plain, state_type), True)
        steps = replace(steps, broken_rule=own.fault_of, move_count=own.move_count, move_at=own.move_at)
    asking = Caller(state_type, with_base_moves(points, steps), usual)
    return Chains(game.files, lambda hook: plain if hook in deciding else asking, state_type)


def attach_hooks(game: Game, new: Sequence[HookFile]) -> None:
    """Puts the hooks of all the game's files round its steps, which have none yet."""
    if game.file:  # its own hooks and those of any rule files make one chain
        take_turns(game)
    assert game.hook_points is not None
    game.steps = replace(game.steps, **game.hook_points.steps)
    for hook in game.hooks("score") if game.file else ():
        raise RuleError(
            f"{hook.place}: a game of your own keeps its scores in its state. Add them up in `after_round`."
        )
    classes, files, points = _describe(game, new), game.files, game.hook_points
    own_row, dice = struct_of("OwnRow", game.own_columns), Annotated[list[Stream], len(files)]
    marked = with_mark(game.view_type.STATE)
    state_type = extended(marked, classes, dice=dice, turns_opened=int, own_row=own_row)
    chains = _chains(game, state_type)
    referee = referee_of(game, points, chains)
    for name, function in places(chains, referee).items():
        setattr(state_type, name, staticmethod(function))
    forbidden = {
        FIRST_FORBIDDEN + number: f"{hook.words}\n(the rule at {hook.place})"
        for hook, _, number, _ in chains.of("forbid", "when")
    }
    game.state_type, game.narrator = state_type, ruled_narrator(game)
    game.steps = ruled_steps(game, points, chains, referee)
    game.broken_rules = {**BROKEN_RULES, **game.broken_rules, **forbidden}
    game.lay = marking(game, partial(_lay, game.lay, classes))
    game.lay_traits = partial(_write_settings, _of_kind(classes, Traits))
    # The most players and the zones are compiled in, and may be set in a file with no hook.
    game.fingerprint = lambda: " ".join(
        [*map(file_fingerprint, files), repr((game.players.high, game.zones))]
    )


def with_rule_files(base: Game, rule_files: Sequence[HookFile]) -> Game:
    game = replace(base, changed=base, rule_files=tuple(rule_files))
    attach_hooks(game, rule_files)
    return game


class RuledTable(NamedTuple):
    game: Game
    rules: Rules
    players: int


TABLES: dict[int, RuledTable] = {}  # by their marks


def with_mark(state_type: type[Struct]) -> Any:
    return struct_of("MarkedState", {"mark": int}, state_type)


def marking(game: Game, lay_first: Callable[[Any, Rules], None]) -> Callable[[Any, Rules], None]:
    """A `lay` that marks each state. Copies and imagined worlds then carry the mark too."""

    def lay(state: Any, rules: Rules) -> None:
        lay_first(state, rules)
        state.mark = hash((game, repr(dict(rules)), state.players))
        TABLES[state.mark] = RuledTable(game, dict(rules), state.players)

    return lay


def mark_of(view: GameView[Any]) -> int:
    """0 at a table without users' files."""
    state = view._state
    return word_at(address_of(state) + size_of(view.STATE)) if harness_of(state).has_hooks else 0
