"""Child processes, for library calls that may crash, or that hold the interpreter's lock throughout.

Children are forked from a server process that has done their imports, so one starts in a few milliseconds.
"""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import TypeVar, TypeVarTuple

Arguments = TypeVarTuple("Arguments")
Value = TypeVar("Value")

_START_METHOD = "spawn" if sys.platform == "win32" else "forkserver"


def preload(*modules: str) -> None:
    """Begin, without waiting, the imports that all children share. Call it before the first child."""
    if sys.platform != "win32":
        from multiprocessing import forkserver

        _shun_working_directory()
        forkserver.set_forkserver_preload(list(modules))
        # On a full disk there is no room for its socket. The first child then tries again.
        with suppress(OSError):
            forkserver.ensure_running()


def start_children(processes: int, prepare: Callable[[], None] | None = None) -> ProcessPoolExecutor:
    _shun_working_directory()
    context = multiprocessing.get_context(_START_METHOD)
    return ProcessPoolExecutor(processes, context, initializer=_begin, initargs=(prepare,))


def read_apart(reader: Callable[[bytes], Value], content: bytes, most_bytes: int | None = None) -> Value:
    """Read in a process of its own, which then gives all of its memory back.

    Raises BrokenProcessPool if it dies, and may raise MemoryError if it asks for more than `most_bytes`.
    """
    # Pickling the content would copy it with the interpreter's lock held, so it goes through a pipe.
    receiver, sender = multiprocessing.Pipe(duplex=False)
    # The order matters: the pool waits for a child that needs `sender` closed, and its own thread closes `receiver`.
    with receiver, start_children(1) as pool, sender:
        reading = pool.submit(_read_from, receiver, reader, most_bytes)
        reading.add_done_callback(lambda _: receiver.close())
        with suppress(BrokenPipeError):
            sender.send_bytes(content)
        return reading.result()


def _shun_working_directory() -> None:
    """Children must not import whatever is there."""
    os.environ["PYTHONSAFEPATH"] = "1"


def _read_from(receiver: Connection, reader: Callable[[bytes], Value], most_bytes: int | None) -> Value:
    # What a library prints as it crashes may quote a user's data.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    _limit_this_process(most_bytes)
    with receiver:
        content = receiver.recv_bytes()
    return reader(content)


def _limit_this_process(most_bytes: int | None) -> None:
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if most_bytes:
            data_pages = int(Path("/proc/self/statm").read_text().split()[5])
            limit = most_bytes + data_pages * resource.getpagesize()
            if not 0 < resource.getrlimit(resource.RLIMIT_DATA)[0] < limit:
                resource.setrlimit(resource.RLIMIT_DATA, (limit, limit))


def _begin(prepare: Callable[[], None] | None) -> None:
    """Leave Ctrl-C to the parent, and end when it does, even if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_after_parent, daemon=True).start()
    if prepare:
        prepare()


def _exit_after_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(0)
