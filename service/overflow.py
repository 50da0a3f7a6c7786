"""Processes that take small analyses off a crowded API. Those are mostly Python, so threads would share one core."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress

from modelavg.isolation import Arguments, Value, start_children
from modelavg.warmup import settle_in
from service.capacity import Queue

MOST_PROCESSES = 4
"""The API's own share of each request keeps it from feeding more."""


class Overflow(Queue):
    """The processes start with the first offer of work, and stay. Use it only on the event loop."""

    def __init__(self, cores: int, most_waiting: int, patience_seconds: float) -> None:
        self._processes = min(cores, MOST_PROCESSES)
        # Each process has its next piece of work at hand.
        super().__init__("overflow", 2 * self._processes, most_waiting, patience_seconds)
        self._pool: ProcessPoolExecutor | None = None
        self._starting: asyncio.Task[None] | None = None

    async def offer(self, work: Callable[[*Arguments], Value], *arguments: *Arguments) -> Value | None:
        """None leaves the work to the caller: there is only one core, the processes are starting, or one has died."""
        if not (pool := self._pool):
            if self._processes > 1 and (not self._starting or self._starting.done()):
                self._starting = asyncio.create_task(asyncio.to_thread(self._start))
            return None
        try:
            async with self.turn():
                return await asyncio.wrap_future(pool.submit(work, *arguments))
        except BrokenProcessPool:
            self._pool = None if self._pool is pool else self._pool
            return None

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)

    def _start(self) -> None:
        pool = start_children(self._processes, settle_in)
        with suppress(BrokenProcessPool):
            # A pool starts a process for each call that finds none idle.
            list(pool.map(abs, range(self._processes)))
            self._pool = pool
