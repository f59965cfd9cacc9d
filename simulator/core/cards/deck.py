"""A deck of named cards. In play a card is a small whole number, which its copies share."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from numbers import Integral
from typing import NamedTuple

import numpy as np

from ..errors import InputError, match_name
from ..hook_files import RuleError
from ..primitives.hints import when_compiled

NO_CARD = 0
NO_SUIT = -1
KINDS = 128  # of card, NO_CARD included, so that a set of them is two words
MOST_COPIES = 255
_NAMES_SHOWN = 20
_NO_SUCH_CARD = "no such card: a card is a number from its Deck, or NO_CARD"


class NoSuchPart(RuleError, AttributeError):
    pass


class Face(NamedTuple):
    name: str
    rank: int
    suit: int
    copies: int
    is_wild: bool = False  # named, in a deck that also has ranks


def _words(given: str | Iterable[int | str]) -> list[str]:
    return given.replace(",", " ").split() if isinstance(given, str) else [*map(str, given)][: KINDS + 1]


def _ranks(names: Iterable[str]) -> Iterator[int]:
    """Each is its own number if it has one, and always above the one before."""
    rank = None
    for name in names:
        own = int(name) if re.fullmatch(r"-?[0-9]{1,9}", name) else None
        rank = (1 if own is None else own) if rank is None else max(rank + 1, own or rank)
        yield rank


def look_up(values: Mapping[int, int], otherwise: int = 0) -> Callable[[int], int]:
    """A function of a card, which compiles."""
    listed = [values.get(card, otherwise) for card in range(KINDS)]
    table = np.array(listed, np.int64)

    def from_table(card: int) -> int:
        if not 0 <= card < KINDS:
            raise IndexError(_NO_SUCH_CARD)
        return table[card]  # type: ignore[no-any-return]

    @when_compiled(from_table)
    def from_list(card: int) -> int:
        if not 0 <= card < KINDS:
            raise IndexError(_NO_SUCH_CARD)
        return listed[card]

    return from_list


class Deck(dict[str, int]):
    """The cards by name: `copies` of each rank in each suit, and then those that are named, as `Wild=18`.

    A game's second deck is made with `after=` its first, so that their cards have other numbers.
    """

    def __init__(
        self,
        ranks: str | Iterable[int | str] = (),
        suits: str | Iterable[str] = (),
        copies: int = 1,
        after: "Deck | None" = None,
        **named: int,
    ) -> None:
        if isinstance(ranks, Integral) or isinstance(suits, Integral):
            raise RuleError("A Deck lists its ranks and suits, as in Deck(range(1, 11), copies=4).")
        names, self.suits = _words(ranks), _words(suits)
        if self.suits and not (names and self.suits[1:]):
            raise RuleError('Suits need ranks, and spaces between them: Deck("7 8 9 J Q K A", "C D S H").')
        values = [*_ranks([*names, *named])]
        faces = [
            Face(name + suit, rank, number, copies)
            for number, suit in [*enumerate(self.suits)] or [(NO_SUIT, "")]
            for name, rank in zip(names, values, strict=False)
        ]
        extras = zip(named, values[len(names) :], strict=True)
        faces += (Face(name, rank, NO_SUIT, named[name], bool(names)) for name, rank in extras)
        is_numbered = not (after or self.suits) and all(0 < face.rank < KINDS for face in faces)
        first = max(after.values()) + 1 if after else 1
        self.faces = {face.rank if is_numbered else card: face for card, face in enumerate(faces, first)}
        self.numbers: dict[str, dict[int, int]] = {}
        self.rank = look_up({card: face.rank for card, face in self.faces.items()})
        self.suit = look_up({card: face.suit for card, face in self.faces.items()}, NO_SUIT)
        super().__init__((face.name, card) for card, face in self.faces.items())
        self._refuse_faults()
        vars(self).update(self)

    def _refuse_faults(self) -> None:
        if not self.faces or max(self.faces) >= KINDS:
            raise RuleError(f"A deck needs a card, and a game may have {KINDS - 1} different ones.")
        if len({name.lower() for name in self}) < len(self.faces):
            raise RuleError("Two cards of the deck have the same name. Give a card once, with its copies.")
        for name, _, _, copies, _ in self.faces.values():
            if not re.fullmatch(r"[^\s,?]{1,24}", name) or not name.isprintable() or hasattr(self, name):
                raise RuleError(f"A card cannot be called {name!r}. Use one short word, such as Wild_Draw.")
            if type(copies) is not int or not 0 <= copies <= MOST_COPIES:
                raise RuleError(f"The copies of {name} must be a whole number from 0 to {MOST_COPIES}.")

    def __missing__(self, name: str) -> int:
        try:
            return self[match_name(str(name), self, "card")]
        except InputError as error:
            raise RuleError(str(error)) from None

    def __getattr__(self, name: str) -> int:
        raise NoSuchPart(f"Unknown card {name!r}. The deck has {', '.join([*self][:_NAMES_SHOWN])}")

    def name(self, card: int) -> str:
        """For `table.say`."""
        return self.faces[card].name if card else "no card"

    def number(self, function: Callable[[int], int]) -> Callable[[int], int]:
        """Gives each card a number of its own, such as its points. Any Python may work it out, just once."""
        values = self.numbers[function.__name__] = {card: function(card) for card in self.faces}
        if not all(isinstance(one, Integral) and abs(one) <= 10**9 for one in values.values()):
            raise RuleError(
                f"{function.__name__}() must give each card a whole number within ±1,000,000,000."
            )
        return look_up({card: int(value) for card, value in values.items()})
