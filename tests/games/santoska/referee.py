"""Santoska by the rules in docs/games/santoska.md, slow and obvious.

A move is its event's name, with the column for `take` and `place`. A grid maps (level, column) to a card.
A place that can be remembered is a cell (owner, level, column), or a position in the open pile.
"""

from collections import Counter

from ..refereeing import OUTCOMES, IllegalMove, Referee, bits, last_place, lead_changes, margin, seats_with

SANTOS = "santos"


def deck_of(rules):
    colours = ("red", "black") if rules["same_suit"] else (None,)
    deck = Counter({SANTOS: rules["santos"]})
    for place, value in enumerate(rules["values"]):
        count = rules["counts"][place] if rules["counts"] else rules["copies"]
        for colour in colours:
            deck[f"{colour} {value}" if colour else value] = count // len(colours)
    return deck


def value_of(card):
    return 5 if card == SANTOS else int(str(card).split()[-1])


def equal_neighbours(grid, cell):
    level, column = cell
    near = [(level - 1, column), (level + 1, column), (level, column - 1), (level, column + 1)]
    return [other for other in near if grid.get(other) == grid[cell]]


def score_of(grid):
    """Cells that are missing from the grid count as blank."""
    score, grouped = 0, []
    for cell, card in grid.items():
        if card != SANTOS:
            score += 0 if equal_neighbours(grid, cell) else value_of(card)
        elif cell not in grouped:
            group = [cell]
            for member in group:
                group += [other for other in equal_neighbours(grid, member) if other not in group]
            grouped += group
            score += 5 if len(group) == 1 else -5 * (len(group) - 1)
    return score


