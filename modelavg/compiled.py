"""How the inner loops are compiled.

No kernel holds the GIL or uses numba's own threads, which crash after a fork. Division follows IEEE rules, since
Python's check for zero stops loops from being vectorised.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

F = TypeVar("F", bound=Callable[..., Any])

# Sums may be reordered and fused, but infinities and NaN keep their meaning.
_OPTIONS = {"nogil": True, "error_model": "numpy", "fastmath": {"contract", "reassoc", "nsz"}}
_INTERNAL = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}


def kernel(function: F) -> F:
    """Compile a function that Python calls, and cache it on disk."""
    return cast(F, numba.njit(cache=True, no_cfunc_wrapper=True, **_OPTIONS)(function))


def allocating(function: F) -> F:
    """Compile a step of a kernel that makes arrays."""
    return cast(F, numba.njit(**_INTERNAL, **_OPTIONS)(function))


def routine(function: F) -> F:
    """Compile a step of a kernel. It may not allocate or return arrays, which spares it all reference counting."""
    return cast(F, numba.njit(_nrt=False, **_INTERNAL, **_OPTIONS)(function))


def inline(function: F) -> F:
    """Compile a small `routine` into each of its callers."""
    return cast(F, numba.njit(_nrt=False, forceinline=True, **_INTERNAL, **_OPTIONS)(function))
