"""A Santoska position file."""

import re
from collections import Counter
from typing import Any, NamedTuple

from ...core.errors import InputError
from ...core.harness import LEGAL
from ...core.options import Option, Value
from ...core.position_files import Fields, Positions, has_rule_files, items_of, left_of, read_round
from ...core.standings import all_seats, has_seat, seats_in
from ...core.state import NOBODY
from .boards import cell_at, only
from .grids import blank_grid, remember_card_or_gap
from .knowledge import EVERYONE, see, see_alone, slot_of, unsee_all
from .legality import NOT_ON_TOP_LEVEL, fault_of_stop
from .match import next_playing
from .state import EMPTY, ENDING, HOLDING, MAX_DECK, SANTOS, STARTING, UNKNOWN, SantoskaState
from .view import View
from .zones import face

_UNSEEN, _GAP = "?", "-"
_KEPT = "kept"  # it was drawn and placed, so only its owner has seen it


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


def _implied_rules(table: Fields, players: list[Fields]) -> dict[str, Value]:
    rows = players[0].rows("grid")
    if not rows or len(rows[0]) < 2:
        raise InputError(
            'Give your grid a list for each row, the bottom one first: [[4, 7, 2], ["?", "?", "?"]].'
        )
    return {"levels": max(len(rows), 2), "columns": len(rows[0])}


def _cell(state: SantoskaState, seat: int, level: int, given: object, where: str) -> _Lying:
    text, owner, is_other = str(given).strip().lower(), 1 << seat, seat != state.seat
    if text == _GAP and has_rule_files(state):
        return _Lying(EMPTY, EVERYONE, True)
    if text in (_UNSEEN, "", _KEPT):
        is_kept = text == _KEPT
        return _Lying(UNKNOWN, owner if is_other and (is_kept or not level) else 0, is_kept)
    return _Lying(_card(state, given, where), EVERYONE if is_other else owner, is_other or level > 0)


def _numbers(given: object, count: int, where: str) -> list[int]:
    return [Option(where, 0, "", 0, count - 1).whole(item) for item in items_of(given, where)]


def _as_told(state: SantoskaState, fields: Fields, grid: list[list[_Lying]]) -> list[list[_Lying]]:
    """With what the cards alone do not show: who has seen each, and which were exchanged."""
    me, rules = 1 << state.seat, state.rules
    seen_by = fields.rows("seen_by")
    placed = [
        _numbers(row, rules.columns, fields.named("exchanged_in")) for row in fields.items("exchanged_in")
    ]
    if seen_by and [*map(len, seen_by)] != [rules.columns] * rules.levels:
        raise InputError(
            f'{fields.named("seen_by")} must have seats, such as "0 1", for each card of the grid.'
        )
    if len(placed) not in (0, rules.levels):
        raise InputError(f"{fields.named('exchanged_in')} must have a list of columns for each level.")

    def told(level: int, column: int, cell: _Lying) -> _Lying:
        if seen_by and cell.card != EMPTY:
            seats = {*_numbers(seen_by[level][column], state.players, fields.named("seen_by"))}
            cell = cell._replace(witnesses=sum(1 << seat for seat in seats) & ~me | cell.witnesses & me)
        return cell._replace(is_placed=column in placed[level]) if placed else cell

    return [[told(level, *one) for one in enumerate(row)] for level, row in enumerate(grid)]


def _grid(state: SantoskaState, seat: int, fields: Fields) -> list[list[_Lying]]:
    rules, where, rows = state.rules, fields.named("grid"), fields.rows("grid")
    if len(rows) > rules.levels or any(len(row) != rules.columns for row in rows):
        raise InputError(
            f'{where} must have {rules.levels} rows of {rules.columns} cards. Write "?" for one unseen.'
        )
    rows += [[_UNSEEN] * rules.columns] * (rules.levels - len(rows))
    grid = [[_cell(state, seat, level, item, where) for item in row] for level, row in enumerate(rows)]
    return _as_told(state, fields, grid)


