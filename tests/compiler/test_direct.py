import inspect

import pytest

from simulator.compiler import linking, loader
from simulator.compiler.pipeline import compile_function
from simulator.core.primitives.structs import call

from . import plain
from .test_rewriting import RAISED, in_python

SNIPPETS = [
    function
    for name, function in inspect.getmembers(plain, inspect.isfunction)
    if function.__module__ == plain.__name__ and not name.startswith("_")
]


@pytest.mark.parametrize("snippet", SNIPPETS, ids=lambda function: function.__name__)
def test_one_pass_gives_pythons_meaning_or_declines(snippet, monkeypatch):
    translate, translated = linking.translate, []

    def noting(function, *rest):
        result = translate(function, *rest)
        translated.append(function)
        return result

    def odd(n):
        return 2 * snippet(n) + 1

    monkeypatch.setattr(linking, "translate", noting)
    compiled = loader.load(compile_function(odd))
    expected = [in_python(odd, n) for n in range(-4, 8)]
    assert [call(compiled, n) for n in range(-4, 8)] == expected
    assert set(expected) != {RAISED}
    assert (snippet in translated) != snippet.__name__.startswith("declined")
