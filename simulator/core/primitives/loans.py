"""Plain Python sees a game's memory through bare addresses, and a player may keep what it was shown.

So what is shown is only lent. It is taken back when play ends, and at the latest when its memory is freed.
"""

import weakref
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

T = TypeVar("T")
ENDED = "this belongs to a game that has ended. Copy the numbers that you want to keep"
_BLOCK = 1 << 16  # bytes
# Finished batches may wait long for the garbage collector, so a search of all loans would grow slow.
_loans_in_block: dict[int, set["Loan"]] = {}
_loan_at: dict[int, "Loan"] = {}


def _refuse(facade: object) -> None:
    raise ReferenceError(ENDED)


@cache
def _ended(kind: type) -> type:
    """A `__getattr__` on every facade would do as well, but slows all their other attributes."""
    return type(kind.__name__, (kind,), {"__slots__": (), "_state": property(_refuse)})


class Loan:
    """Of the memory that one object keeps alive."""

    def __init__(self, owner: object) -> None:
        self.owner = weakref.ref(owner)
        self.spans: list[range] = []
        self.facades: dict[tuple[object, int], Any] = {}
        self.addresses: list[int] = []  # those asked for so far
        self.times_ended = 0
        self._blocks: set[int] = set()
        weakref.finalize(owner, self._forget).atexit = False

    def add(self, start: int, size: int) -> None:
        self.spans.append(range(start, start + size))
        for block in range(start // _BLOCK, (start + size) // _BLOCK + 1):
            _loans_in_block.setdefault(block, set()).add(self)
            self._blocks.add(block)  # second, since Ctrl-C may come between the two

    def end(self) -> None:
        """All that has been lent raises from now on."""
        self.times_ended += 1
        while self.facades:
            facade = self.facades.popitem()[1]
            facade.__class__ = _ended(type(facade))  # type: ignore[arg-type]

    def _forget(self) -> None:
        for block in self._blocks:
            _loans_in_block[block].remove(self)
        for address in self.addresses:
            _loan_at.pop(address, None)
        self.end()


def loan_at(address: int) -> Loan | None:
    if loan := _loan_at.get(address):
        return loan
    for loan in [*_loans_in_block.get(address // _BLOCK, ())]:
        if any(address in span for span in loan.spans):
            loan.addresses.append(address)
            return _loan_at.setdefault(address, loan)
    return None


def lent(make: Callable[[int], T], address: int) -> T:
    """The facade that `make` gives for an address."""
    if (loan := loan_at(address)) is None:
        return make(address)
    facade: T | None = loan.facades.get((make, address))
    return loan.facades.setdefault((make, address), make(address)) if facade is None else facade