def _place_player(state: SantoskaState, seat: int, fields: Fields, grid: list[list[_Lying]]) -> None:
    player, rules = state.seats[seat], state.rules
    exchanged = [sum(cell.is_placed and cell.card != EMPTY for cell in row) for row in grid]
    reached = max((level for level, count in enumerate(exchanged) if count), default=0)
    has_stopped = fields.flag("stopped")
    player.level = fields.whole("level", 0, rules.levels - 1, rules.levels - 1 if has_stopped else reached)
    player.turns_on_level = fields.whole("turns_on_level", 0, 10**6, max(exchanged[player.level], 1))
    is_upside_down = reached and seat == state.seat and not any(cell.card for cell in grid[0])
    is_plain = not has_rule_files(state)
    if (reached > player.level and is_plain) or (is_upside_down and "level" not in fields.given):
        raise InputError(
            f"{fields.named('grid')} has cards on level {reached}. Rows go from the bottom up, and levels "
            f"count from 0. If that is as you meant it, write level = {reached}."
        )
    if state.totals[seat] > rules.limit - rules.exact_win and is_plain:
        raise InputError(
            f"{fields.named('total')} has met the limit, {rules.limit}. If so, write is_out = true."
        )
    state.starter = seat if fields.flag("started") else state.starter
    if has_stopped:
        if seat == state.seat or state.stopper != NOBODY or not rules.last_turn:
            raise InputError("Only one player can have stopped, not you, and only if there is a last turn.")
        if fault_of_stop(state, player) == NOT_ON_TOP_LEVEL and is_plain:
            raise InputError(
                f"{fields.named('level')} is not the top one, so that player cannot have stopped."
            )
        state.stopper, state.turn_limit = seat, state.turn_limit + state.players


def _hidden_cards(state: SantoskaState, known: list[int]) -> list[int]:
    if state.deck_size + known.count(EMPTY) > MAX_DECK:
        raise InputError(f"The cards and the empty cells may be at most {MAX_DECK} in all.")
    deck, seen = Counter(state.deck[: state.deck_size]), Counter(card for card in known if card != EMPTY)
    return sorted(left_of(deck, seen, lambda card: face(state, card)).elements())


def _lay(state: SantoskaState, lying: _Lying, hidden: list[int]) -> int:
    slot, card = state.slot_count, lying.card or hidden.pop()
    state.lying[slot], state.witnesses[slot], state.seen_in_turn[slot] = card, lying.witnesses, 0
    see(state, lying.witnesses, card, int(card != EMPTY))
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
                remember_card_or_gap(state, player, cell_at(level, column), card)


def _seat_those_playing(state: SantoskaState, players: list[Fields]) -> None:
    playing = [seat for seat, fields in enumerate(players) if not fields.flag("is_out")]
    if state.seat not in playing or len(playing) < 2:
        raise InputError("You and at least one other player must still be in the match.")
    state.playing, state.starter, state.stopper = sum(1 << seat for seat in playing), state.seat, NOBODY
    state.turn_limit = state.rules.max_turns * len(playing)
    for seat, (player, fields) in enumerate(zip(state.seats, players, strict=False)):
        player.next_seat = next_playing(state, seat)
        player.level = player.turns_on_level = player.first_slot = 0
        blank_grid(player, 0)
        state.totals[seat] = fields.whole("total", -(10**9), 10**9, 0)


