"""Skip-Bo by the rules in docs/games/skipbo.md, slow and obvious.

A move is ("hand", card, build pile), ("stock", owner, build pile), ("discards", owner, pile, build pile),
("discard", card, pile) or ("pass",). A stock and the draw pile have their top card first; other piles, last.
"""

from collections import Counter

from ..refereeing import OUTCOMES, IllegalMove, Referee, bits, last_place, lead_changes, margin, seats_with

WILD = "wild"


class SkipBoReferee(Referee):
    def judge(self):
        """The row that the log should have."""
        self.side_size = 2 if self.rules["teams"] else 1
        self.totals = dict.fromkeys(self.seats, 0)
        row = self.match() if self.rules["target_score"] else self.game(0)
        assert not self.events
        self.met.add(row["outcome"])
        if len(row["winners"]) > self.side_size:
            self.met.add("shared win")
        words = {"winners": bits(row["winners"]), "trailing": bits(row["trailing"])}
        return row | words | {"outcome": OUTCOMES.index(row["outcome"])}

    def match(self):
        games, history, winners = [], [dict(self.totals)], []
        while not winners and len(games) < 200:
            games.append(self.game(len(games)))
            history.append(dict(self.totals))
            if max(self.totals.values()) >= self.rules["target_score"]:
                winners = seats_with(max, self.totals)
        self.met.add("match won" if winners else "match capped")
        return {
            "outcome": "won" if winners else "capped",
            "winners": winners,
            **{name: sum(game[name] for game in games) for name in ("turns", "rounds", "unfinished_rounds")},
            "trailing": last_place(min, history[len(games) // 2]),
            "lead_changes": lead_changes(history, max, self.side_size),
            "margin": margin(self.totals, winners, max, self.side_size),
        }

    def game(self, number):
        self.deal(number)
        outcome = self.turns()
        stocks = self.side_stocks()
        winners = []
        if outcome == "won":
            winners = sorted(self.side(self.seat))
        elif outcome == "stalled" and self.rules["stall_winner"] == "smallest_stock":
            winners = seats_with(min, stocks)
            self.met.add("stall won")
        end = self.expect("round_end", round=number, outcome=outcome, winners=winners)
        if self.rules["target_score"]:
            self.score(winners, end)
        return {
            "outcome": outcome,
            "winners": winners,
            "turns": self.turn,
            "rounds": 1,
            "unfinished_rounds": int(outcome != "won"),
            "trailing": last_place(max, self.after_turn[self.turn // 2]),
            "lead_changes": lead_changes(self.race, min, self.side_size),
            "margin": margin(stocks, winners, min, self.side_size),
        }

    def score(self, winners, end):
        points = 25 + 5 * sum(len(self.stocks[seat]) for seat in self.seats if seat not in winners)
        for seat in winners:
            self.totals[seat] += points
        assert end["scores"] == [points if seat in winners else 0 for seat in self.seats]
        assert end["totals"] == list(self.totals.values())

    def deal(self, number):
        rules = self.rules
        event = self.expect(
            "deal", round=number, build_piles=rules["build_piles"], discard_piles=rules["discard_piles"]
        )
        teams = [self.side(seat) for seat in self.seats[: len(self.seats) // 2]]
        assert event.get("teams") == (teams if rules["teams"] else None)
        assert event.get("totals") == (list(self.totals.values()) if rules["target_score"] else None)
        self.round, self.turn = number, 0
        self.stocks, self.draw_pile = [list(stock) for stock in event["stocks"]], list(event["draw_pile"])
        assert [len(stock) for stock in self.stocks] == [rules["stock"] + t["handicap"] for t in self.traits]
        self.hands = [[] for _ in self.seats]
        self.discards = [[[] for _ in range(rules["discard_piles"])] for _ in self.seats]
        self.build, self.aside = [[] for _ in range(rules["build_piles"])], []
        self.race, self.after_turn = [self.side_stocks()], [self.side_stocks()]
        self.count_the_cards()

    def count_the_cards(self):
        discards = [pile for piles in self.discards for pile in piles]
        piles = [self.draw_pile, self.aside, *self.stocks, *self.hands, *self.build, *discards]
        deck = Counter(dict.fromkeys(range(1, self.rules["top_rank"] + 1), self.rules["copies"]))
        deck[WILD] = self.rules["wilds"]
        assert Counter(card for pile in piles for card in pile) == deck

    def side(self, seat):
        """The seat, then any partner."""
        return [seat, (seat + len(self.seats) // 2) % len(self.seats)] if self.rules["teams"] else [seat]

    def side_stocks(self):
        return {seat: sum(len(self.stocks[owner]) for owner in self.side(seat)) for seat in self.seats}

    def turns(self):
        players, idle = len(self.seats), 0
        while self.turn < self.rules["max_turns"] * players:
            self.seat = (self.round + self.turn) % players
            self.turn += 1
            self.expect("turn", turn=self.turn, seat=self.seat)
            ending = self.take_turn()
            self.count_the_cards()
            self.after_turn.append(self.side_stocks())
            if ending in OUTCOMES:
                return ending
            idle = idle + 1 if ending == "idle" else 0
            if idle == players:
                return "stalled"
        return "capped"

    def take_turn(self):
        self.fill_hand()
        plays = 0
        while plays <= 1000:
            move = self.next_move()
            if move[0] == "pass":
                self.met.add("pass")
                return "moved" if plays else "idle"
            if move[0] == "discard":
                self.hands[self.seat].remove(move[1])
                self.discards[self.seat][move[2]].append(move[1])
                return "moved"
            self.play(move)
            plays += 1
            if self.side_stocks()[self.seat] == 0:
                return "won"
        self.met.add("endless turn")
        return "capped"

    def next_move(self):
        event = self.events.popleft()
        match event:
            case {"event": "play", "from": "hand"}:
                assert event["owner"] == self.seat
                move = ("hand", event["card"], event["build_pile"])
            case {"event": "play", "from": "stock"}:
                assert event["card"] == self.stocks[event["owner"]][0]
                move = ("stock", event["owner"], event["build_pile"])
            case {"event": "play", "from": "discards"}:
                assert event["card"] == self.discards[event["owner"]][event["discard_pile"]][-1]
                move = ("discards", event["owner"], event["discard_pile"], event["build_pile"])
            case {"event": "discard"}:
                move = ("discard", event["card"], event["discard_pile"])
            case {"event": "pass"}:
                move = ("pass",)
            case {"event": "illegal"}:
                raise IllegalMove(event)
            case _:
                raise AssertionError(f"expected a move, got {event}")
        self.allow(move, event)
        return move

    def play(self, move):
        hand, pile = self.hands[self.seat], self.build[move[-1]]
        if move[0] == "hand":
            hand.remove(move[1])
            pile.append(move[1])
        elif move[0] == "stock":
            pile.append(self.stocks[move[1]].pop(0))
            self.race.append(self.side_stocks())
        else:
            pile.append(self.discards[move[1]][move[2]].pop())
        if move[0] != "hand" and move[1] != self.seat:
            self.met.add(f"partner's {move[0]}")
        if len(pile) == self.rules["top_rank"]:
            self.expect("set_aside", build_pile=move[-1])
            self.aside += pile
            pile.clear()
            if self.rules["recycle"] == "at_once":
                self.reshuffle()
        if move[0] == "hand" and not hand and self.rules["refill"]:
            self.met.add("refill")
            self.fill_hand()

    def reshuffle(self):
        shuffled = self.expect("reshuffle")["draw_pile"]
        assert Counter(shuffled) == Counter(self.draw_pile + self.aside)
        self.draw_pile, self.aside = list(shuffled), []
        self.met.add("reshuffle")

    def fill_hand(self):
        hand, full = self.hands[self.seat], self.rules["hand"] + self.traits[self.seat]["extra_hand"]
        while len(hand) < full:
            if not self.draw_pile and not self.aside:
                self.met.add("short hand")
                return
            if not self.draw_pile:
                self.reshuffle()
            wanted = full - len(hand)
            cards, self.draw_pile = self.draw_pile[:wanted], self.draw_pile[wanted:]
            assert Counter(self.expect("draw", seat=self.seat)["cards"]) == Counter(cards)
            hand += cards
            self.met |= {"larger hand"} if len(hand) > self.rules["hand"] else set()

    def needs(self, pile):
        return len(self.build[pile]) + 1

    def piles_taking(self, card):
        if card != WILD:
            return [pile for pile in range(len(self.build)) if self.needs(pile) == card]
        return [at for at, pile in enumerate(self.build) if self.rules["wild_on_wild"] or pile[-1:] != [WILD]]

    def playable(self):
        """Each card that the player may play from where it lies, and its move less the build pile."""
        found = [(card, ("hand", card)) for card in set(self.hands[self.seat])]
        for owner in self.side(self.seat):
            found += [(card, ("stock", owner)) for card in self.stocks[owner][:1]]
            found += [
                (pile[-1], ("discards", owner, at)) for at, pile in enumerate(self.discards[owner]) if pile
            ]
        return found

    def must_play_one(self):
        has_one = any(card == 1 for card, _ in self.playable())
        return self.rules["forced_ones"] and has_one and bool(self.piles_taking(1))

    def discardable(self):
        return {card for card in self.hands[self.seat] if card != WILD or self.rules["discard_wilds"]}

    def legal_moves(self):
        plays = {(*source, pile) for card, source in self.playable() for pile in self.piles_taking(card)}
        if self.must_play_one():
            own = any(card == 1 and (at[0] == "hand" or at[1] == self.seat) for card, at in self.playable())
            self.met.add("forced one" if own else "partner's forced one")
            return plays
        piles = range(self.rules["discard_piles"])
        return plays | (
            {("discard", card, pile) for card in self.discardable() for pile in piles} or {("pass",)}
        )
