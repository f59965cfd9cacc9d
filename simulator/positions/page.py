"""One self-contained page that steps through a game."""

import html
import json
import math
from collections.abc import Sequence
from importlib.resources import files
from typing import Any

from ..engine.core.game import Game
from ..engine.core.scene import Layout, Zone
from ..engine.play.story import Story
from .appraiser import Appraiser, Effort
from .moments import Moment, moments_after, names_in, result_of
from .review import Review

_MOST_MOVES = 4000  # the last ones, of a longer game
_MOST_POINTS = 150
_CURVE_MOVES = 30_000_000
_CARDS_SHOWN = {Layout.STACK: 1, Layout.STACKS: 1, Layout.HEAP: 0, Layout.FANS: 12}


def _zone(seen: Sequence[Zone]) -> dict[str, Any]:
    """`seen` is the zone as each seat sees it. A card is its text, and the set of seats that know it."""
    zone, groups = seen[0], []
    for number, cards in enumerate(zone.groups):
        places = range(max(len(cards) - _CARDS_SHOWN.get(zone.layout, len(cards)), 0), len(cards))
        known = [sum(one.groups[number][at].up << seat for seat, one in enumerate(seen)) for at in places]
        shown = [[cards[at].label or cards[at].face, seats] for at, seats in zip(places, known, strict=True)]
        groups.append({"size": len(cards), "cards": shown})
    return zone._asdict() | {"layout": zone.layout.name, "groups": groups}


def _frames(game: Game, moments: Sequence[Moment]) -> tuple[list[dict[str, Any]], list[Any]]:
    """Each zone is kept once, since few change in a move."""
    frames, zones, latest = [], dict[str, int](), dict[int, tuple[Sequence[Zone], int]]()

    def number_of(place: int, seen: Sequence[Zone]) -> int:
        if place not in latest or latest[place][0] != seen:
            latest[place] = seen, zones.setdefault(json.dumps(_zone(seen)), len(zones))
        return latest[place][1]

    for state, public, whole, ends_round in moments:
        scenes = [game.scene(state, seat) for seat in range(state.players)]
        each_zone = zip(*(scene.zones for scene in scenes), strict=False)
        frames.append(
            {
                "zones": [number_of(place, seen) for place, seen in enumerate(each_zone)],
                "facts": [[*scene.facts] for scene in scenes] if game.narrator.SHOWS_FACTS else None,
                "public": public,
                "whole": whole,
                "seat": None if ends_round or state.is_over else state.seat,
                "when": f"Round {state.round}, turn {state.turn}" if state.is_match else f"Turn {state.turn}",
                "turn": state.row.turns + state.turn if not state.is_over else state.row.turns,
                "move": None if ends_round else state.moves_made,
            }
        )
    return frames, [*map(json.loads, zones)]


def _curve(
    appraiser: Appraiser, moments: Sequence[Moment], seat: int, marked: set[int], moves: float
) -> tuple[list[Any], int]:
    """Each point is a frame's number and each seat's chance. Also the fewest games behind any."""
    live = [
        (number, one.state) for number, one in enumerate(moments) if not (one.ends_round or one.state.is_over)
    ]
    starts = sorted({(state.round, state.turn): (number, state) for number, state in live[::-1]}.values())
    starts, points, games = starts[:: math.ceil(len(starts) / _MOST_POINTS) or 1], [], []
    starts = sorted(
        {**dict(starts), **{at: state for at, state in live if state.moves_made in marked}}.items()
    )
    for number, state in starts:
        wins = appraiser.wins(state, seat, [()], Effort(moves / len(starts), 3000, seconds=0.5))[:, 0]
        points.append([number, wins.mean(axis=0).round(3).tolist()])
        games.append(len(wins))
    return points, min(games, default=1)


def game_page(
    story: Story, title: str, appraiser: Appraiser, seat: int, review: Review | None, effort: float = 1
) -> str:
    """Its chances rest on what `seat` knows."""
    first = max(len(story.decisions) - _MOST_MOVES, 0)
    opening = [f"The first {first:,} moves are left out." if first else "The cards are dealt."]
    moments = [
        Moment(story.decisions[first].state if story.decisions else story.batch.state, opening, opening)
    ]
    moments += [one for number in range(first, len(story.decisions)) for one in moments_after(story, number)]
    frames, zones = _frames(appraiser.game, moments)
    marked = {one.moves_made for one in review.mistakes} if review else set()
    curve, games = _curve(appraiser, moments, seat, marked, effort * _CURVE_MOVES)
    names = names_in(story)
    data = {
        "names": names,
        "seat": seat,
        "result": result_of(story),
        "frames": frames,
        "zones": zones,
        "curve": curve,
        "method": f"The chances rest on what {names[seat]} knows, if from then on {appraiser.assumption}. "
        f"Each is good to about {math.ceil(98 / games**0.5)} points.",
        "mistakes": review and review.summary["mistakes"],
    }
    parts = {name: (files(__package__) / f"page.{name}").read_text("utf-8") for name in ("html", "css", "js")}
    filled = {
        "title": html.escape(title),
        "data": json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),
        "css": parts["css"],
        "js": parts["js"],
    }
    return parts["html"].format(**filled)
