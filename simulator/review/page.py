"""One self-contained page that steps through a game.

It has a sight for each seat, and last one of all the cards. A seat's is made from that seat's scenes and
words alone, and the script hides nothing.
"""

import math
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from reports.words import text

from ..checks.leaks import Leak
from ..core.game import PAYOFF
from ..core.scene import Card, Layout, Scene, Zone
from ..core.state import DRAWN, NOBODY, State
from .evaluator import Evaluator, MoveBudget
from .mistakes import Review
from .results import CHANCE, TABLES_CHANCE, Results, decimals_of
from .story import Moment, Story, is_open, moments_from, names_in, result_of, seats_out

_MOST_MOVES = 4000  # the last ones, of a longer game
_MOST_POINTS = 150
_CURVE_MOVES, _ROUGH_CURVE_MOVES = 30_000_000, 3_000_000  # with a review, and without
_CARDS_SHOWN = {Layout.STACK: 1, Layout.STACKS: 1, Layout.HEAP: 0, Layout.FANS: 12}
_HEADINGS = {
    CHANCE: "Chance of winning",
    TABLES_CHANCE: "Chance of winning together",
    PAYOFF: "Payoff to expect",
}


def _zone(zone: Zone, peeks: bool) -> Hashable:
    """A card is its text and its style."""
    # A draw pile may be in no order, so its top card is not given away as the next.
    peeks = peeks and (zone.owner != NOBODY or zone.layout is not Layout.STACK)

    def drawn(card: Card) -> tuple[str, str]:
        if not (card.up or peeks):
            return "", "down"
        return card.label or card.face, "pale" if not card.up else "" if card.face else "empty"

    def shown(cards: list[Card]) -> list[Card]:
        return cards[max(len(cards) - _CARDS_SHOWN.get(zone.layout, len(cards)), 0) :]

    groups = tuple((len(cards), tuple(map(drawn, shown(cards)))) for cards in zone.groups)
    return str(zone.name), zone.layout.name, str(zone.note), int(zone.marked), groups


def _all_cards(moment: Moment, names: Sequence[str]) -> Scene:
    """Each zone as its owner knows it, and every seat's facts."""
    scenes, mover = moment.scenes, moment.state.seat
    zones = [
        zone
        for seat, scene in enumerate(scenes)
        for zone in scene.zones
        if seat == (mover if zone.owner == NOBODY else zone.owner)
    ]
    facts = (
        fact if all(fact in other.facts for other in scenes) else f"{name} sees: {fact}"
        for name, scene in zip(names, scenes, strict=False)
        for fact in scene.facts
    )
    return Scene(zones, [*dict.fromkeys(facts)])


class _Parts:
    """Keeps each zone, area and text once, under a number, since few change in a move."""

    def __init__(self) -> None:
        self.numbers: dict[Hashable, int] = {}
        self._latest: dict[tuple[int, int], tuple[Zone, int]] = {}

    def number(self, part: Hashable) -> int:
        return self.numbers.setdefault(part, len(self.numbers))

    def areas(self, zones: Sequence[Zone], sight: int, players: int) -> int:
        """The shared one, and then each seat's."""
        areas: dict[int, list[int]] = {owner: [] for owner in (NOBODY, *range(players))}
        for place, zone in enumerate(zones):
            if self._latest.get((sight, place), [None])[0] != zone:
                self._latest[sight, place] = zone, self.number(_zone(zone, peeks=sight == players))
            areas.get(zone.owner, []).append(self._latest[sight, place][1])
        return self.number(tuple(self.number(tuple(area)) for area in areas.values()))


def _frame(story: Story, moment: Moment, parts: _Parts) -> dict[str, Any]:
    state, shows_facts = moment.state, story.game.narrator.SHOWS_FACTS
    sights = zip(
        [*moment.scenes, _all_cards(moment, names_in(story))], [*moment.seen, moment.whole], strict=True
    )
    when = f"End of round {state.round}" if moment.ends_round else f"Round {state.round}, turn {state.turn}"
    return {
        "sights": [
            [
                parts.areas(zones, sight, state.players),
                parts.number(tuple(facts) if shows_facts else ()),
                parts.number(tuple(words)),
            ]
            for sight, ((zones, facts), words) in enumerate(sights)
        ],
        "seat": None if moment.ends_round or state.is_over else state.seat,
        "out": seats_out(state),
        "when": when if story.state.is_match else f"Turn {state.turn}",
    }


def whole_percents(shares: Sequence[float]) -> list[int]:
    """With what they leave over last. They add up to 100: those nearest to the next go up."""
    exact = [100 * share for share in (*shares, max(1 - sum(shares), 0))]
    percents = [*map(math.floor, exact)]
    for place in sorted(range(len(exact)), key=lambda at: percents[at] - exact[at])[: 100 - sum(percents)]:
        percents[place] += 1
    return percents


