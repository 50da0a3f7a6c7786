"""The threads that share the cores within one process."""

import os
import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

import scipy.linalg  # noqa: F401  (its BLAS must be loaded before it can be limited)
from threadpoolctl import threadpool_limits

Item = TypeVar("Item")
Value = TypeVar("Value")

_this_thread = threading.local()

# BLAS's own threads would oversubscribe the cores, and make rounding depend on their number.
threadpool_limits(1, user_api="blas")


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def map_on_cores(function: Callable[[Item], Value], items: Sequence[Item]) -> list[Value]:
    """Apply a function that releases the GIL to each item, in order. Nested calls stay on their own thread.

    The caller works too, so it never waits for threads that are busy with another caller's items.
    """
    if len(items) < 2 or getattr(_this_thread, "is_mapping", False):
        return [function(item) for item in items]
    waiting, values = enumerate(items), {}

    def work() -> None:
        _this_thread.is_mapping = True
        try:
            for index, item in waiting:
                values[index] = function(item)
        finally:
            _this_thread.is_mapping = False
            # After an error, no thread takes another item.
            deque(waiting, maxlen=0)

    helpers = [_pool().submit(work) for _ in range(min(core_count(), len(items)) - 1)]
    work()
    for helper in helpers:
        if not helper.cancel():
            helper.result()
    return [values[index] for index in range(len(items))]


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(max(core_count() - 1, 1), "modelavg-core")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)
