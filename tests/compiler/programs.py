"""Writes small strategies at random, and plays each compiled and as Python.

`python -m tests.compiler.programs SECONDS FIRST_SEED` goes on for longer than the tests do.
"""

import random
import re
import sys
import time
import warnings
from collections import Counter

import numpy as np
from numba.core.errors import NumbaError

from simulator.compiler import loader
from simulator.compiler.declining import NotCompilable
from simulator.compiler.pipeline import compile_function
from simulator.core.primitives.structs import call
from simulator.core.streams import random_at
from simulator.players.declarations import blank_memory
from simulator.user_rules.chains import reader
from simulator.user_rules.moves import generated

TOP = """
import math
import numpy as np
from simulator.games.skipbo.cards import cards_in
from simulator.skipbo import Memory, floats, has, highest, ints

WORTH, LONG, LOW, HIGH = [3, 0.5, 2, 7], list(range(-9, 91)), {1, 2, 3}, {3, 2, 1, 9}
BONUS, SMALL = {0: 10, 1: -1, 2: 4}, np.array([100, -100, 3, 0], np.int8)

class Notes(Memory):
    dice: int
    a: int
    b: int
    x: float
    flag: bool
    row = ints(4)
    grid = ints(3, 4)
    weights = floats(12)
    wholes = ints(8)
    fractions = floats(4)
"""
START = """
    a, b, c, x, y, p = memory.a, memory.b, 2, memory.x, 0.25, memory.flag
    items, pair, seen, cards = [a % 7, 3, b % 5], (a % 3, 1), {1, b % 4}, cards_in(a & 0x11111110)
    row, grid, weights = memory.row, memory.grid, memory.weights
"""
END = """
    memory.wholes[0], memory.wholes[1], memory.wholes[2], memory.wholes[3] = a, b, c, p
    memory.wholes[4], memory.wholes[5], memory.wholes[6] = len(items), len(seen), pair[0] + pair[1]
    memory.wholes[7], memory.fractions[0], memory.fractions[1] = items[-1] if items else 0, x, y
"""
# Each capital word stands for one of its own forms. The first line of forms ends the nesting.
FORMS = {
    "WHOLE": """a ; b ; c ; c ; 0 ; 1 ; 2 ; 3 ; -1 ; 7 ; row[1] ; pair[0] ; memory.a ; len(items)
        LIMIT ; (WHOLE + WHOLE) ; (WHOLE - WHOLE) ; (WHOLE * WHOLE) ; (WHOLE // WHOLE) ; (WHOLE % WHOLE)
        (WHOLE ** (WHOLE % 5)) ; (2 ** (WHOLE % 66 - 1)) ; (WHOLE << WHOLE % 67)
        (WHOLE >> WHOLE % 70 - 1) ; (WHOLE & WHOLE) ; (WHOLE | WHOLE) ; (WHOLE ^ WHOLE) ; (-WHOLE)
        (~WHOLE) ; abs(WHOLE) ; int(FLOAT) ; round(FLOAT) ; math.floor(FLOAT) ; min(WHOLE, WHOLE)
        max(WHOLE, WHOLE, TRUTH) ; (TRUTH + WHOLE) ; (TRUTH + TRUTH) ; (TRUTH * TRUTH)
        (WHOLE if TRUTH else WHOLE) ; (WHOLE or WHOLE) ; (WHOLE and TRUTH) ; sum(MANY) ; max(MANY)
        min(MANY, default=WHOLE) ; max(MANY, key=lambda c: FLOAT) ; len(LIST)
        next((c for c in MANY if TRUTH), 5) ; LIST[PLACE] ; ARRAY[PLACE] ; grid[PLACE, PLACE]
        pair[PLACE] ; grid.flat[PLACE] ; LONG[PLACE] ; BONUS.get(WHOLE, 2) ; BONUS[PLACE] ; SMALL[PLACE]
        ARRAY.sum() ; ARRAY.max() ; ARRAY.argmin() ; (ARRAY @ ARRAY) ; divmod(WHOLE, WHOLE)[PLACE]
        int(WHOLE).bit_count() ; helper(WHOLE, FLOAT) ; helper(TRUTH, WHOLE) ; rng.below(WHOLE)
        highest(cards) ; len(cards) ; len(SET) ; LIST.count(WHOLE) ; math.gcd(WHOLE, WHOLE)
        np.count_nonzero(ARRAY) ; len(range(WHOLE, WHOLE, WHOLE))""",
    "LIMIT": """9223372036854775807 ; (-9223372036854775807 - 1) ; 4611686018427387904
        9007199254740993 ; 3037000500""",
    "PLACE": """0 ; 1 ; -1 ; c ; a % 3 ; b % 2
        WHOLE % 3 ; WHOLE % 6 - 3 ; WHOLE % 2 ; WHOLE""",
    "FLOAT": """x ; y ; 0.5 ; -1.5 ; 0.1 ; 3.0 ; weights[2] ; a ; c
        WHOLE ; 1e18 ; 1e308 ; math.inf ; (FLOAT + FLOAT) ; (FLOAT - FLOAT) ; (FLOAT * FLOAT)
        (FLOAT / FLOAT) ; (FLOAT // FLOAT) ; (FLOAT % FLOAT) ; (FLOAT ** 2) ; (abs(FLOAT) ** 0.5)
        (1.5 ** FLOAT) ; (2 ** -PLACE) ; (-FLOAT) ; abs(FLOAT) ; min(FLOAT, FLOAT) ; max(FLOAT, FLOAT)
        (FLOAT if TRUTH else WHOLE) ; float(WHOLE) ; math.sqrt(FLOAT) ; math.log(FLOAT) ; math.exp(FLOAT)
        round(FLOAT, 1) ; WORTH[PLACE] ; weights.sum() ; weights[PLACE:].mean() ; weights.std()
        weights.max() ; ARRAY.mean() ; rng.uniform() ; (weights * FLOAT)[PLACE] ; (ARRAY / FLOAT)[0]
        max(FLOAT for c in MANY) ; sorted([FLOAT, FLOAT])[0]""",
    "TRUTH": """p ; True ; False ; (a < b) ; (c > 1) ; (row[0] > 0)
        (WHOLE < WHOLE) ; (WHOLE == WHOLE) ; (FLOAT <= FLOAT) ; (FLOAT != FLOAT) ; (WHOLE == FLOAT)
        (0 <= WHOLE < FLOAT) ; (not WHOLE) ; bool(FLOAT) ; (TRUTH and TRUTH) ; (TRUTH or TRUTH)
        (TRUTH & TRUTH) ; (TRUTH ^ TRUTH) ; (WHOLE in MANY) ; (FLOAT in LIST) ; (FLOAT not in SET)
        (FLOAT in (1, 2, b)) ; any(TRUTH for c in MANY) ; all(MANY) ; (SET <= SET) ; (SET == SET)
        (LIST == LIST) ; (LIST < LIST) ; ((WHOLE, FLOAT) < (FLOAT, WHOLE)) ; (pair == (WHOLE, 1))
        (ARRAY > WHOLE).any() ; has(cards, row[2] % 14) ; (not LIST) ; rng.chance(0.5)""",
    "LIST": """items ; items ; [1, c, 3]
        [WHOLE, WHOLE] ; [WHOLE for c in MANY] ; [c for c in MANY if TRUTH] ; list(MANY) ; sorted(MANY)
        sorted(MANY, key=lambda c: WHOLE, reverse=TRUTH) ; (LIST + LIST) ; (LIST * (WHOLE % 3))
        LIST[PLACE:] ; LIST[WHOLE:WHOLE:PLACE] ; LONG[:PLACE][:4] ; sorted(SET)""",
    "SET": """seen ; LOW ; HIGH
        {WHOLE, WHOLE} ; set(MANY) ; {WHOLE % 4 for c in MANY} ; (SET | SET) ; (SET & SET) ; (SET - SET)""",
    "ARRAY": """row ; row ; grid[1] ; memory.row
        grid[PLACE] ; grid[PLACE, :] ; ARRAY[::-1] ; ARRAY[PLACE:] ; grid[:, PLACE] ; (ARRAY + ARRAY)
        (ARRAY * WHOLE) ; (ARRAY // WHOLE) ; (ARRAY % 3) ; (-ARRAY) ; ARRAY[ARRAY > WHOLE]
        ARRAY[ARRAY % 5] ; np.array(LIST) ; np.arange(4) ; np.sort(ARRAY) ; np.cumsum(ARRAY)
        np.minimum(ARRAY, WHOLE) ; np.where(ARRAY > 0, ARRAY, WHOLE) ; ARRAY.argsort(kind="stable")
        grid.sum(axis=0) ; np.abs(ARRAY) ; np.roll(ARRAY, PLACE) ; np.full(4, WHOLE)
        SMALL.astype(np.int64) ; ((ARRAY > 0) + (ARRAY < 3) + 0)""",
    "MANY": """items ; range(3) ; cards ; row ; pair
        LIST ; ARRAY ; LOW ; BONUS ; range(WHOLE % 5) ; range(WHOLE % 4, -2, -2) ; reversed(LIST)
        (WHOLE, WHOLE) ; (WHOLE for c in MANY) ; (c for c in MANY if TRUTH) ; map(abs, MANY)
        filter(lambda c: TRUTH, MANY) ; [one - other for one, other in zip(LIST, ARRAY)]
        [one * other for one, other in enumerate(LIST)]""",
    "STEP": """a = WHOLE ; b = WHOLE ; c = WHOLE ; x = FLOAT ; y = FLOAT ; p = TRUTH ; a += WHOLE ; y += FLOAT
        b *= WHOLE ; a -= TRUTH ; b //= WHOLE ; a %= WHOLE ; c **= WHOLE % 4 - 1 ; a >>= WHOLE
        b <<= WHOLE % 65 ; x *= x ; y /= FLOAT ; a, b = b, WHOLE ; pair = (WHOLE, WHOLE) ; items = LIST[:]
        items.append(WHOLE) ; items[PLACE] = WHOLE ; items[PLACE] += FLOAT ; items.insert(WHOLE, 4)
        a = items.pop(PLACE) ; items.remove(WHOLE) ; items.sort() ; items.reverse() ; items += LIST
        del items[PLACE] ; seen.add(WHOLE) ; seen.discard(WHOLE) ; seen = set(SET) ; row[PLACE] = FLOAT
        row[PLACE] += WHOLE ; grid[PLACE] = WHOLE ; grid[PLACE, PLACE] = WHOLE ; grid[:, PLACE] = WHOLE
        grid[PLACE] = ARRAY ; grid.flat[PLACE] = WHOLE ; row += ARRAY ; memory.row *= WHOLE
        memory.row = ARRAY ; row[1:] += row[:-1] ; row[PLACE:] = ARRAY ; row[1:] = row[:-1]
        row[ARRAY > 0] = WHOLE ; row[ARRAY % 5] = WHOLE ; grid[PLACE] -= ARRAY ; row.sort()
        row.fill(FLOAT) ; weights[PLACE] = FLOAT ; weights *= FLOAT ; memory.a = FLOAT ; memory.x += FLOAT
        memory.flag = WHOLE ; rng.shuffle(row[PLACE:]) ; assert WHOLE != 3 ; late = WHOLE ; cards &= WHOLE
        if TRUTH:>STEP ; if TRUTH:>STEP<else:>STEP ; if TRUTH:>late = WHOLE<a = late ; for c in MANY:>STEP
        for c in MANY:>STEP<if TRUTH: break<else:>STEP ; for b, c in enumerate(LIST[:3]):>STEP
        for c in MANY:>a += c ; turns = 0<while turns < 3 and TRUTH:>turns += 1<>STEP
        once = (WHOLE for c in MANY)<a = sum(once) ; once = (c for c in MANY)<a = sum(once) + sum(once)""",
    "HELP": """one + other ; one * one ; max(one, other)
        int(other) + one ; (one > 0) + (other > 0) ; one if other > 1 else -one ; int(other * other % 7)""",
}
WHOLES = (0, 1, 2, 3, 5, -1, -4, 64, 0x1010110, 2**31, 2**53 + 1, 2**62, 2**63 - 1, -(2**63))
FLOATS = (0.0, 0.5, -2.25, 0.35, 3.0, 1e-9, 2.0**53, 1e19, 1e300, float("inf"), float("nan"))