def _read(state: SantoskaState, table: Fields, players: list[Fields]) -> None:
    _seat_those_playing(state, players)
    grids = {seat: _grid(state, seat, players[seat]) for seat in seats_in(state.playing)}
    for seat, grid in grids.items():
        _place_player(state, seat, players[seat], grid)
    state.open_card = _card(state, table.get("open"), "open")
    state.held = _card(state, table.get("drawn"), "drawn") if "drawn" in table.given else UNKNOWN
    buried = [_Lying(_card(state, item, "thrown"), EVERYONE) for item in table.items("thrown")]
    cells = [*(cell for grid in grids.values() for row in grid for cell in row), *buried]
    hidden = _hidden_cards(state, [state.open_card, state.held, *(cell.card for cell in cells)])
    spare = len(hidden) - sum(cell.card == UNKNOWN for cell in cells)
    if spare < (0 if buried or state.held else 1):
        raise InputError(f"The grids and the piles hold more than the {state.deck_size} cards of the deck.")
    buried += [_Lying(UNKNOWN, 0)] * (spare - table.whole("draw_pile", 0, spare, spare))

    unsee_all(state)
    state.slot_count = 0
    for seat, grid in grids.items():
        _lay_grid(state, seat, grid, hidden)
    state.first_buried = state.slot_count
    for lying in buried:
        _lay(state, lying, hidden)
    see(state, EVERYONE, state.open_card, 1)
    see_alone(state, state.seat, state.held, int(state.held != UNKNOWN))
    state.draw_pile[: len(hidden)], state.draw_size = hidden, len(hidden)

    state.phase = ENDING if table.flag("exchanged") else HOLDING if state.held else STARTING
    may_stop = fault_of_stop(state, state.seats[state.seat]) == LEGAL and not state.rules.stop_costs_turn
    if state.phase == ENDING and (state.held or not may_stop):
        raise InputError("exchanged leaves only the choice to stop, and you may not stop now.")
    read_round(state, table, state.rules.max_rounds)
    state.turn = 2  # the round is under way


def _untold(state: SantoskaState, seat: int, grid: list[list[int | str]]) -> dict[str, Any]:
    """`seen_by` and `exchanged_in`, where the grid alone would be read otherwise."""
    owner, columns = state.seats[seat], range(state.rules.columns)
    # Nobody can tell what another has forgotten.
    unsure = sum(1 << one for one in range(state.players) if one != state.seat and state.seats[one].forgets)
    read = [[_cell(state, seat, level, item, "") for item in row] for level, row in enumerate(grid)]
    true = [
        [
            one._replace(
                witnesses=state.witnesses[slot_of(state, owner, level, column)] & ~unsure
                | one.witnesses & unsure,
                is_placed=bool(owner.placed & only(cell_at(level, column))),
            )
            for column, one in enumerate(row)
        ]
        for level, row in enumerate(read)
    ]

    def keys(cells: list[list[_Lying]]) -> dict[str, Any]:
        seats = [[seats_in(one.witnesses & all_seats(state.players)) for one in row] for row in cells]
        return {
            "seen_by": [[" ".join(map(str, one)) for one in row] for row in seats],
            "exchanged_in": [[column for column in columns if row[column].is_placed] for row in cells],
        }

    return {key: value for key, value in keys(true).items() if value != keys(read)[key]}


def _write(state: SantoskaState) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    view = View(state)

    def typed(card: int) -> int | str:
        text = _GAP if card == EMPTY else face(state, card)
        return int(text) if text[-1].isdigit() else text

    def cell(seat: int, level: int, column: int) -> int | str:
        if card := view.card_of(seat, level, column):
            return typed(card)
        return _KEPT if seat != state.seat and view.was_exchanged(seat, level, column) else _UNSEEN

    def player(seat: int) -> dict[str, Any]:
        if not has_seat(state.playing, seat):
            return {"is_out": True, "total": state.totals[seat]}
        columns = range(state.rules.columns)
        grid = [[cell(seat, level, column) for column in columns] for level in range(state.rules.levels)]
        return {
            "grid": grid,
            **_untold(state, seat, grid),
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
    return table, [*map(player, range(state.players))]


POSITIONS = Positions(
    ("open", "drawn", "exchanged", "thrown", "draw_pile", "rounds_played"),
    ("grid", "seen_by", "exchanged_in", "level", "turns_on_level", "total", "started", "stopped", "is_out"),
    _read,
    _write,
    _implied_rules,
)
