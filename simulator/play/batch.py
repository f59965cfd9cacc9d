"""Sets up a table and plays a range of deals on it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..compiler.cache import kernel_code
from ..compiler.declining import why_stopped
from ..core.errors import CardsimError
from ..core.game import Description, Game, Rules
from ..core.harness import LEGAL, Agent, harness_of, new_state, used_size
from ..core.options import SLIP, Value
from ..core.primitives.structs import Address, address_of, call, size_of
from ..core.state import State
from ..players.strategy import Strategy
from .fallback import users_code, uses_python
from .lessons import Lesson
from .seats import Seats


@dataclass(frozen=True)
class Player:
    label: str
    strategy: Strategy  # with its parameters set
    traits: Mapping[str, Value]


@dataclass(frozen=True)
class Setup:
    """All that a game depends on, but for its deal."""

    game: Game
    rules: Rules
    players: tuple[Player, ...]  # the distinct ones
    seatings: tuple[tuple[int, ...], ...]  # for each seating, the index in `players` of each seat
    seed: int
    learned_with: str = ""  # these two are as in its `lesson`
    trainings: int = 0

    @property
    def is_usual(self) -> bool:
        return self.game.is_usual(self.rules)

    @property
    def lesson(self) -> Lesson:
        return Lesson(self.game, self.rules, self.traits_in(0), self.learned_with, self.trainings)

    @property
    def users_code(self) -> list[Strategy]:
        return [one for player in self.players for one in users_code(player.strategy)]

    @property
    def has_python(self) -> bool:
        return any(uses_python(player.strategy) for player in self.players)

    def traits_in(self, seating: int) -> list[Mapping[str, Value]]:
        """Those of each seat."""
        return [self.players[player].traits for player in self.seatings[seating]]

    def only(self, seating: int) -> "Setup":
        return replace(self, seatings=(self.seatings[seating],))


class Batch:
    """The games of a range of deals. One thread may watch `state` while another is in `play`."""

    def __init__(
        self,
        setup: Setup,
        deals: range,
        jit: bool | Callable[[Player], bool] = True,
        observer: Callable[[int], None] | None = None,
        plain_rules: bool = False,
    ) -> None:
        self.setup, self.deals = setup, deals
        self._compiles = jit if callable(jit) else lambda _: jit
        self.compiled = all(map(self._compiles, setup.players))
        self.rules_error: Exception | None = None
        self.why_stopped = ""  # where compiled code met what it cannot do as Python would
        # Only users' rules ever run as plain Python. The built-in games would gain nothing by it.
        self.plain_rules = bool(setup.game.files) and (plain_rules or jit is False)
        self._kernel = 0 if self.plain_rules else kernel_code(setup.game, setup.is_usual)
        self.tailored: Address = 0  # a kernel with the players compiled in, to use while all goes well
        self._rows = _blank_rows(setup.game, len(deals) * len(setup.seatings))

        self.state = new_state(setup.game.state_type)
        self.harness = harness = harness_of(self.state)
        self.seats = Seats(setup.lesson, self.state, jit is not False)
        harness.seed, harness.deal, harness.end_deal = setup.seed, deals.start, deals.stop
        harness.next_row = self._rows.ctypes.data
        if observer:
            harness.observer = self.seats.callback(observer)
            self.seats.is_guarded = True  # what has been told cannot be played again
        harness.referee = self._kernel or self.seats.callback(setup.game.kernel, Exception)
        harness.has_hooks = bool(setup.game.files)
        self._lay_blanks()
        self._seat_players()

    def _lay_blanks(self) -> None:
        self.setup.game.set_up(self.state, self.setup.rules, len(self.setup.seatings[0]))
        self._blanks = blank_states(self.setup, self.state)
        self.harness.blanks, self.harness.used_size = address_of(self._blanks), used_size(self.state)

    def _seat_players(self) -> None:
        seatings = self.setup.seatings
        # Each seat needs an agent of its own, even where several hold the same strategy.
        lineup = sorted(seatings[0])
        self.harness.seating_count = len(seatings)
        for number, player in enumerate(lineup):
            self.harness.agents[number].player = player
            self._prepare(self.harness.agents[number], self.setup.players[player])
        for number, seating in enumerate(seatings):
            agents = [
                lineup.index(player) + seating[:seat].count(player) for seat, player in enumerate(seating)
            ]
            self.harness.seatings[number][: len(agents)] = agents

    def _prepare(self, agent: Agent, player: Player) -> None:
        self.seats.seat(agent, player.strategy, self._compiles(player))
        agent.slip = player.traits.get(SLIP.name, 0.0)  # type: ignore[assignment]
        agent.needs_care = agent.slip > 0 or self.harness.observer != 0

    @property
    def error(self) -> BaseException | None:
        """Raised by plain Python that the kernel called."""
        return self.seats.error

    def intercept(self, strategy: Strategy, decide: Callable[[Address, Address], int]) -> None:
        """`decide` takes a strategy's place, and is given its code and the state."""
        for agent, player in zip(self.harness.agents, sorted(self.setup.seatings[0]), strict=False):
            if self.setup.players[player].strategy is strategy:
                agent.decide = self.seats.callback(partial(decide, agent.decide))

    @property
    def player_to_move(self) -> Player:
        return self.setup.players[self.setup.seatings[self.harness.seating][self.state.seat]]

    def play(self) -> bool:
        """False after a fault. It releases the GIL. `play_checked` adds a time limit and explains faults."""
        game, address = self.setup.game, address_of(self.state)
        fits = self.tailored and not (self.setup.has_python or self.seats.is_guarded)
        kernel = game.kernel if self.plain_rules else partial(call, self.tailored if fits else self._kernel)
        try:
            if not self.seats.interruptibly(lambda: kernel(address)):
                raise CardsimError(f"The rules of {game.title} raised an exception.")
        except Exception as error:
            self.rules_error = error
        self.why_stopped = why_stopped() or self.why_stopped
        return not (self.harness.fault or self.error or self.rules_error)

    def again(self, jit: bool | Callable[[Player], bool] = True, plain_rules: bool = False) -> "Batch":
        """The one game that it has come to."""
        deal, setup = self.harness.deal, self.setup.only(self.harness.seating)
        return Batch(setup, range(deal, deal + 1), jit, plain_rules=plain_rules)

    def rewind(self, deal: int) -> None:
        """After a fault, so that play starts again from that deal."""
        harness, before = self.harness, (deal - self.deals.start) * len(self.setup.seatings)
        harness.deal, harness.next_row = deal, self._rows.ctypes.data + before * self._rows.itemsize
        harness.fault, harness.cancelled = LEGAL, False
        self.seats.error = None

    def stop_after_this_deal(self) -> None:
        self.harness.end_deal = self.deals.start + 1

    @property
    def played(self) -> range:
        return range(self.deals.start, self.harness.deal)

    def columns(self) -> dict[str, NDArray[Any]]:
        """The log of the deals that were played to the end."""
        return _columns(self._rows, self.played, len(self.setup.seatings))


