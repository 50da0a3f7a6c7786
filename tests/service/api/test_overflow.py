"""Concurrent small analyses leave the API's own process, and no caller can tell."""

import multiprocessing
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.calls import ENDLESS, EXAMPLE, columns, csv_file, in_process, inline, refused, succeeded
from tests.processes import eventually


class Crowd:
    """Stands for another request in the small lane, and records what the overflow processes answered."""

    def __init__(self, client, monkeypatch):
        self.client, self.answers = client, []
        service = client.app.state.service
        self.lane = service.small
        offer = service.overflow.offer

        async def recorded(*arguments):
            self.answers.append(await offer(*arguments))
            return self.answers[-1]

        monkeypatch.setattr(service.overflow, "offer", recorded)

    def post(self, path="/v1/analyses", **request):
        with self.lane.seat():
            return self.client.post(path, **request)

    def wait_for_processes(self):
        eventually(lambda: succeeded(self.post(json=inline())) and self.answers[-1], 300)


@pytest.fixture(scope="module")
def crowd(tmp_path_factory):
    with in_process(tmp_path_factory.mktemp("home"), max_running=2) as client, pytest.MonkeyPatch.context() as patch:
        crowd = Crowd(client, patch)
        crowd.wait_for_processes()
        yield crowd


def test_every_kind_of_source_gets_the_same_bytes_from_an_overflow_process(crowd):
    dataset = succeeded(crowd.client.post("/v1/datasets", content=csv_file()), 201)["id"]
    records = [dict(zip(columns(), row, strict=True)) for row in zip(*columns().values(), strict=True)]
    requests = [
        {"json": inline()},
        {"json": inline(2000)},
        {"json": EXAMPLE},
        {"json": inline(data={"records": records})},
        {"json": inline(data={"dataset": dataset})},
        {"files": {"file": csv_file()}, "data": {"response": "y"}},
    ]
    for request in requests:
        offers = len(crowd.answers)
        alone = crowd.client.post("/v1/analyses", **request)
        assert len(crowd.answers) == offers
        assert crowd.post(**request).content == crowd.answers[offers] == alone.content


def test_refusals_jobs_and_other_formats_are_as_ever_in_a_crowd(crowd):
    assert refused(crowd.post(json=inline(response="yy")), 422, "unknown_column")["pointer"] == "/response"
    refused(crowd.post(json=inline(data={"dataset": "none"})), 404)
    assert succeeded(crowd.post(json=ENDLESS), 202)["status"] == "queued"
    assert succeeded(crowd.post("/v1/jobs", json=inline()), 202)["status"] == "queued"
    assert crowd.post("/v1/analyses?format=csv", json=inline()).headers["content-type"].startswith("text/csv")


def test_the_death_of_an_overflow_process_costs_no_request(tmp_path, monkeypatch):
    others = set(multiprocessing.active_children())
    with in_process(tmp_path, max_running=2) as client, ThreadPoolExecutor(4) as threads:
        crowd, expected = Crowd(client, monkeypatch), client.post("/v1/analyses", json=inline()).content
        crowd.wait_for_processes()
        replies = threads.map(lambda _: client.post("/v1/analyses", json=inline()).content, range(60))
        for child in set(multiprocessing.active_children()) - others:
            child.kill()
        assert set(replies) == {expected}
        assert crowd.post(json=inline()).content == expected
        crowd.wait_for_processes()


def test_a_single_core_starts_no_process(tmp_path, monkeypatch):
    others = set(multiprocessing.active_children())
    with in_process(tmp_path, max_running=1) as client:
        succeeded(Crowd(client, monkeypatch).post(json=inline()))
    assert set(multiprocessing.active_children()) <= others
