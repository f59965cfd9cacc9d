import re

import numpy as np
import pytest

from simulator.compiler import linking, loader
from simulator.compiler.pipeline import compile_function
from simulator.core.primitives.structs import call
from simulator.vectors import UNITS, add_row, from_row, output

from .test_rewriting import RAISED, in_python

WEIGHTS = np.random.default_rng(1).integers(-9000, 9000, (8, UNITS), np.int16)
WEIGHTS[6], WEIGHTS[7] = 32767, -32768
NARROW = WEIGHTS[:, :32].copy()


def network(n):
    sums = from_row(WEIGHTS, n)
    for row in range(n % 7):
        sums = add_row(sums, WEIGHTS, row)
    return 2 * (output(sums, WEIGHTS, 5) + output(from_row(WEIGHTS, 6), WEIGHTS, n)) + 1


def by_hand(n):
    sums = WEIGHTS[[n, *range(n % 7)]].sum(axis=0, dtype=np.int64)
    wrapped = (sums + 32768) % 65536 - 32768
    return 2 * int(wrapped.clip(0) @ WEIGHTS[5] + 32767 * WEIGHTS[n].sum(dtype=np.int64)) + 1


@pytest.mark.parametrize("oldest_processor", [False, True])
def test_any_processor_gets_vector_instructions_and_pythons_result(oldest_processor, monkeypatch):
    if oldest_processor:
        triple = loader.host()[0]
        monkeypatch.setattr(loader, "host", lambda: (triple, "generic", ""))
    optimise, listings = linking._optimise, []

    def listing(module, machine, vectorise):
        optimise(module, machine, vectorise)
        listings.append(loader.target_machine().emit_assembly(module.clone()))

    monkeypatch.setattr(linking, "_optimise", listing)
    compiled = loader.load(compile_function(network))
    expected = [RAISED, *map(by_hand, range(8)), RAISED]
    assert [call(compiled, n) for n in range(-1, 9)] == expected
    assert [in_python(network, n) for n in range(-1, 9)] == expected
    assert re.search(r"paddw|add\b.*\.8h|add\s+z\d+\.h", listings[-1])


def test_weights_of_another_width_are_refused():
    def narrow(n):
        return output(from_row(NARROW, n), NARROW, n) | 1

    assert call(loader.load(compile_function(narrow)), 0) == RAISED
    with pytest.raises(TypeError, match="64 columns"):
        narrow(0)