def written(dice, word, depth):
    lines = FORMS[word].splitlines()
    forms = lines[:1] if depth <= 0 or dice.random() < 0.3 else lines
    form = dice.choice([form.strip() for line in forms for form in line.split(" ; ")])
    # `:>` opens a block, `<` starts a line outside it, and `<>` one inside.
    form = form.replace(":>", ":\n    ").replace("<>", "\n    ")
    form = re.sub(r"(?<=[\w)])<(?=\w)", "\n", form.replace("<if TRUTH: break", "\n    if TRUTH: break"))

    def part(found):
        text = written(dice, found[0], depth - (word != "STEP" or found[0] == "STEP"))
        return text.replace("\n", "\n    ")

    return re.sub(r"\b(" + "|".join(FORMS) + r")\b", part, form)


def source_of(seed):
    dice = random.Random(seed)
    steps = "\n".join(written(dice, "STEP", dice.randint(1, 3)) for _ in range(dice.randint(2, 5)))
    steps = "    " + steps.replace("\n", "\n    ")
    helper = f"def helper(one, other):\n    return {written(dice, 'HELP', 1)}"
    return f"{TOP}\n{helper}\n\ndef strategy(memory, rng):{START}{steps}{END}"


def positions(memory, dice, count):
    for _ in range(count):
        start, wild = blank_memory(memory).copy(), dice.choice([0, 0, 0.2, 0.6])

        def whole(wild=wild):
            return dice.choice(WHOLES) if dice.random() < wild else dice.randint(-3, 9)

        start["dice"], start["a"], start["b"] = dice.getrandbits(60), whole(), whole()
        start["flag"] = whole() % 2
        start["x"] = dice.choice(FLOATS) if dice.random() < wild else dice.uniform(-3, 9)
        start["row"] = [whole() for _ in range(4)]
        start["grid"] = [[whole() for _ in range(4)] for _ in range(3)]
        start["weights"] = [dice.uniform(-1, 1) for _ in range(12)]
        yield start


