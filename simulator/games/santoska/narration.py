"""Santoska's events, as docs/reference/replay.md describes them."""

from collections.abc import Sequence

from ...core.scene import Event, Narrator, Told, Verb, counted
from ...core.standings import all_seats, has_seat, seats_in
from ...core.state import NOBODY, WON, Move
from ...core.tabletop import END_ROUND
from . import moves
from .boards import cell_at
from .knowledge import slot_of
from .state import DEALT, DREW, FORGOT, LOST, RESHUFFLED, SANTOS, SantoskaState
from .zones import GRID, card_name, face

_VERBS = {
    "t": Verb(moves.take, ("column",), "take the open card"),
    "d": Verb(moves.draw, (), "draw"),
    "p": Verb(moves.place, ("column",), "place it"),
    "x": Verb(moves.throw, (), "throw it"),
    "a": Verb(moves.arriba, (), "Arriba"),
    "s": Verb(moves.stop, (), "Stop"),
    "c": Verb(moves.carry_on, (), "carry on"),
}
_BY_KIND = {verb.make(*[0] * len(verb.numbers)).kind: verb for verb in _VERBS.values()}


class SantoskaNarrator(Narrator[SantoskaState]):
    FACES = "S is a Santos; r and b are colours."
    KEY = (
        "A card in (brackets) lies there unknown to its owner. "
        "> marks a player's level. The open pile shows its top card and (size)."
    )
    VERBS = _VERBS
    REMEMBERED = SCORED = ("grid",)

    def __init__(self, state: SantoskaState, names: Sequence[str]) -> None:
        super().__init__(state, names)
        self._lost: list[int] = []  # slots, since the last FORGOT

    @staticmethod
    def call(move: Move) -> str:
        verb = _BY_KIND.get(move.kind)
        return f"{verb.make.__name__}({move.target if verb.numbers else ''})" if verb else repr(move)

    def _spoken(self, card: int) -> str:
        return "a Santos" if card == SANTOS else str(card_name(self.state, card))

    def _event(self, kind: str, **details: object) -> Event:
        return {"event": kind, "seat": self.state.seat, **details}

    def _exchange(self, kind: str, card: int, column: int, words: str) -> Told:
        state, me = self.state, self.state.seats[self.state.seat]
        slot = slot_of(state, me, me.level, column)
        new, old = card_name(state, card), card_name(state, state.lying[slot])
        known = "knew" if has_seat(state.witnesses[slot], state.seat) else "did not know"
        event = self._event(kind, card=new, level=me.level, column=column, replaced=old)
        return (
            event,
            f"{words} column {column}, giving up {self._spoken(state.lying[slot])} (which they {known})",
        )

    def proposal(self, move: Move) -> str:
        state, me = self.state, self.state.seats[self.state.seat]
        if move.kind in (moves.TAKE, moves.PLACE):
            known, open_card = me.known[cell_at(me.level, move.target)], face(state, state.open_card)
            old = face(state, known) if known else "unknown card"
            new = f"take the open {open_card} for" if move.kind == moves.TAKE else "place it in"
            return f"{new} column {move.target}, in place of the {old}"
        return {
            moves.DRAW: "draw a card",
            moves.THROW: "throw it on the open pile",
            moves.ARRIBA: f"call Arriba, and move up to level {me.level + 1}",
            moves.STOP: "call Stop",
            moves.CARRY_ON: "end the turn without stopping",
        }[move.kind]

    def move(self, move: Move) -> Told | None:
        state, level = self.state, self.state.seats[self.state.seat].level + 1
        if move.kind == moves.TAKE:
            words = f"takes {self._spoken(state.open_card)} from the open pile for"
            return self._exchange("take", state.open_card, move.target, words)
        if move.kind == moves.PLACE:
            return self._exchange("place", state.held, move.target, "places the drawn card in")
        if move.kind == moves.THROW:
            event = self._event("throw", card=card_name(state, state.held))
            return event, f"throws {self._spoken(state.held)} on the open pile"
        return {
            moves.ARRIBA: (self._event("arriba", level=level), f"calls Arriba and moves up to level {level}"),
            moves.STOP: (self._event("stop"), "calls STOP"),
            moves.CARRY_ON: (self._event("carry_on"), "does not stop"),
        }.get(move.kind)  # a draw is told once it has its card

    def notice(self, notice: int, *details: int) -> Told | None:
        state = self.state
        if notice == DREW:
            return self._event("draw", card=card_name(state, state.held)), f"draws {self._spoken(state.held)}"
        if notice == RESHUFFLED:
            words = "The open pile, less its top card, is shuffled into a new draw pile."
            return {"event": "reshuffle"}, words
        if notice == LOST:
            self._lost.append(details[0])
            return None
        if notice == FORGOT:
            lost, self._lost = sorted(self._lost), []
            return self._forgetting(lost) if lost else None
        return self._deal() if notice == DEALT else self._scores(details[0])

    def seen(self, event: Event, words: str, seat: int) -> str:
        kind = event["event"]
        if kind == "draw":
            return words if seat == event["seat"] else "draws a card"
        if kind in ("take", "place"):
            return words.rpartition(" (")[0]  # the others cannot tell what the player remembered
        return words * (kind in ("throw", "arriba", "stop", "carry_on", "reshuffle", "round_end"))

    def reason(self) -> str:
        state, winners = self.state, seats_in(self.state.row.winners)
        if state.row.outcome != WON:
            return super().reason()
        if state.row.exact:
            return f"A total of exactly {state.rules.limit} wins at once, whatever the others have."
        is_last = state.row.rounds == state.rules.fixed_rounds
        why = "That was the last round" if is_last else f"The limit of {state.rules.limit} has been passed"
        among = " of those who played it out" * (state.playing != all_seats(state.players))
        return f"{why}, and {state.totals[winners[0]]} is the lowest total{among}."

    def _forgetting(self, slots: list[int]) -> Told:
        state, cells, own = self.state, [], []
        for slot in (slot for slot in slots if slot < state.first_buried):
            row, column = divmod(slot, state.rules.columns)
            owner, level = seats_in(state.playing)[row // state.rules.levels], row % state.rules.levels
            cells.append({"owner": owner, "level": level, "column": column})
            if owner == state.seat:
                own.append(f"{self._spoken(state.lying[slot])} at level {level}, column {column}")
        buried = [slot - state.first_buried for slot in slots[len(cells) :]]
        others = {"other grids": len(cells) - len(own), "the open pile": len(buried)}
        lost = [*own, *(f"{counted(count)} of {where}" for where, count in others.items() if count)]
        return self._event("forget", cells=cells, open_pile=buried), f"forgets {'; '.join(lost)}"

    def _deal(self) -> Told:
        state, playing = self.state, seats_in(self.state.playing)
        grids = {
            seat: GRID.in_rows(state, [card_name(state, card) for [card] in GRID.cards(state, seat)])
            for seat in playing
        }
        event = {
            "event": "deal",
            "round": state.round,
            "totals": state.totals[: state.players],
            "grids": [grids.get(seat) for seat in range(state.players)],
            "open_card": card_name(state, state.open_card),
        }
        return event, "Totals: " + ", ".join(f"{self.who([seat])} {state.totals[seat]}" for seat in playing)

    def _scores(self, penalty: int) -> Told:
        state, playing = self.state, seats_in(self.state.playing)
        stopper = None if state.stopper == NOBODY else state.stopper
        over = [seat for seat in playing if state.totals[seat] > state.rules.limit]
        event = {
            "event": "round_end",
            "round": state.round,
            "stopper": stopper,
            "penalty": penalty,
            "scores": [
                state.round_scores[seat] if seat in playing else None for seat in range(state.players)
            ],
            "totals": state.totals[: state.players],
            "over_limit": over,
        }
        how = "at max_turns with no Stop" if stopper is None else f"on the Stop by {self.who([stopper])}"
        how = "by a house rule" if state.pending_end & END_ROUND else how
        lines = [f"Round {state.round} ends {how}."]
        for seat in playing:
            fine = f" (of which {penalty} for a wrong Stop)" * (seat == stopper and penalty > 0)
            ending = f"total {state.totals[seat]}" + ": over the limit" * (seat in over)
            lines.append(f"  {self.who([seat])} scores {state.round_scores[seat]}{fine}, {ending}")
        return event, "\n".join(lines)
