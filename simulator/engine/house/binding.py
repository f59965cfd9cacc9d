"""Attaches the hooks of users' files to a game."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Annotated, Any

from ..core.books import Book, RuleError
from ..core.description import Rules
from ..core.game import Game, lay_nothing_more
from ..core.streams import Stream
from ..core.tabletop import with_base_moves
from ..errors import plain_name
from ..options import Option, Value
from ..players.declarations import Memory, blank_memory, options_of
from ..players.fingerprint import GLOBAL_NAME, digest_of, frozen_form
from ..primitives.structs import address_of, copy_bytes, struct_of
from .blank import STEPS, BlankNarrator
from .calling import Caller, classes_of, extended, field_for
from .chains import FIRST_FORBIDDEN, Chains, measure_of
from .declaring import Options, Traits, kind_of
from .marking import marking, with_mark
from .playing import places, ruled_steps
from .refereeing import BROKEN_RULES, referee_of
from .telling import ruled_narrator


def _of_kind(classes: Iterable[type], *bases: type) -> list[type]:
    return [one for one in classes if issubclass(one, bases)]


def _settings(classes: Iterable[type], *bases: type) -> tuple[Option, ...]:
    return tuple(option for one in _of_kind(classes, *bases) for option in options_of(one))


@cache
def book_fingerprint(book: Book) -> str:
    """It does not depend on where the files lie, nor on the values given to the options."""
    settings = [(one.name, type(one.default).__name__) for one in _settings(book.classes, Options, Traits)]
    memories = [frozen_form(blank_memory(one)) for one in _of_kind(book.classes, Memory)]
    hooks = [(hook.kind, hook.name, hook.function.__code__.co_firstlineno) for hook in book.hooks]
    code = getattr(_loaded(book), "code_digest", "")
    return digest_of(
        [*(hook.function for hook in book.hooks), *book.classes, hooks, settings, memories, code]
    )


def _loaded(book: Book) -> object:
    return getattr(book.module, GLOBAL_NAME, None)


@cache
def book_identity(book: Book) -> str:
    """What a run knows it by: also every data file that it has read."""
    return digest_of([book_fingerprint(book), getattr(_loaded(book), "digest", "")])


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
    names = [*settings, *measures, *ours, *(f"seat_{seat}" for seat in range(8))]
    uses, kinds = Counter(map(plain_name, names)), Counter(kind for kind, _ in moves)
    clashes = [name for name in names if uses[plain_name(name)] > 1]
    for name in clashes + [name for (kind, _), name in moves.items() if kinds[kind] > 1]:
        named = " or ".join(book.typed for book in game.books)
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
        book.name: tuple(
            option.name
            for option in _settings([one for one in book.classes if one not in theirs], Options, Traits)
        )
        for book in game.rule_files
        if any(hook.kind not in ("measure", "before_move", "value") for hook in book.hooks)
    }


def _describe(game: Game, new: Sequence[Book]) -> list[type]:
    """Adds what the `new` files declare to the game's description. Gives the classes of all its files."""
    usual = game.books[0].usual
    known = [*usual.values(), *(one for book in game.books if book not in new for one in book.classes)]
    for book in new:
        book.classes = classes_of(book, usual)
    classes = list(dict.fromkeys(one for book in game.books for one in book.classes))
    added = [one for one in classes if one not in known]
    game.options += _settings(added, Options)
    game.traits += _settings(added, Traits)
    game.own_measures = tuple(map(measure_of, game.hooks("measure")))
    game.house_options, game.logs_first_to_move = _house_options(game), True
    _refuse_clashes(game)
    return classes


def attach_hooks(game: Game, new: Sequence[Book]) -> None:
    """Puts the hooks of all the game's files round its steps, which have none yet."""
    assert game.seams is not None
    for hook in game.hooks("score") if game.file else ():
        raise RuleError(
            f"{hook.place}: a game of your own keeps its scores in its state. Add them up in `after_round`."
        )
    classes, books, steps, seams = _describe(game, new), game.books, game.steps, game.seams
    own_row, dice = struct_of("OwnRow", game.own_columns), Annotated[list[Stream], len(books)]
    marked = with_mark(game.view_type.STATE)
    state_type = extended(marked, classes, dice=dice, turns_opened=int, own_row=own_row)
    chains = Chains(books, Caller(state_type, with_base_moves(seams, steps), books[0].usual), state_type)
    referee = referee_of(steps, seams, chains)
    for name, function in places(chains, referee).items():
        setattr(state_type, name, staticmethod(function))
    forbidden = {
        FIRST_FORBIDDEN + number: f"{hook.words}\n(the rule at {hook.place})"
        for hook, _, number, _ in chains.of("forbid")
    }
    game.state_type, game.narrator = state_type, ruled_narrator(game)
    game.steps = ruled_steps(steps, seams, chains, referee, bool(game.house_options))
    game.broken_rules = {**BROKEN_RULES, **game.broken_rules, **forbidden}
    game.lay = marking(game, partial(_lay, game.lay, classes))
    game.lay_traits = partial(_write_settings, _of_kind(classes, Traits))
    # The most players decide how wide a row of the log is, and may be set in a file with no hook.
    game.fingerprint = lambda: " ".join([*map(book_fingerprint, books), str(game.players.high)])


def with_rule_files(base: Game, rule_files: Sequence[Book]) -> Game:
    game = replace(base, changed=base, rule_files=tuple(rule_files))
    if game.file:  # its own hooks and theirs make one chain
        game.steps, game.narrator, game.lay = STEPS, BlankNarrator, lay_nothing_more
    attach_hooks(game, rule_files)
    return game
