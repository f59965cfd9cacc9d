"""Compiled code checks no index, so each accessor must refuse an argument that is out of range."""

import pytest

from .accessors import ABOUT_MOVES, accessors, domains
from .audit import KITS
from .tables import Table

UNBOUNDED = {"unknown": (), "depth": (-1,), "rank": (-1, 14)}


@pytest.mark.parametrize("game", KITS)
def test_every_accessor_refuses_an_argument_just_out_of_range(game):
    table = Table(game, ["greedy"] * 2, {"build_piles": 3} if game == "skipbo" else {})
    batch = table.batch(range(1))
    assert batch.play()
    view = table.game.view_type(batch.state)
    calls = [("legal_move", [-1]), ("legal_move", [view.legal_move_count])]
    for name, parameters in accessors(type(view)).items():
        allowed = [] if name in ABOUT_MOVES else domains(name, parameters, KITS[game].truth.arguments(view))
        for at, values in enumerate(allowed):
            for wrong in UNBOUNDED.get(parameters[at], (values[0] - 1, values[-1] + 1)):
                calls.append(
                    (name, [wrong if other == at else each[0] for other, each in enumerate(allowed)])
                )
    assert len(calls) > 30
    for name, arguments in calls:
        # A message of ctypes' own would mean that only plain Python is safe.
        with pytest.raises(IndexError, match=r"no such|counts from 0"):
            getattr(view, name)(*arguments)
