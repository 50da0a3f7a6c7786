"""Small work, where the service's own overhead is most of the time."""

import statistics
import subprocess
from contextlib import suppress
from dataclasses import replace
from functools import partial

import httpx

from benchmarks import data, peers
from benchmarks.harness import Service, connect, inline, median_seconds, request, scratch, serving, timed
from benchmarks.load import Replies
from benchmarks.rows import Row, Rows, against, duration, number, quicker_than
from tests.processes import MODELAVG, Deployment, Mode

CLIENTS = 8
LOAD_SECONDS = 5
LEAST_RATE = 200
STARTS = 3
ROUNDS = 9
ROUND_SECONDS = 1


def three_methods() -> Rows:
    """The two sides take turns, so that a slow spell of the machine falls on both."""
    body, work = request(inline(data.co2())), "Three methods on co2.csv, inline"
    with serving() as service:
        rounds = [
            (service.crowd(body, 1, ROUND_SECONDS).percentile(50), peers.warm("cv.glmnet", data.co2(), 41).seconds)
            for _ in range(ROUNDS)
        ]
        first, _ = _rate(service, body)
        rate, replies = _rate(service, body)
    yield Row(
        work=f"{work}, {CLIENTS} clients",
        ours=f"{number(rate)} requests a second",
        figure=f"99th percentile {duration(replies.percentile(99))}; {number(first)} a second while processes start",
        target=f"{LEAST_RATE} a second",
        met=rate >= LEAST_RATE,
    )
    ours, theirs = map(statistics.median, zip(*rounds, strict=True))
    row, ratios = against(work, ours, "cv.glmnet", theirs, 5), [peer / own for own, peer in rounds]
    yield replace(row, figure=f"{row.figure}; {number(min(ratios))} to {number(max(ratios))} by round")


def _rate(service: Service, body: bytes) -> tuple[float, Replies]:
    elapsed, replies = timed(lambda: service.crowd(body, CLIENTS, LOAD_SECONDS))
    return replies.statuses[200] / elapsed, replies


def report() -> Rows:
    body = request(inline(data.co2()))
    with serving() as service:
        yield quicker_than("HTML report for co2.csv", service.seconds(body, 5, "/v1/analyses?format=html"), 1)


def trivial_job(mode: Mode) -> Rows:
    with serving(mode) as service:
        seconds = service.seconds(request(inline(data.fls(3))), 21, "/v1/jobs")
    yield quicker_than(f"A trivial job, submit to result, {mode} mode", seconds, 0.1)


def first_answer_seconds() -> float:
    def answers() -> bool:
        with suppress(httpx.ConnectError):
            body = {"data": {"example": "co2_simulated"}, "response": "log_co2"}
            return client.post("/v1/analyses", json=body).raise_for_status().is_success
        return False

    with scratch() as home:
        deployment = Deployment(home, "local")
        with connect(deployment.url) as client:
            try:
                return timed(lambda: deployment.api.start().wait_until(answers))[0]
            finally:
                deployment.api.close()


def command_seconds(*arguments: str) -> float:
    return median_seconds(lambda: subprocess.run([*MODELAVG, *arguments], capture_output=True, check=True), STARTS)


def start() -> Rows:
    _, *later = (first_answer_seconds() for _ in range(STARTS + 1))
    yield quicker_than("`modelavg serve`, start to first answer", statistics.median(later), 3)
    yield quicker_than("`modelavg run`, start to answer", command_seconds("run", "--example", "co2_simulated"), 3)
    yield quicker_than("`modelavg --help`", command_seconds("--help"), 0.5)


CASES = {
    "three-methods": three_methods,
    "report": report,
    "job-local": partial(trivial_job, "local"),
    "job-redis": partial(trivial_job, "redis"),
    "start": start,
}
