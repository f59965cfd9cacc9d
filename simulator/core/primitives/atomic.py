"""How threads of compiled code hand work to each other."""

import ctypes
import threading

from .structs import Address

_lock = threading.Lock()


def exchange(address: Address, value: int) -> int:
    """Gives the word that it replaces. Whoever gets `value` in turn also sees all that was written before."""
    with _lock:
        word = ctypes.c_int64.from_address(address)
        before, word.value = word.value, value
    return before
