"""Back-pressure: bounded threads for blocking work, and a bound on the memory that requests hold."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, contextmanager
from functools import partial
from typing import ParamSpec, TypeVar

from workers.errors import UnavailableError

Arguments = ParamSpec("Arguments")
Value = TypeVar("Value")

SMALL_BYTES = 1_000_000
"""Work on less than this takes milliseconds, so it is kept from waiting behind larger work."""


class Room:
    """A bound on the requests that do one thing at once. Use it only on the event loop."""

    def __init__(self, name: str, seats: int) -> None:
        self.name = name
        self.occupancy = 0
        self._seats = seats

    @contextmanager
    def seat(self) -> Iterator[None]:
        if self.occupancy >= self._seats:
            raise _busy("Too many requests are waiting (MODELAVG_MAX_WAITING_REQUESTS).")
        self.occupancy += 1
        try:
            yield
        finally:
            self.occupancy -= 1


class Queue(Room):
    """Turns at one kind of work. A caller who would wait too long is refused."""

    def __init__(self, name: str, at_once: int, most_waiting: int, patience_seconds: float) -> None:
        super().__init__(name, at_once + most_waiting)
        self._patience_seconds = patience_seconds
        self._turns = asyncio.Semaphore(at_once)

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        with self.seat():
            try:
                # A timer costs more than the turn itself, so it is set only for a wait.
                async with asyncio.timeout(self._patience_seconds if self._turns.locked() else None):
                    await self._turns.acquire()
            except TimeoutError:
                raise _busy("The request waited too long for its turn.") from None
            try:
                yield
            finally:
                self._turns.release()


class Lane(Queue):
    """Threads for one kind of blocking work."""

    def __init__(self, name: str, threads: int, most_waiting: int, patience_seconds: float) -> None:
        super().__init__(name, threads, most_waiting, patience_seconds)
        # In one pool, idle threads take work by turns and wake one another. The one used last is a tenth quicker.
        self._threads = [ThreadPoolExecutor(1, f"lane-{name}") for _ in range(threads)]
        self._idle = self._threads.copy()

    async def run(self, work: Callable[Arguments, Value], *args: Arguments.args, **kwargs: Arguments.kwargs) -> Value:
        async with self.turn():
            thread = self._idle.pop()
            try:
                return await asyncio.get_running_loop().run_in_executor(thread, partial(work, *args, **kwargs))
            finally:
                self._idle.append(thread)

    def close(self) -> None:
        for thread in self._threads:
            thread.shutdown(wait=False, cancel_futures=True)


class Memory:
    """Counts the bytes of the bodies and tables that requests hold. Use it only on the event loop."""

    def __init__(self, most_bytes: int) -> None:
        self.most_bytes = most_bytes
        self.held_bytes = 0

    @contextmanager
    def share(self) -> Iterator["Share"]:
        share = Share(self)
        try:
            yield share
        finally:
            self.held_bytes -= share.held_bytes


class Share:
    """One request's part of the memory."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self.held_bytes = 0

    def check_room(self, size: int) -> None:
        """A request that is alone always fits, and large ones leave a tenth of the room to small ones."""
        memory = self._memory
        room = memory.most_bytes * (1 if self.held_bytes + size < SMALL_BYTES else 0.9)
        if memory.held_bytes > self.held_bytes and memory.held_bytes + size > room:
            raise _busy("Other requests hold all the memory set aside (MODELAVG_MAX_REQUEST_MEMORY_BYTES).")

    def take(self, size: int) -> None:
        self.check_room(size)
        self.held_bytes += size
        self._memory.held_bytes += size

    def resize(self, size: int) -> None:
        self._memory.held_bytes -= self.held_bytes
        self.held_bytes = 0
        self.take(size)


def _busy(cause: str) -> UnavailableError:
    return UnavailableError("busy", f"The service is busy. {cause} Try again shortly.")
