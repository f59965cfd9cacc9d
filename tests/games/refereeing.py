"""What the two referees share. They know the rules and the events, and nothing of the simulator."""

from collections import deque

OUTCOMES = ["won", "stalled", "capped"]


class Referee:
    """Plays a game by the rules, taking only the shuffles and the players' choices from its events."""

    def __init__(self, rules, traits, events, before_move=None):
        self.rules, self.traits, self.events = rules, traits, deque(events)
        self.seats = range(len(traits))
        self.before_move = before_move or (lambda referee, move, slip: None)
        self.moves_made = 0
        self.met = set()  # the rarer things that happened

    def next_is(self, kind):
        return bool(self.events) and self.events[0]["event"] == kind

    def expect(self, kind, **fields):
        """The next event, which must be of this kind and have these fields."""
        event = self.events.popleft()
        wanted = {"event": kind, **fields}
        assert {name: event.get(name) for name in wanted} == wanted, f"expected {wanted}, got {event}"
        return event

    def allow(self, move, event):
        assert event["seat"] == self.seat
        assert move in self.legal_moves(), f"illegal: {event}"
        slip, chance = event.get("slip", False), self.traits[self.seat]["slip"]
        assert chance > 0 if slip else chance < 1
        self.before_move(self, move, slip)
        self.moves_made += 1


class IllegalMove(Exception):
    """The events say that a game ended in an illegal move."""


def bits(seats):
    return sum(1 << seat for seat in seats)


def seats_with(pick, scores):
    """The seats whose score is the `min` or the `max` of a dict of scores."""
    return [seat for seat, score in scores.items() if score == pick(scores.values())]


def last_place(worst, scores):
    """Nobody is last when all are level."""
    return seats_with(worst, scores) if len(set(scores.values())) > 1 else []


def lead_changes(history, best, side_size=1):
    """How often one side was alone in front, and another had been before."""
    alone = [ahead for scores in history if len(ahead := seats_with(best, scores)) == side_size]
    return sum(alone[at] != alone[at - 1] for at in range(1, len(alone)))


def margin(scores, winners, best, side_size=1):
    """From the winners to the nearest loser; 0 unless one side won alone."""
    if len(winners) != side_size:
        return 0
    return abs(scores[winners[0]] - best(score for seat, score in scores.items() if seat not in winners))
