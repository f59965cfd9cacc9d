"""A set of deals, kept as ranges."""

from bisect import bisect_right
from collections.abc import Iterator


class Spans:
    def __init__(self) -> None:
        self._edges: list[int] = []  # start, stop, start, stop...

    def overlaps(self, deals: range) -> bool:
        position = bisect_right(self._edges, deals.start)
        return position % 2 == 1 or (position < len(self._edges) and self._edges[position] < deals.stop)

    def add(self, deals: range) -> None:
        """`deals` must be new: this is what keeps a game from counting twice."""
        if not deals:
            return
        assert not self.overlaps(deals)
        self._edges = sorted({*self._edges} ^ {deals.start, deals.stop})

    def remove(self, deals: range) -> None:
        """`deals` must all be present."""
        if deals:
            self._edges = sorted({*self._edges} ^ {deals.start, deals.stop})

    def gaps(self, end: int) -> Iterator[range]:
        """The deals before `end` that are missing."""
        edges = [0, *self._edges, end]
        for start, stop in zip(edges[::2], edges[1::2], strict=True):
            if start < min(stop, end):
                yield range(start, min(stop, end))

    @property
    def end(self) -> int:
        return self._edges[-1] if self._edges else 0
