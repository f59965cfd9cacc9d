import inspect

import pytest

from simulator.compiler import loader
from simulator.compiler.pipeline import compile_function
from simulator.core.primitives.structs import call

from . import snippets

SNIPPETS = [
    function
    for name, function in inspect.getmembers(snippets, inspect.isfunction)
    if function.__module__ == snippets.__name__ and not name.startswith("_")
]
RAISED = 0


def in_python(function, n):
    try:
        return function(n)
    except (ArithmeticError, ValueError, LookupError, TypeError, UnboundLocalError):
        return RAISED


@pytest.mark.parametrize("snippet", SNIPPETS, ids=lambda function: function.__name__)
def test_compiled_code_means_what_the_python_means(snippet):
    def odd_thousandths(n):
        return 2 * round(1000 * snippet(n)) + 1

    compiled = loader.load(compile_function(odd_thousandths))
    expected = [in_python(odd_thousandths, n) for n in range(-3, 7)]
    assert [call(compiled, n) for n in range(-3, 7)] == expected
    assert set(expected) != {RAISED}
