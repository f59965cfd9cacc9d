"""What a run keeps of users' games and rules: enough to read its log without running their code."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NotRequired, TypedDict

from ...core.description import Description
from ...core.game import Game
from ...core.hook_files import OwnMeasure
from ...core.options import Option, Value, worded
from ...games import find_game
from ...user_rules.turns import COMMON, built_in_part, measures_of

_Setting = tuple[str, Value, str]  # a name, its default and its help


class Outline(TypedDict):
    base: str
    name: str
    title: str
    most_players: int
    options: list[_Setting]
    traits: list[_Setting]
    phrases: NotRequired[dict[str, Mapping[str, str]]]
    measures: list[OwnMeasure]
    house_options: Mapping[str, tuple[str, ...]]
    logs_first_to_move: NotRequired[bool]
    has_standings: bool


@dataclass(frozen=True)
class FileRecord:
    name: str
    fingerprint: str
    file: str | None  # the saved copy, from the run folder; None for an installed game
    is_game: bool


def outline_of(game: Game) -> Outline:
    base = built_in_part(game)

    def listed(options: tuple[Option, ...], ours: tuple[Option, ...]) -> list[_Setting]:
        return [(option.name, option.default, option.help) for option in options if option not in ours]

    return {
        "base": base.name,
        "name": game.name,
        "title": game.title,
        "most_players": int(game.players.high),
        "options": listed(game.options, base.options),
        "traits": listed(game.traits, base.traits),
        "phrases": {
            option.name: option.phrases
            for option in (*game.options, *game.traits)
            if option.phrases and option not in (*base.options, *base.traits)
        },
        "measures": list(game.own_measures),
        "house_options": game.house_options,
        "logs_first_to_move": game.logs_first_to_move,
        "has_standings": bool(game.hooks("standing")),
    }


def outlined(outline: Outline) -> Description:
    base = find_game(outline["base"]).description() if outline["base"] else COMMON
    phrases = outline.get("phrases", {})  # the first runs have none
    return replace(
        base,
        name=outline["name"],
        title=outline["title"],
        players=replace(base.players, high=outline["most_players"]),
        options=(*base.options, *worded((Option(*option) for option in outline["options"]), **phrases)),
        traits=(*base.traits, *worded((Option(*trait) for trait in outline["traits"]), **phrases)),
        own_measures=tuple(outline["measures"]),
        house_options=outline["house_options"],
        logs_first_to_move=outline.get("logs_first_to_move", False),
        measures=base.measures if outline["base"] else lambda rules: measures_of(outline["has_standings"]),
    )
