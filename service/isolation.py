"""Child processes for library calls that hold the interpreter's lock throughout, and would stall every request."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import cached_property
from multiprocessing.connection import Connection
from typing import TypeVar, TypeVarTuple

from modelavg.errors import LimitError
from workers.errors import UnavailableError

Arguments = TypeVarTuple("Arguments")
Value = TypeVar("Value")

LARGEST_IN_PROCESS_BYTES = 4_000_000
"""Reading this much takes a few hundredths of a second."""


def read_apart(reader: Callable[[bytes], Value], content: bytes) -> Value:
    """Read a large body in a process of its own, which then gives all of its memory back."""
    # Pickling the body would copy it with the interpreter's lock held, so it goes through a pipe.
    receiver, sender = multiprocessing.Pipe(duplex=False)
    try:
        with start_children(1) as pool, receiver, sender:
            reading = pool.submit(_read_from, receiver, reader)
            reading.add_done_callback(lambda _: receiver.close())
            sender.send_bytes(content)
            return reading.result()
    except (BrokenProcessPool, BrokenPipeError, MemoryError):
        message = "The reader ran out of memory or crashed. Send the table as a CSV or Parquet file."
        raise LimitError("body_too_large", message, "/data") from None


def _read_from(receiver: Connection, reader: Callable[[bytes], Value]) -> Value:
    with receiver:
        content = receiver.recv_bytes()
    return reader(content)


class Studio:
    """The processes that draw charts. They start with the first chart and stay, since the renderer is slow to load."""

    def __init__(self, processes: int) -> None:
        self._processes = processes

    @cached_property
    def _pool(self) -> ProcessPoolExecutor:
        return start_children(self._processes)

    def run(self, work: Callable[[*Arguments], Value], *arguments: *Arguments) -> Value:
        try:
            return self._pool.submit(work, *arguments).result()
        except BrokenProcessPool:
            self.close()
            raise UnavailableError("renderer_stopped", "The process that draws charts stopped. Try again.") from None

    def close(self) -> None:
        if pool := vars(self).pop("_pool", None):
            pool.shutdown(cancel_futures=True)


def start_children(processes: int, prepare: Callable[[], None] | None = None) -> ProcessPoolExecutor:
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["service.parsing", "modelavg.result"])
    return ProcessPoolExecutor(processes, context, initializer=_begin, initargs=(prepare,))


def _begin(prepare: Callable[[], None] | None) -> None:
    """Leave Ctrl-C to the server, and end when it does, even if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_after_parent, daemon=True).start()
    if prepare:
        prepare()


def _exit_after_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(0)
