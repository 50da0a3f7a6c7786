"""What all requests share."""

from functools import lru_cache

from modelavg.threads import core_count
from service.access import Access
from service.capacity import SMALL_BYTES, Lane, Memory, Room
from service.metrics import Metrics
from service.overflow import Overflow
from service.studio import Studio
from workers.jobs import Jobs
from workers.settings import Settings

PATIENCE_SECONDS = 30
KEPT_RESULTS = 8
STORE_THREADS = 64
STORE_PATIENCE_SECONDS = 0.7
"""With the store's own timeout of two seconds, a caller hears within three that it is down."""


class Service:
    def __init__(self, settings: Settings) -> None:
        running, waiting = settings.max_running or core_count(), settings.max_waiting_requests
        half = max(1, running // 2)
        self.limits = settings.limits
        self.access = Access(settings)
        self.jobs = Jobs(settings)
        self.memory = Memory(settings.max_request_memory_bytes)
        self.small = Lane("small", running, waiting, PATIENCE_SECONDS)
        self.large = Lane("large", half, waiting, PATIENCE_SECONDS)
        self.reports = Lane("reports", half, waiting, PATIENCE_SECONDS)
        self.studio = Studio(half)
        self.overflow = Overflow(running, waiting, PATIENCE_SECONDS)
        self.store = Lane("store", STORE_THREADS, waiting, STORE_PATIENCE_SECONDS)
        self.lanes = (self.small, self.overflow, self.large, self.reports, self.store)
        self.watchers = Room("watchers", STORE_THREADS + waiting)
        self.metrics = Metrics([*self.lanes, self.watchers], self.memory)
        self.job_result = lru_cache(KEPT_RESULTS)(self.jobs.result)
        """Each chart and format of a job needs the same Result. Check first that the job still exists."""

    def close(self) -> None:
        for lane in self.lanes:
            lane.close()
        self.jobs.stop()
        self.studio.close()

    def lane_for(self, size_bytes: int) -> Lane:
        return self.small if size_bytes < SMALL_BYTES else self.large
