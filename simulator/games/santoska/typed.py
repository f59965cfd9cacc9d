"""A Santoska position file."""

import re
from collections import Counter
from typing import Any, NamedTuple

from ...engine.core.harness import LEGAL
from ...engine.core.standings import has_seat
from ...engine.core.state import NOBODY
from ...engine.core.typed import Fields, Positions, items_of, seats_from_mover
from ...engine.errors import InputError
from ...engine.options import Value
from .boards import cell_at, only
from .grids import blank_grid, remember
from .knowledge import EVERYONE, see, see_alone, slot_of, unsee_all
from .legality import NOT_ON_TOP_LEVEL, fault_of_stop
from .narration import face
from .state import ENDING, HOLDING, SANTOS, STARTING, UNKNOWN, SantoskaState

_UNSEEN, _KEPT = "?", "kept"  # the latter was drawn and placed, so only its owner has seen it


class _Lying(NamedTuple):
    card: int  # or UNKNOWN
    witnesses: int
    is_placed: bool = False


def _card(state: SantoskaState, given: object, where: str) -> int:
    text = (
        re.sub(r"\s", "", str(given).lower()).replace("santos", "s").replace("red", "r").replace("black", "b")
    )
    text = re.sub(r"^([rb])(.+)", r"\2\1", text)
    faces = {face(state, card): card for card in range(SANTOS, state.card_limit)}
    for name, card in faces.items():
        if name.lower() == (text if state.rules.same_suit else text.rstrip("rb")):
            return card
    raise InputError(f"{where} has {str(given)[:20]!r}, but the cards are: {', '.join(faces)}.")


def _rows(fields: Fields) -> list[list[Any]]:
    return [items_of(row, fields.named("grid")) for row in fields.items("grid")]


def _implied_rules(table: Fields, players: list[Fields]) -> dict[str, Value]:
    rows = _rows(players[0])
    if not rows or len(rows[0]) < 2:
        raise InputError(
            'Give your grid a list for each row, the bottom one first: [[4, 7, 2], ["?", "?", "?"]].'
        )
    return {"levels": max(len(rows), 2), "columns": len(rows[0])}


def _cell(state: SantoskaState, seat: int, level: int, given: object, where: str) -> _Lying:
    text, owner = str(given).strip().lower(), 1 << seat
    if text in (_UNSEEN, "", _KEPT):
        is_kept = text == _KEPT
        return _Lying(UNKNOWN, owner if seat and (is_kept or not level) else 0, is_kept)
    return _Lying(_card(state, given, where), EVERYONE if seat else owner, bool(seat or level))


def _grid(state: SantoskaState, seat: int, fields: Fields) -> list[list[_Lying]]:
    rules, where, rows = state.rules, fields.named("grid"), _rows(fields)
    if len(rows) > rules.levels or any(len(row) != rules.columns for row in rows):
        raise InputError(
            f'{where} must have {rules.levels} rows of {rules.columns} cards. Write "?" for one unseen.'
        )
    rows += [[_UNSEEN] * rules.columns] * (rules.levels - len(rows))
    return [[_cell(state, seat, level, item, where) for item in row] for level, row in enumerate(rows)]


def _place_player(state: SantoskaState, seat: int, fields: Fields, grid: list[list[_Lying]]) -> None:
    player, rules = state.seats[seat], state.rules
    exchanged = [sum(cell.is_placed for cell in row) for row in grid]
    reached = max((level for level, count in enumerate(exchanged) if count), default=0)
    has_stopped = fields.flag("stopped")
    player.level = fields.whole("level", 0, rules.levels - 1, rules.levels - 1 if has_stopped else reached)
    player.turns_on_level = fields.whole("turns_on_level", 0, 10_000, max(exchanged[player.level], 1))
    is_upside_down = reached and not seat and not any(cell.card for cell in grid[0])
    is_plain = type(state) is SantoskaState  # a rule file may show any card
    if (reached > player.level and is_plain) or (is_upside_down and "level" not in fields.given):
        raise InputError(
            f"{fields.named('grid')} has cards on level {reached}. Rows go from the bottom up, and levels "
            f"count from 0. If that is as you meant it, write level = {reached}."
        )
    state.totals[seat] = fields.whole("total", -(10**6), 10**6, 0)
    if state.totals[seat] > rules.limit - rules.exact_win:
        raise InputError(
            f"{fields.named('total')} has met the limit, {rules.limit}. Leave out those who are out."
        )
    state.starter = seat if fields.flag("started") else state.starter
    if has_stopped:
        if not seat or state.stopper != NOBODY or not rules.last_turn:
            raise InputError("Only one player can have stopped, not you, and only if there is a last turn.")
        if fault_of_stop(state, player) == NOT_ON_TOP_LEVEL:
            raise InputError(
                f"{fields.named('level')} is not the top one, so that player cannot have stopped."
            )
        state.stopper, state.turn_limit = seat, state.turn_limit + state.players


