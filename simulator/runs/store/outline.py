"""What a run keeps of users' games and rules: enough to read its log without running their code."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from ...engine.core.books import OwnMeasure
from ...engine.core.game import Game
from ...engine.house.blank import BLANK, measures_of
from ...engine.options import Option, worded
from ...games import find_game

Outline = Mapping[str, Any]


@dataclass(frozen=True)
class BookRecord:
    name: str
    fingerprint: str
    file: str | None  # the saved copy, from the run folder; None for an installed game
    is_game: bool


def outline_of(game: Game) -> Outline:
    host = BLANK if game.host.books else game.host

    def listed(options: tuple[Option, ...], ours: tuple[Option, ...]) -> list[list[object]]:
        return [[option.name, option.default, option.help] for option in options if option not in ours]

    return {
        "base": host.name,
        "name": game.name,
        "title": game.title,
        "most_players": int(game.players.high),
        "options": listed(game.options, host.options),
        "traits": listed(game.traits, host.traits),
        "phrases": {
            option.name: option.phrases
            for option in (*game.options, *game.traits)
            if option.phrases and option not in (*host.options, *host.traits)
        },
        "measures": [vars(measure) for measure in game.own_measures],
        "house_options": {name: list(options) for name, options in game.house_options.items()},
        "logs_first_to_move": game.logs_first_to_move,
        "has_standings": any(hook.kind == "standing" for book in game.books for hook in book.hooks),
    }


def outlined(outline: Outline) -> Game:
    """It describes the game, and cannot play it."""
    host = find_game(outline["base"]) if outline["base"] else BLANK
    phrases = outline.get("phrases", {})  # the first runs have none
    return replace(
        host,
        base=host,
        name=outline["name"],
        title=outline["title"],
        players=replace(host.players, high=outline["most_players"]),
        options=(*host.options, *worded((Option(*option) for option in outline["options"]), **phrases)),
        traits=(*host.traits, *worded((Option(*trait) for trait in outline["traits"]), **phrases)),
        own_measures=tuple(OwnMeasure(**measure) for measure in outline["measures"]),
        house_options=outline["house_options"],
        logs_first_to_move=outline.get("logs_first_to_move", False),
        measures=host.measures if outline["base"] else lambda rules: measures_of(outline["has_standings"]),
    )