def blank_states(setup: Setup, state: State) -> Any:
    """An array of copies of a state that has been set up, one for each seating, with no harness."""
    game = setup.game
    blanks = (game.state_type * len(setup.seatings))(*[state] * len(setup.seatings))  # type: ignore[operator]
    for seating, blank in enumerate(blanks):
        game.seat(blank, setup.traits_in(seating))
    return blanks


def blank_state(setup: Setup) -> State:
    """Of the first seating, before the deal."""
    game, traits = setup.game, setup.traits_in(0)
    state = new_state(game.state_type)
    game.set_up(state, setup.rules, len(traits))
    game.seat(state, traits)
    harness_of(state).used_size = used_size(state)
    return state


def _blank_rows(game: Description, count: int) -> NDArray[np.void]:
    row = np.dtype(list(game.row_type.fields.items()), align=True)
    assert row.itemsize == size_of(game.row_type)
    padded = [(field[0] or "padding", field[1]) for field in row.descr]
    return np.zeros(count, [*padded, *game.own_columns.items()])[[*game.columns]]


def _columns(rows: NDArray[np.void], deals: range, seatings: int) -> dict[str, NDArray[Any]]:
    return {
        "deal": np.arange(deals.start, deals.stop, dtype=np.int64).repeat(seatings),
        "seating": np.tile(np.arange(seatings, dtype=np.int32), len(deals)),
        **{name: rows[name][: len(deals) * seatings].copy() for name in rows.dtype.names or ()},
    }


def empty_log(game: Description) -> dict[str, NDArray[Any]]:
    return _columns(_blank_rows(game, 0), range(0), 1)
