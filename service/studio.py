"""The processes that draw charts, since the renderer holds the interpreter's lock and would stall every request."""

from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import cached_property

from modelavg.isolation import Arguments, Value, start_children
from workers.errors import UnavailableError


class Studio:
    """The processes start with the first chart and stay, since the renderer is slow to load."""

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
