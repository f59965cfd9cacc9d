"""Builds the game that a base game and some books make together."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Annotated, Any

from ..core.books import Book, RuleError
from ..core.game import Game, Rules
from ..core.streams import Stream
from ..core.tabletop import with_base_moves
from ..errors import plain_name
from ..options import Option, Value
from ..players.declarations import Memory, blank_memory, options_of
from ..players.fingerprint import GLOBAL_NAME, digest_of, frozen_form
from ..primitives.structs import address_of, copy_bytes, struct_of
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


def _refuse_clashes(game: Game, books: Sequence[Book]) -> None:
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
        *game.state_type.fields["row"].fields,
        *counts,
    ]
    moves = {
        (kind_of(hook.name), hook.place): hook.name
        for book in books
        for hook in book.hooks
        if hook.kind == "move"
    }
    names = [*settings, *measures, *ours, *(f"seat_{seat}" for seat in range(8))]
    uses, kinds = Counter(map(plain_name, names)), Counter(kind for kind, _ in moves)
    clashes = [name for name in names if uses[plain_name(name)] > 1]
    for name in clashes + [name for (kind, _), name in moves.items() if kinds[kind] > 1]:
        files = " or ".join(book.typed for book in books)
        raise RuleError(f"The name {name!r} is taken twice, by the game or by {files}. Rename yours.")


def _refuse_idle_hooks(base: Game, books: Sequence[Book]) -> None:
    for hook in (hook for book in books for hook in book.hooks if hook.kind == "score" and base.books):
        raise RuleError(
            f"{hook.place}: a game of your own keeps its scores in its state. Add them up in `after_round`."
        )


def _lay(base: Game, classes: Sequence[type], state: Any, rules: Rules) -> None:
    base.lay(state, rules)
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


def _house_options(books: Sequence[Book]) -> dict[str, tuple[str, ...]]:
    """For each rule file that does more than measure, its options and traits."""
    theirs = {one for book in books if book.is_game for one in book.classes}
    return {
        book.name: tuple(
            option.name
            for option in _settings([one for one in book.classes if one not in theirs], Options, Traits)
        )
        for book in books
        if not book.is_game
        and any(hook.kind not in ("measure", "before_move", "value") for hook in book.hooks)
    }


def with_books(base: Game, books: Sequence[Book]) -> Game:
    assert base.seams is not None
    _refuse_idle_hooks(base, books)
    for book in books:
        book.classes = classes_of(book, books[0].usual)
    classes = list(dict.fromkeys(one for book in books for one in book.classes))
    added = [one for one in classes if one not in books[0].usual.values()]
    measures = [measure_of(hook) for book in books for hook in book.hooks if hook.kind == "measure"]
    outline = replace(
        base,
        base=base,
        books=tuple(books),
        options=base.options + _settings(added, Options),
        traits=base.traits + _settings(added, Traits),
        good_strategy=next((name for name in base.strategies if name != "random"), base.good_strategy),
        own_measures=tuple(measures),
        house_options=_house_options(books),
        # The most players decide how wide a row of the log is, and may be set in a file with no hook.
        fingerprint=lambda: " ".join([*map(book_fingerprint, books), str(base.players.high)]),
        lay=partial(_lay, base, classes),
        lay_traits=partial(_write_settings, _of_kind(classes, Traits)),
        narrator=ruled_narrator(base, books),
    )
    _refuse_clashes(outline, books)
    own_row, dice = struct_of("OwnRow", outline.own_columns), Annotated[list[Stream], len(books)]
    state_type = extended(with_mark(base.state_type), classes, dice=dice, turns_opened=int, own_row=own_row)
    chains = Chains(
        books, Caller(state_type, with_base_moves(base.seams, base.steps), books[0].usual), state_type
    )
    referee = referee_of(base.steps, base.seams, chains)
    for name, function in places(chains, referee).items():
        setattr(state_type, name, staticmethod(function))
    forbidden = {
        FIRST_FORBIDDEN + number: f"{hook.words}\n(the rule at {hook.place})"
        for hook, _, number, _ in chains.of("forbid")
    }
    ruled = replace(
        outline,
        state_type=state_type,
        steps=ruled_steps(base.steps, base.seams, chains, referee, bool(outline.house_options)),
        broken_rules={**BROKEN_RULES, **base.broken_rules, **forbidden},
    )
    return marking(ruled)
