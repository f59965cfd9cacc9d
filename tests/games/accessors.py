"""Reads a view through every public accessor that its class has, so that a new one cannot be missed."""

import inspect
from functools import cache

from simulator.core.primitives.structs import Facade

# These take or give moves, and have checks of their own.
ABOUT_MOVES = {"is_legal", "legal_move", "legal_move_count", "last_move"}


@cache
def accessors(view_type):
    """The names of each accessor's parameters; None for a property."""
    members = {
        name: getattr(view_type, name) for name in dir(view_type) if name[0] != "_" and name != "STATE"
    }
    return {
        name: None if isinstance(member, property) else list(inspect.signature(member).parameters)[1:]
        for name, member in members.items()
    }


def domains(name, parameters, values):
    """The values to try for each parameter of an accessor."""
    on_discards = name.startswith("discard")
    return [values["discard pile" if on_discards and each == "pile" else each] for each in parameters or ()]


def read(view, name, arguments):
    reading = getattr(view, name)
    if accessors(type(view))[name] is not None:
        return reading(*arguments)
    return (
        {each: getattr(reading, each) for each in accessors(type(reading))}
        if isinstance(reading, Facade)
        else reading
    )


def legal_moves(view):
    return [view.legal_move(number) for number in range(view.legal_move_count)]
