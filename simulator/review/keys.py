"""Reads a move from the few keys that a person types."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from ..core.errors import InputError
from ..core.moves import Move
from ..core.scene import Narrator, Verb

_LONGEST = 40


def _readings(text: str, narrator: type[Narrator[Any]]) -> Iterator[tuple[int, ...]]:
    """Each way to cut the text into numbers. A space always cuts."""
    if not (text := text.lstrip(" ,")):
        yield ()
    for end in range(min(len(text), 5), 0, -1):
        word = text[:end]
        number = int(word) if re.fullmatch("0|[1-9][0-9]*", word) else narrator.NAMED_NUMBERS.get(word)
        if number is not None:
            yield from ((number, *rest) for rest in _readings(text[end:], narrator))


def _fills(verb: Verb, numbers: tuple[int, ...], move: Move) -> bool:
    """Whether they give the move, or all of it but its last number."""
    missing = len(verb.numbers) - len(numbers)
    return verb.make(*numbers, *[move.target] * missing) == move


def usage(narrator: type[Narrator[Any]], legal: Sequence[Move]) -> list[tuple[str, str]]:
    """The keys and the meaning of each kind of move that is legal."""
    kinds = {move.kind for move in legal}
    return [
        (" ".join([key, *map(str.upper, verb.numbers)]), verb.words)
        for key, verb in narrator.VERBS.items()
        if verb.make(*[0] * len(verb.numbers)).kind in kinds
    ]


def move_from(
    typed: str, narrator: type[Narrator[Any]], legal: Sequence[Move], why: Callable[[Move], str]
) -> Move:
    """Raises `InputError` unless it is just one legal move. The last number may be left out."""
    text = typed.strip().lower()
    if not text and len(legal) == 1:
        return legal[0]
    is_short = len(text) <= _LONGEST and sum(map(str.isdigit, text)) <= 12
    read = [
        (verb, numbers)
        for key, verb in narrator.VERBS.items()
        for name in (key, verb.words.lower())
        if text.startswith(name) and is_short
        for numbers in _readings(text[len(name) :], narrator)
        if len(verb.numbers) - len(numbers) in (0, 1)
    ]
    found = [move for move in legal if any(_fills(verb, numbers, move) for verb, numbers in read)]
    if len(found) == 1:
        return found[0]
    if found:
        raise InputError("That could be several moves. Give every number, with a space before each.")
    for verb, numbers in read:
        move = verb.make(*(*numbers, 0)[: len(verb.numbers)])
        raise InputError(f"You cannot do that: {why(move)}.")
    raise InputError("That is not a move. Type one of the keys above, and then its numbers.")
