"""Takes the engine's own functions from source to LLVM in one pass, where numba takes about thirty.

What each operator, attribute and call means is still asked of numba. A function that needs more than
one pass can give, such as a variable with two types or a new array, is left to numba's own pipeline.
"""
