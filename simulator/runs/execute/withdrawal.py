"""Who is to blame for a fault, and whether a tournament can go on without them."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import cast

from ...checks.preflight import Unreproducible, refuse_unreproducible
from ...play.batch import Setup
from ...play.watch import GameFault
from ...studies.specs import Source
from ...studies.tables import Table
from ..store.record import Record


def can_go_on(record: Record, withdrawn: Collection[str]) -> bool:
    return record.study["kind"] == "tournament" and any(one.is_without(withdrawn) for one in record.tables)


def labels_of(record: Record, source: int) -> list[str]:
    labels = (one.label for table in record.tables for one in table.entrants if one.source == source)
    return list(dict.fromkeys(labels))


def _alone(setup: Setup, entrant: int) -> Setup:
    """With the table's lowest handicap, which is the one that is sure to fit in every seat."""
    lowest = min(cast(int, one.traits.get("handicap", 0)) for one in setup.players)
    player = replace(setup.players[entrant], traits={"handicap": lowest})
    return replace(setup, players=(player,), seatings=((0,) * len(setup.seatings[0]),))


def at_fault(
    fault: GameFault, table: Table, setup: Setup, suspects: Collection[int], sources: Sequence[Source]
) -> tuple[list[str], str]:
    """The labels to withdraw, and why."""
    if seat := re.findall(r"^It was in seat (\d+) of deal", str(fault), re.MULTILINE):
        return [table.entrants[table.seatings[fault.seating][int(seat[-1])]].label], str(fault)
    # A game that goes differently the second time does not show who changed it.
    accused = {number: one for number, one in enumerate(table.entrants) if one.source in suspects}
    for number, entrant in accused.items() if len(accused) > 1 else ():
        try:
            refuse_unreproducible(_alone(setup, number), sources[entrant.source], table.deals)
        except Unreproducible as own_fault:
            return [entrant.label], str(own_fault)
        except GameFault:
            continue  # nobody has asked for this table
    return [one.label for one in accused.values() or table.entrants], str(fault)
