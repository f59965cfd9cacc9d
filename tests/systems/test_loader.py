"""Object code loads, and finds what it calls, with no help from numba."""

import ctypes
import platform
import subprocess
import sys
import time

import llvmlite.binding as llvm
import pytest

from simulator.compiler import loader
from simulator.core.primitives.structs import NativeFunction

from ..product import commands
from ..product.commands import games, skipbo_file

# It takes a constant table, a frame of many pages, and a call through a pointer.
CALLS_BACK = f"""
@table = internal constant [3 x i64] [i64 5, i64 -4000000000000, i64 7]
define i64 @{loader.ENTRY}(i64 %callback) nounwind {{
  %frame = alloca [20000 x i64]
  store volatile i64 1, ptr %frame
  %index = load volatile i64, ptr %frame
  %place = getelementptr i64, ptr @table, i64 %index
  %value = load i64, ptr %place
  %function = inttoptr i64 %callback to ptr
  %answer = call i64 %function(i64 %value)
  ret i64 %answer
}}
"""
MATHS = """
import ctypes, math, sys
import llvmlite.binding as llvm
from simulator.compiler import loader
from simulator.core.primitives.structs import NativeFunction

for name in ("exp", "log", "log10", "sin", "cos", "tanh"):
    module = llvm.parse_assembly(f'''
        define i64 @{loader.ENTRY}(i64 %whole) {{
          %number = sitofp i64 %whole to double
          %argument = fdiv double %number, 97.0
          %result = call double @llvm.{name}.f64(double %argument)
          %bits = bitcast double %result to i64
          ret i64 %bits
        }}''')
    function = NativeFunction(loader.load(loader.ObjectCode(loader.target_machine().emit_object(module), ())))
    for whole in range(1, 5000):
        result = ctypes.c_double.from_buffer(ctypes.c_int64(function(whole))).value
        assert result == getattr(math, name)(whole / 97), (name, whole)
assert "numba" not in sys.modules
"""


def doubled_by_callback():
    machine, module = loader.target_machine(), llvm.parse_assembly(CALLS_BACK)
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    code, double = machine.emit_object(module), NativeFunction(lambda value: 2 * value)
    entry = NativeFunction(loader.load(loader.ObjectCode(code, ())))
    return code, entry(ctypes.cast(double, ctypes.c_void_p).value)


def test_code_with_a_large_frame_calls_python_with_all_64_bits():
    assert doubled_by_callback()[1] == -8_000_000_000_000


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has another calling convention than macOS")
def test_the_entry_is_found_under_its_name_on_macos(monkeypatch):
    _, processor, features = loader.host()
    monkeypatch.setattr(loader, "host", lambda: (f"{platform.machine()}-apple-darwin23", processor, features))
    code, answer = doubled_by_callback()
    assert code.startswith(b"\xcf\xfa\xed\xfe") and f"_{loader.ENTRY}".encode() in code  # Mach-O
    assert answer == -8_000_000_000_000


def test_a_processor_whose_features_llvm_cannot_list(monkeypatch):
    def refuse():
        raise RuntimeError("failed to get host cpu features.")

    monkeypatch.setattr(llvm, "get_host_cpu_features", refuse)
    monkeypatch.setattr(loader, "host", loader.host.__wrapped__)
    assert doubled_by_callback()[1] == -8_000_000_000_000


def test_kept_code_has_the_mathematics_of_python():
    ended = subprocess.run([sys.executable, "-c", MATHS], capture_output=True, text=True)
    assert (ended.returncode, ended.stderr) == (0, "")


@pytest.mark.slow
def test_a_strategy_with_arrays_and_mathematics_plays_alike_fresh_kept_and_as_python(cardsim):
    body = """
        weights = np.zeros(view.legal_move_count)
        for number in range(len(weights)):
            weights[number] = math.sin(number + view.turn) * math.exp(-number / 3) + 1.5 ** (view.turn % 3)
        if view.turn % 4 == 0:
            return view.legal_move(int(weights.argmax()))
    """
    skipbo_file("mine.py", f"{body}    new_to_the_cache = {time.time_ns()}", "import math")
    line = "run skipbo -s mine.py --rule stock=4 --games 10 --out"
    assert "Compiling the strategy mine" in cardsim(line, "fresh").err
    kept = commands.cardsim(line, "kept")
    assert kept.status == 0 and "Compiling" not in kept.err
    cardsim(line, "plain", "--no-jit")
    assert games("fresh").equals(games("kept")) and games("fresh").equals(games("plain"))