def _hidden_cards(state: SantoskaState, known: list[int]) -> list[int]:
    deck, seen = Counter(state.deck[: state.deck_size]), Counter(card for card in known if card != UNKNOWN)
    for card in seen - deck:
        raise InputError(
            f"It shows {seen[card]} of the card {face(state, card)}, but the deck has only {deck[card]}."
        )
    return sorted((deck - seen).elements())


def _lay(state: SantoskaState, lying: _Lying, hidden: list[int]) -> int:
    slot, card = state.slot_count, lying.card or hidden.pop()
    state.lying[slot], state.witnesses[slot], state.seen_in_turn[slot] = card, lying.witnesses, 0
    see(state, lying.witnesses, card, 1)
    state.slot_count += 1
    return card


def _lay_grid(state: SantoskaState, seat: int, grid: list[list[_Lying]], hidden: list[int]) -> None:
    player = state.seats[seat]
    blank_grid(player, state.grid_cells)
    player.first_slot = state.slot_count
    for level, row in enumerate(grid):
        for column, lying in enumerate(row):
            card = _lay(state, lying, hidden)
            player.placed |= only(cell_at(level, column)) * lying.is_placed
            if has_seat(lying.witnesses, seat):
                remember(state, player, cell_at(level, column), card)


def _read(state: SantoskaState, table: Fields, players: list[Fields]) -> None:
    grids = [_grid(state, seat, fields) for seat, fields in enumerate(players)]
    for seat, fields in enumerate(players):
        _place_player(state, seat, fields, grids[seat])
    state.open_card = _card(state, table.get("open"), "open")
    state.held = _card(state, table.get("drawn"), "drawn") if "drawn" in table.given else UNKNOWN
    buried = [_Lying(_card(state, item, "thrown"), EVERYONE) for item in table.items("thrown")]
    cells = [*(cell for grid in grids for row in grid for cell in row), *buried]
    hidden = _hidden_cards(state, [state.open_card, state.held, *(cell.card for cell in cells)])
    spare = len(hidden) - sum(cell.card == UNKNOWN for cell in cells)
    if spare < (0 if buried or state.held else 1):
        raise InputError(f"The grids and the piles hold more than the {state.deck_size} cards of the deck.")
    buried += [_Lying(UNKNOWN, 0)] * (spare - table.whole("draw_pile", 0, spare, spare))

    unsee_all(state)
    state.slot_count = 0
    for seat, grid in enumerate(grids):
        _lay_grid(state, seat, grid, hidden)
    state.first_buried = state.slot_count
    for lying in buried:
        _lay(state, lying, hidden)
    see(state, EVERYONE, state.open_card, 1)
    see_alone(state, 0, state.held, int(state.held != UNKNOWN))
    state.draw_pile[: len(hidden)], state.draw_size = hidden, len(hidden)

    state.phase = ENDING if table.flag("exchanged") else HOLDING if state.held else STARTING
    may_stop = fault_of_stop(state, state.seats[0]) == LEGAL and not state.rules.stop_costs_turn
    if state.phase == ENDING and (state.held or not may_stop):
        raise InputError("exchanged leaves only the choice to stop, and you may not stop now.")
    state.round = table.whole("rounds_played", 0, state.rules.max_rounds - 1, 0)
    state.turn, state.row.rounds = 2, state.round + 1  # the round is under way


def _write(state: SantoskaState) -> tuple[dict[str, Any], dict[int, dict[str, Any]]]:
    def typed(card: int) -> int | str:
        text = face(state, card)
        return int(text) if text[-1].isdigit() else text

    def cell(seat: int, level: int, column: int) -> int | str:
        slot = slot_of(state, state.seats[seat], level, column)
        if has_seat(state.witnesses[slot], state.seat):
            return typed(state.lying[slot])
        return (
            _KEPT
            if seat != state.seat and state.seats[seat].placed & only(cell_at(level, column))
            else _UNSEEN
        )

    def player(seat: int) -> dict[str, Any]:
        columns = range(state.rules.columns)
        return {
            "grid": [
                [cell(seat, level, column) for column in columns] for level in range(state.rules.levels)
            ],
            "level": state.seats[seat].level,
            "turns_on_level": state.seats[seat].turns_on_level,
            "total": state.totals[seat],
            "started": seat == state.starter or None,
            "stopped": seat == state.stopper or None,
        }

    buried = range(state.first_buried, state.slot_count)
    table = {
        "open": typed(state.open_card),
        "drawn": typed(state.held) if state.held else None,
        "exchanged": state.phase == ENDING or None,
        "thrown": [
            typed(state.lying[slot]) for slot in buried if has_seat(state.witnesses[slot], state.seat)
        ],
        "draw_pile": state.draw_size,
        "rounds_played": state.round,
    }
    return table, {seat: player(seat) for seat in seats_from_mover(state) if has_seat(state.playing, seat)}


POSITIONS = Positions(
    ("open", "drawn", "exchanged", "thrown", "draw_pile", "rounds_played"),
    ("grid", "level", "turns_on_level", "total", "started", "stopped"),
    _read,
    _write,
    _implied_rules,
)