def verdicts(seed):
    """How often the program was `declined`, `raised`, or gave the `same` as Python. Anything else fails."""
    source = source_of(seed)
    names = {"__name__": "mine", "__source__": source.encode()}
    with warnings.catch_warnings(action="ignore"):
        exec(compile(source, "mine.py", "exec"), names)
    names |= {"memory_at": reader(names["Notes"]), "random_at": random_at}
    play = "(strategy(memory_at(address), random_at(address)), 1)[1]"
    entry = generated(
        "entry", ["address"], play, {name: names[name] for name in ("strategy", "memory_at", "random_at")}
    )
    try:
        compiled = loader.load(compile_function(entry))
    except (NotCompilable, NumbaError, TypeError):  # llvmlite's, for `discard` of another kind of number
        return Counter(declined=1)
    found = Counter(compiled=1)
    for start in positions(names["Notes"], random.Random(seed), 60):
        ours, pythons = start.copy(), start.copy()
        if not call(compiled, ours.ctypes.data):
            found["raised"] += 1
            continue
        told = f"seed {seed}, from {start}:\n{source.partition('def helper')[2]}"
        try:
            with warnings.catch_warnings(action="ignore"):
                entry(pythons.ctypes.data)
        except Exception as error:
            raise AssertionError(f"only Python raised {error!r}: {told}") from None
        for name in start.dtype.names:
            same = np.array_equal(ours[name], pythons[name], equal_nan=True)
            assert same, f"{name} is {ours[name]!r}, and in Python {pythons[name]!r}: {told}"
        found["same"] += 1
    return found


if __name__ == "__main__":
    total, end = Counter(), time.monotonic() + float(sys.argv[1])
    for seed in range(int(sys.argv[2]), sys.maxsize):
        if time.monotonic() > end:
            break
        try:
            total += verdicts(seed)
        except Exception as error:
            total["wrong"] += 1
            print(f"seed {seed}: {type(error).__name__}: {error}", flush=True)
    print(f"up to seed {seed}, in {time.process_time():.0f} s of the processor: {dict(total)}")
    sys.exit(total["wrong"] > 0)
