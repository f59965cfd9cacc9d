"""The errors and warnings that users are meant to read, and how names that they type are matched."""

import logging
from collections.abc import Iterable
from difflib import get_close_matches
from functools import cache

log = logging.getLogger("cardsim")  # for warnings, and news of what is being done
warn_once = cache(log.warning)


class CardsimError(Exception):
    """Something went wrong that is not the input's fault. The message says what."""


class InputError(CardsimError, ValueError):
    """Bad input. The message names the cause and the cure."""


class StrategyError(InputError):
    """A strategy cannot be loaded or compiled, or misbehaves in play."""


def plain_name(name: str) -> str:
    """A name without what may differ between two spellings of it."""
    return "".join(letter for letter in name.casefold() if letter not in "-_ ")


def find_name(name: str, known: Iterable[str]) -> str | None:
    names = list(known)
    if name in names:
        return name
    return next((candidate for candidate in names if plain_name(candidate) == plain_name(name)), None)


def match_name(name: str, known: Iterable[str], what: str) -> str:
    """The known name that `name` spells, or an error with a suggestion."""
    names = list(known)
    found = find_name(name, names)
    if found is not None:
        return found
    spellings = {plain_name(candidate): candidate for candidate in names}
    close = get_close_matches(plain_name(name), spellings, n=1)
    suggestion = f" Did you mean {spellings[close[0]]!r}?" if close else ""
    choices = f" Choose from: {', '.join(names)}." if names else " There are none."
    raise InputError(f"Unknown {what} {name!r}.{suggestion}{choices}")
