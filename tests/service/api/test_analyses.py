import gzip
import json

import numpy as np
import pytest

from modelavg.tables.readers import LARGEST_JSON_IN_PROCESS_BYTES
from tests.calls import ENDLESS, JSON, columns, csv_file, inline, refused, succeeded


def analyse(client, request, **params):
    return client.post("/v1/analyses", json=request, params=params)


def test_an_immediate_analysis_finds_the_cause_and_stores_nothing(client):
    before = client.get("/v1/jobs").json()
    result = succeeded(analyse(client, inline(methods={"wals": {}, "lasso": {}, "bma": {}})))
    assert [term["name"] for term in result["comparison"]["terms"] if term["robust"]] == ["a"]
    assert result["job_id"] is None
    assert result["links"] is None
    assert client.get("/v1/jobs").json() == before


def test_every_way_to_send_a_table_gives_the_same_result(client):
    table = columns()
    records = [dict(zip(table, row, strict=True)) for row in zip(*table.values(), strict=True)]
    dataset = succeeded(client.post("/v1/datasets", content=csv_file()), 201)
    zipped = gzip.compress(json.dumps(inline()).encode())
    replies = [
        analyse(client, {"data": {"records": records}, "response": "y"}),
        analyse(client, {"data": {"dataset": dataset["id"]}, "response": "y"}),
        client.post("/v1/analyses", files={"file": ("t.csv", csv_file())}, data={"response": "y"}),
        client.post("/v1/analyses", files={"file": csv_file(), "spec": ("spec.json", b'{"response": "y"}')}),
        client.post("/v1/analyses", content=zipped, headers=JSON | {"Content-Encoding": "gzip"}),
    ]
    expected = succeeded(analyse(client, inline()))
    assert [succeeded(reply) for reply in replies] == [expected] * len(replies)


def test_a_form_takes_a_spec_and_reading_options(client):
    text = csv_file().replace(b",", b";").replace(b".", b",")
    form = {"response": "y", "spec": '{"methods": {"ols": {}}}'}
    reply = client.post("/v1/analyses?delimiter=;&decimal=,", files={"file": text}, data=form)
    assert succeeded(reply)["ols"] == succeeded(analyse(client, inline(methods={"ols": {}})))["ols"]


def test_a_large_json_body_is_parsed_and_refused_like_a_small_one(client):
    request = inline(60_000, methods={"ols": {}})
    assert len(json.dumps(request, separators=(",", ":"))) > LARGEST_JSON_IN_PROCESS_BYTES
    y, *others = request["data"]["columns"].values()
    expected, *_ = np.linalg.lstsq(np.column_stack([np.ones(len(y)), *others]), y)
    rows = succeeded(analyse(client, request))["ols"]["coefficients"]
    np.testing.assert_allclose([row["estimate"] for row in rows], expected, rtol=1e-8)
    assert refused(analyse(client, request | {"sed": 1}), 422, "unknown_field")["pointer"] == "/sed"


def test_the_resolved_spec_can_be_sent_again(client):
    first = succeeded(analyse(client, inline()))
    assert succeeded(analyse(client, first["spec"] | {"data": inline()["data"]})) == first


@pytest.mark.parametrize(
    ("format", "media_type", "mark"),
    [
        ("html", "text/html", b"<!doctype html>"),
        ("csv", "text/csv", b"(Intercept)"),
        ("xlsx", "application/vnd.openxmlformats", b"PK"),
        ("latex", "application/x-tex", b"\\begin{"),
        ("markdown", "text/markdown", b"|"),
    ],
)
def test_formats(client, format, media_type, mark):
    reply = analyse(client, inline(methods={"wals": {}}), format=format)
    assert reply.headers["content-type"].startswith(media_type)
    assert mark in reply.content
    assert reply.headers["content-security-policy"].startswith("default-src 'none'")


def test_one_table_can_be_picked(client):
    assert b"robability" in analyse(client, inline(), format="csv", table="bma_models").content
    refused(analyse(client, inline(), table="bma_models"), 422)


def test_sampling_is_a_job(client):
    reply = analyse(client, ENDLESS)
    job = succeeded(reply, 202)
    assert job["status"] == "queued"
    assert reply.headers["location"] == f"/v1/jobs/{job['id']}"
    assert int(reply.headers["retry-after"]) > 0


def test_a_wait_that_runs_out_gives_the_job(client):
    reply = client.post("/v1/analyses", json=ENDLESS, headers={"Prefer": "handling=strict, wait=0.05"})
    assert succeeded(reply, 202)["status"] == "queued"


def test_an_idempotency_key_gives_the_first_job_and_only_for_the_same_request(client):
    key = {"Idempotency-Key": "once"}
    first = succeeded(client.post("/v1/jobs", json=inline(), headers=key), 202)
    assert succeeded(client.post("/v1/jobs", json=inline(), headers=key), 202)["id"] == first["id"]
    refused(client.post("/v1/jobs", json=inline(seed=1), headers=key), 422, "idempotency_key_reused")
    refused(client.post("/v1/jobs", json=inline(41), headers=key), 422, "idempotency_key_reused")
