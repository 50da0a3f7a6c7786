"""The LASSO and WALS on stored data sets."""

from functools import partial

from benchmarks import data, peers
from benchmarks.harness import request, serving
from benchmarks.rows import Rows, against, duration, quicker_than

FACTORS = {(1_000, 100): 10, (10_000, 200): 10, (100_000, 50): 10, (200, 2_000): 2}


def stored_seconds(method: str, rows: int, candidates: int, **options: object) -> float:
    with serving() as service:
        return service.brief_seconds(
            request(service.store(data.equicorrelated(rows, candidates)), methods={method: options})
        )


def lasso(rows: int, candidates: int) -> Rows:
    table = data.equicorrelated(rows, candidates)
    times = {
        "cv.glmnet": peers.warm("cv.glmnet", table, runs=7).seconds,
        "LassoCV": min(peers.warm("LassoCV", table, runs=3, jobs=jobs).seconds for jobs in (1, -1)),
    }
    faster, slower = sorted(times, key=times.__getitem__)
    work, name = f"Cross-validated LASSO, {rows:,} by {candidates:,}", f"{slower} {duration(times[slower])}; {faster}"
    yield against(work, stored_seconds("lasso", rows, candidates), name, times[faster], FACTORS[rows, candidates])


def elastic_net() -> Rows:
    for rows, candidates in ((1_000, 100), (200, 2_000)):
        peer = peers.warm("cv.glmnet", data.equicorrelated(rows, candidates), runs=7, alpha=0.5).seconds
        ours = stored_seconds("lasso", rows, candidates, l1_ratio=0.5)
        yield against(f"Cross-validated elastic net, {rows:,} by {candidates:,}", ours, "cv.glmnet", peer, 2)


def wals() -> Rows:
    yield quicker_than("WALS, 100,000 by 50", stored_seconds("wals", 100_000, 50), 0.1)


CASES = {
    **{"lasso-{}x{}".format(*shape): partial(lasso, *shape) for shape in FACTORS},
    "elastic-net": elastic_net,
    "wals": wals,
}