def _payoff_curve(points: dict[int, list[Results]]) -> dict[str, Any]:
    every = [one for results in points.values() for one in results]
    decimals = decimals_of(max((np.abs(one.worths).max() for one in every), default=0))
    curve = {at: [round(one.mean.value, decimals) for one in results] for at, results in points.items()}
    means = [0, *(mean for row in curve.values() for mean in row)]
    reach = max((one.mean.reach() for one in every if len(one.worths) > 1), default=0)
    error = text.number(max(reach, 10**-decimals), decimals)
    return {
        "curve": [*curve.items()],
        "ticks": sorted({min(means), 0, max(means)}),
        "unit": "",
        "error": error,
    }


def _chance_curve(points: dict[int, list[Results]]) -> dict[str, Any]:
    """After the sides' chances come those of a draw, and of no result."""
    curve = [
        (at, whole_percents([*(one.win_rate for one in results), results[0].draw_rate]))
        for at, results in points.items()
    ]
    fewest = min((len(first.worths) for first, *_ in points.values() if first.worths[1:].size), default=1)
    error = f"{math.ceil(98 / fewest**0.5)} percentage points"
    return {"curve": curve, "ticks": [0, 50, 100], "unit": "%", "error": error}


def _chances(
    story: Story, evaluator: Evaluator, live: dict[int, State], last: int, seat: int, review: Review | None
) -> dict[str, Any]:
    """The curve and the costly moves. `live` has the frames in which someone is to move."""
    game, names, end = story.game, names_in(story), story.state
    sides, seats = game.sides(story.setup.rules, end.players), range(end.players)
    partners = [[other for other in seats if sides[other] == sides[one]] for one in seats]
    lines = (
        [[one] for one in seats]
        if game.has_payoff
        else [partners[one] for one in seats if partners[one][0] == one]
    )
    costly = {one.moves_made: one for one in review.mistakes} if review else {}
    frame_of = {state.moves_made: at for at, state in live.items()}
    mistakes = {frame_of[made]: one for made, one in costly.items() if made in frame_of}
    starts = sorted({(state.round, state.turn): at for at, state in reversed(live.items())}.values())
    frames = sorted({*starts[:: math.ceil(len(starts) / _MOST_POINTS) or 1], *mistakes})
    budget = MoveBudget(
        (_CURVE_MOVES if review else _ROUGH_CURVE_MOVES) / max(len(frames), 1), 3000, seconds=0.5
    )
    points = {at: evaluator.play_out(live[at], seat, [()], budget)[0] for at in frames}
    if end.is_over:
        worths = np.array([[game.steps.worth(end, one) for one in seats]])
        points[last] = evaluator.results_of(worths, np.array([end.row.outcome == DRAWN]))
    points = {at: [results[line[0]] for line in lines] for at, results in points.items()}
    curve = (_payoff_curve if game.has_payoff else _chance_curve)(points)
    basis = f"what {names[seat]} knows" if game.resamples else "the whole table"
    labels = [text.listed(names[one] for one in line) for line in lines]
    return curve | {
        "heading": _HEADINGS[evaluator.measure],
        "partners": [] if game.together else partners,
        "lines": lines,
        "legend": ["The table"] if evaluator.measure == TABLES_CHANCE else labels,
        "rest": [] if game.together else ["A draw", "Nobody"],
        "method": f"The {'figures' if game.has_payoff else 'chances'} rest on {basis}, if from then on "
        f"{evaluator.assumption}. Each is good to about {curve['error']}.",
        "finding": review and review.finding,
        "mistakes": [{"frame": at, **one.words} for at, one in mistakes.items()],
    }


def game_page(story: Story, title: str, evaluator: Evaluator | Leak, seat: int, review: Review | None) -> str:
    """Its chances and its review rest on what `seat` knows, so no other seat's sight has them."""
    game, names, players = story.game, names_in(story), story.state.players
    skipped = max(len(story.decisions) - _MOST_MOVES, 0)
    frames, live, parts, all_is_open = [], {}, _Parts(), True
    for number, moment in enumerate(moments_from(story, skipped - 1)):
        frames.append(_frame(story, moment, parts))
        all_is_open = all_is_open and is_open(game, moment.scenes)
        if not (moment.ends_round or moment.state.is_over):
            live[number] = moment.state
    data = {
        "names": names,
        "seat": seat,
        "opening": f"The first {skipped:,} moves are left out." if skipped else "",
        "result": result_of(story),
        "faces": game.narrator.FACES,
        "frames": frames,
        "parts": [*parts.numbers],
        "judged": [players, *(range(players) if all_is_open else [seat] * game.resamples)],  # these sights
    }
    if isinstance(evaluator, Leak):
        data |= {name: [] for name in ("judged", "curve", "ticks", "partners", "lines", "mistakes")}
        data |= {"heading": "No chances", "refusal": str(evaluator)}
    else:
        data |= _chances(story, evaluator, live, len(frames) - 1, seat, review)
    import jinja2  # late, since a run that writes no page does not need it

    templates = jinja2.Environment(loader=jinja2.PackageLoader(__package__, ""), autoescape=True)
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return templates.get_template("page.html").render(title=title, game=data)
