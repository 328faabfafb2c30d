"""Loops that numba compiles on first use.

Kernels are serial and release the GIL, and an executor supplies the threads: numba's own
threading aborts under several callers or kills forked children. A kernel makes no array: it
fills those it is given and returns at most a number, so it compiles quickly and stops cleanly.
numba's cache watches one source file, so a kernel, its helpers and its constants share a file.
"""

import functools
import math
import pickle
import threading
import types
import zlib
from collections.abc import Callable
from typing import Any, Generic, ParamSpec, TypeVar

import numpy as np

P = ParamSpec("P")
R = TypeVar("R")

# The interpreter takes about as long over this many steps as numba takes to start.
INTERPRETED_STEPS = 200_000

_compiling = threading.RLock()
_unregistered_helpers: list[Callable[..., Any]] = []


class Kernel(Generic[P, R]):
    """A function of arrays and numbers that runs as machine code."""

    def __init__(self, function: Callable[P, R]) -> None:
        self._function = function
        self._compiled: dict[str, Callable[..., R]] = {}
        self._interpreted_steps = 0.0
        functools.update_wrapper(self, function)

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        signature = " ".join(map(_type_name, args))
        if signature not in self._compiled:
            with _compiling:
                if signature not in self._compiled:
                    self._compiled[signature] = _compile(self._function, args, signature)
        return self._compiled[signature](*args, **kwargs)

    def sized(self, steps: float) -> Callable[P, R]:
        """The quickest way to run about ``steps`` inner-loop steps.

        Toy inputs run the same source in the interpreter and never wait for numba, until they
        have added up to the cost of starting it.
        """
        self._interpreted_steps += math.inf if self._compiled else steps
        return self._interpret if self._interpreted_steps <= INTERPRETED_STEPS else self

    def _interpret(self, *args: P.args, **kwargs: P.kwargs) -> R:
        with np.errstate(over="ignore"):  # hashes wrap on purpose
            return self._function(*args, **kwargs)


def kernel(function: Callable[P, R]) -> Kernel[P, R]:
    """Mark a function as a kernel. Call it with positional arguments."""
    return Kernel(function)


def kernel_helper(function: Callable[P, R]) -> Callable[P, R]:
    """Mark a plain function that kernels call."""
    _unregistered_helpers.append(function)
    return function


def _type_name(value: object) -> str:
    if isinstance(value, np.ndarray):
        return f"{value.dtype.str}{value.ndim}{value.flags.c_contiguous}{value.flags.writeable}"
    return type(value).__name__


def _compile(function: Any, args: tuple[object, ...], signature: str) -> Callable[..., Any]:
    import numba.extending

    import wordkin.runtime.lowering  # noqa: F401  (teaches numba the primitives)

    # Without numba's allocator, arrays need no atomic reference counts on every call and slice.
    options = {"nogil": True, "error_model": "numpy", "_nrt": False}
    while _unregistered_helpers:
        numba.extending.register_jitable(forceinline=True, **options)(_unregistered_helpers.pop())

    # Processes that add different signatures to one cache index can corrupt it, so each
    # signature is cached under a name of its own.
    variant = types.FunctionType(function.__code__, function.__globals__)
    variant.__qualname__ = f"{function.__qualname__}_{zlib.crc32(signature.encode()):08x}"
    argument_types = [tuple(map(numba.typeof, args))]
    try:
        return numba.njit(argument_types, cache=True, **options)(variant)
    except (RuntimeError, OSError, EOFError, pickle.UnpicklingError):
        # There is no writable folder for the cache, or the cache is damaged.
        return numba.njit(argument_types, **options)(variant)