class SantoskaReferee(Referee):
    def judge(self):
        """The row that the log should have."""
        self.deck, self.playing = deck_of(self.rules), list(self.seats)
        self.totals = [traits["handicap"] for traits in self.traits]
        names = "turns rounds margin unstopped_rounds stopper_lowest exact sat_out_players sat_out_turns"
        self.row = row = dict.fromkeys(names.split(), 0)
        history, trailing, starter, winners = [self.standings()], [[]], 0, []
        while not winners and (self.rules["fixed_rounds"] or row["rounds"] < self.rules["max_rounds"]):
            self.play_round(starter)
            history.append(self.standings())
            winners = self.settle()
            trailing.append(last_place(max, self.standings()))
            starter = None if winners else self.after(starter)
        assert not self.events
        outcome = "won" if winners else "capped"
        self.met |= {outcome, "shared win"} if len(winners) > 1 else {outcome}
        return row | {
            "outcome": OUTCOMES.index(outcome),
            "winners": bits(winners),
            "trailing": bits(trailing[row["rounds"] // 2]),
            "lead_changes": lead_changes(history, min),
        }

    def standings(self):
        return {seat: self.totals[seat] for seat in self.playing}

    def after(self, seat):
        return min(self.playing, key=lambda other: (other - seat - 1) % len(self.seats))

    def settle(self):
        """The winners, if the match is over."""
        totals, limit = self.standings(), self.rules["limit"]
        if self.rules["fixed_rounds"]:
            if self.row["rounds"] < self.rules["fixed_rounds"]:
                self.met |= {"played on over the limit"} if max(totals.values()) > limit else set()
                return []
            self.row["margin"] = margin(totals, seats_with(min, totals), min)
            return seats_with(min, totals)
        exact = [seat for seat in totals if totals[seat] == limit]
        if exact and self.rules["exact_win"]:
            self.row["exact"] = 1
            self.met.add("exact")
            return exact
        left = [seat for seat in totals if totals[seat] <= limit]
        if len(left) == 1:
            winners = left
        elif not left or (len(left) < len(totals) and not self.rules["elimination"]):
            self.met.add("ended by the first over" if left else "nobody left")
            winners = seats_with(min, totals)
        else:
            self.playing = left
            return []
        self.row["margin"] = margin(totals, winners, min)
        return winners

    def play_round(self, seat):
        self.deal()
        turns_had = dict.fromkeys(self.playing, 0)
        while self.stopper is None and min(turns_had.values()) < self.rules["max_turns"]:
            self.take_turn(seat)
            turns_had[seat] += 1
            seat = self.after(seat)
        while self.stopper not in (None, seat) and self.rules["last_turn"]:
            if turns_had[seat] == self.rules["max_turns"]:
                self.met.add("last turn beyond max_turns")
            self.take_turn(seat)
            seat = self.after(seat)
        self.score_round()
        out = len(self.seats) - len(self.playing)
        self.row["rounds"] += 1
        self.row["turns"] += self.turn
        self.row["sat_out_players"] = out
        self.row["sat_out_turns"] += out * self.turn
        if out:
            self.met.add("sitting out")

    def deal(self):
        event = self.expect("deal", round=self.row["rounds"], totals=self.totals)
        levels, columns = range(self.rules["levels"]), range(self.rules["columns"])
        assert [seat for seat in self.seats if event["grids"][seat] is not None] == self.playing
        self.grids = {}
        for seat in self.playing:
            rows = event["grids"][seat]
            assert [len(row) for row in rows] == [len(columns)] * len(levels)
            self.grids[seat] = {
                (level, column): rows[level][column] for level in levels for column in columns
            }
        self.open_pile, self.held = [event["open_card"]], None
        self.draw_pile = self.deck - Counter(self.cards_in_play())
        # What each seat remembers, oldest first.
        self.memory = {seat: [(seat, 0, column) for column in columns] for seat in self.playing}
        self.level, self.turns_on_level = dict.fromkeys(self.seats, 0), dict.fromkeys(self.seats, 0)
        self.turn, self.stopper, self.exchanged = 0, None, set()
        self.count_the_cards()

    def cards_in_play(self):
        return [card for grid in self.grids.values() for card in grid.values()] + self.open_pile

    def count_the_cards(self):
        assert self.draw_pile + Counter(self.cards_in_play()) == self.deck

    def score_round(self):
        scores, penalty = {seat: score_of(self.grids[seat]) for seat in self.playing}, 0
        if self.stopper is None:
            self.row["unstopped_rounds"] += 1
        elif seats_with(min, scores) == [self.stopper]:
            self.row["stopper_lowest"] += 1
        else:
            penalty = self.rules["stopper_penalty"]
            scores[self.stopper] += penalty
        self.totals = [total + scores.get(seat, 0) for seat, total in enumerate(self.totals)]
        self.met.add("unstopped" if self.stopper is None else "stopped")
        self.met |= {"penalty"} if penalty else set()
        self.met |= {"negative score"} if min(scores.values()) < 0 else set()
        self.expect(
            "round_end",
            round=self.row["rounds"],
            stopper=self.stopper,
            penalty=penalty,
            scores=[scores.get(seat) for seat in self.seats],
            totals=self.totals,
            over_limit=[
                seat
                for seat in self.playing
                if self.totals[seat] > self.rules["limit"] and not self.rules["fixed_rounds"]
            ],
        )

    def take_turn(self, seat):
        self.seat, self.turn = seat, self.turn + 1
        self.expect("turn", turn=self.turn, seat=seat)
        self.forget(self.traits[seat]["forget"])
        event = self.next_move("starting")
        if event["event"] == "arriba":
            self.level[seat] += 1
            self.turns_on_level[seat] = 0
            assert event["level"] == self.level[seat]
            if self.rules["arriba_costs_turn"]:
                return
            event = self.next_move("starting")
        if event["event"] == "take":
            self.exchange(event, self.open_pile.pop(), witnesses=self.playing)
        elif event["event"] == "draw":
            self.draw(event["card"])
        else:
            self.stopper = seat
        self.turns_on_level[seat] += 1
        self.count_the_cards()
        if self.may_stop() and not self.rules["stop_costs_turn"]:
            self.forget(0)
            if self.next_move("ending")["event"] == "stop":
                self.stopper = seat

    def next_move(self, phase):
        self.phase = phase
        self.reshuffled = self.next_is("reshuffle") and bool(self.events.popleft())
        event = self.events.popleft()
        if event["event"] == "illegal":
            raise IllegalMove(event)
        assert self.reshuffled == (event["event"] == "draw" and not self.draw_pile.total())
        self.allow((event["event"], event["column"]) if "column" in event else (event["event"],), event)
        return event

    def draw(self, card):
        if self.reshuffled:
            self.met.add("reshuffle")
            self.draw_pile, self.open_pile = Counter(self.open_pile[:-1]), self.open_pile[-1:]
            for places in self.memory.values():
                places[:] = [place for place in places if isinstance(place, tuple)]
        assert self.draw_pile[card] > 0
        self.draw_pile[card] -= 1
        self.held = card
        event = self.next_move("holding")
        self.held = None
        for places in self.memory.values():
            places.append(len(self.open_pile) - 1)  # about to be covered
        if event["event"] == "place":
            self.exchange(event, card, witnesses=[self.seat])
        else:
            assert event["card"] == card
            self.open_pile.append(card)

    def exchange(self, event, card, witnesses):
        grid, cell = self.grids[self.seat], (self.level[self.seat], event["column"])
        assert (event["card"], event["level"], event["replaced"]) == (card, cell[0], grid[cell])
        self.open_pile.append(grid[cell])
        grid[cell] = card
        place = (self.seat, *cell)
        self.exchanged.add(place)
        for seat, places in self.memory.items():
            places[:] = [other for other in places if other != place] + [place] * (seat in witnesses)

    def is_own(self, place):
        return isinstance(place, tuple) and place[0] == self.seat

    def within_span(self, places):
        ranked = sorted(places, key=self.is_own)[::-1]  # own cards, then the others; the latest first
        return [place for place in places if place in ranked[: self.traits[self.seat]["span"]]]

    def forget(self, chance):
        places, lost = self.memory[self.seat], []
        if self.next_is("forget"):
            event = self.expect("forget", seat=self.seat)
            lost = [(cell["owner"], cell["level"], cell["column"]) for cell in event["cells"]] + event[
                "open_pile"
            ]
            assert lost
            assert set(lost) <= set(places)
            self.met.add("forgetting" if chance else "span")
        kept = [place for place in places if place not in lost]
        # Which cards chance takes is not the referee's to know.
        assert kept == ([] if chance == 1 else self.within_span(kept if chance else places))
        self.memory[self.seat] = kept

    def on_top_level(self):
        return self.level[self.seat] == self.rules["levels"] - 1

    def may_stop(self):
        return self.stopper is None and (self.on_top_level() or self.rules["stop_anywhere"])

    def legal_moves(self):
        columns = range(self.rules["columns"])
        if self.phase == "holding":
            return {("throw",), *(("place", column) for column in columns)}
        if self.phase == "ending":
            return {("stop",), ("carry_on",)}
        moves = {("draw",), *(("take", column) for column in columns)}
        if self.turns_on_level[self.seat] and not self.on_top_level():
            moves.add(("arriba",))
        if self.turns_on_level[self.seat] and self.may_stop() and self.rules["stop_costs_turn"]:
            moves.add(("stop",))
        return moves

    def known_grid(self, owner):
        """The cells of a grid that the player to move remembers."""
        places = self.memory[self.seat]
        return {cell: card for cell, card in self.grids.get(owner, {}).items() if (owner, *cell) in places}
