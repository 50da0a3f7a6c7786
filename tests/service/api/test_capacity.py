import asyncio
import os
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from modelavg.errors import LimitError
from modelavg.limits import Limits
from modelavg.tables.readers import LARGEST_JSON_IN_PROCESS_BYTES
from service import parsing
from service.capacity import SMALL_BYTES, Lane, Memory, Room
from service.routes import analyses
from service.studio import Studio
from tests.calls import WAIT, in_process, inline, refused, succeeded
from workers.errors import UnavailableError


def test_a_lane_refuses_those_past_its_queue_or_its_patience_and_recovers():
    async def crowd():
        lane, release = Lane("test", threads=1, most_waiting=1, patience_seconds=0.05), threading.Event()
        running, waiting, extra = (asyncio.create_task(lane.run(release.wait, 10)) for _ in range(3))
        with pytest.raises(UnavailableError, match="Too many"):
            await extra
        with pytest.raises(UnavailableError, match="too long"):
            await waiting
        release.set()
        assert await running
        assert await lane.run(abs, -1) == 1
        assert lane.occupancy == 0
        lane.close()

    asyncio.run(crowd())


def test_memory_admits_a_lone_request_keeps_room_for_small_ones_and_is_given_back():
    memory = Memory(20 * SMALL_BYTES)
    with memory.share() as large, memory.share() as other:
        large.take(30 * SMALL_BYTES)
        with pytest.raises(UnavailableError):
            other.take(1)
        large.resize(18 * SMALL_BYTES)
        with pytest.raises(UnavailableError):
            other.take(SMALL_BYTES)
        other.take(SMALL_BYTES - 1)
    assert memory.held_bytes == 0


def test_a_busy_service_says_when_to_retry_and_stays_healthy(tmp_path, monkeypatch):
    started, release, real = threading.Event(), threading.Event(), analyses.Analysis

    def held(*args):
        started.set()
        release.wait(10)
        return real(*args)

    monkeypatch.setattr(analyses, "Analysis", held)
    request = inline(methods={"ols": {}})
    with in_process(tmp_path, max_running=1, max_waiting_requests=0) as client, ThreadPoolExecutor() as pool:
        first = pool.submit(client.post, "/v1/analyses", json=request)
        assert started.wait(10)
        second = client.post("/v1/analyses", json=request)
        succeeded(client.get("/health"))
        release.set()
        refused(second, 503, "busy")
        assert second.headers["retry-after"]
        succeeded(first.result())


def test_past_the_bound_on_watchers_a_stream_is_refused_and_a_wait_is_skipped(client, monkeypatch):
    monkeypatch.setattr(client.app.state.service, "watchers", Room("watchers", seats=0))
    job = succeeded(client.post("/v1/jobs", json=inline(), headers=WAIT), 202)
    refused(client.get(job["links"]["events"]), 503, "busy")


def die(content, limits):
    os._exit(1)


def test_a_child_process_that_dies_costs_one_clear_refusal():
    with pytest.raises(LimitError, match="CSV or Parquet"):
        parsing._parse(die, b" " * (LARGEST_JSON_IN_PROCESS_BYTES + 1), Limits())
    studio = Studio(1)
    with pytest.raises(UnavailableError, match="Try again"):
        studio.run(os._exit, 1)
    assert studio.run(abs, -1) == 1
    studio.close()
