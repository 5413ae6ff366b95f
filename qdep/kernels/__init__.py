"""Compiled loops: arrays in, numbers out.

Most kernels take a *batch* ``(x, y, sizes)``. Row b holds ``sizes[b]`` pairs in ascending order
of x, as ranks, where the rank of a value is the number of values at or below it. A single call, a
run of resamples and a run of rolling windows are all batches, so one kernel serves all three.

Large arrays are made in Python and passed in: NumPy asks for huge pages, and numba does not.
"""
