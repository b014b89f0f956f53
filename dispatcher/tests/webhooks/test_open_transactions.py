"""An operator never waits for a producer, and what that producer commits is never stranded."""

import pytest


@pytest.fixture
def producer(db, connect):
    db.run("SET lock_timeout = '10s'")
    connection = connect()
    connection.run("BEGIN")
    return connection


def test_a_late_commit_is_sent(receiver, endpoint, enqueue, dispatcher, until, producer):
    endpoint()
    dispatcher()
    [late] = enqueue(on=producer)
    enqueue(1000)
    until("status = 'delivered'", 1000)
    producer.run("COMMIT")
    until("status = 'delivered'", 1001)
    assert [request.id for request in receiver.requests[1000:]] == [late]


def test_it_follows_what_became_of_the_endpoint(
    db, receiver, endpoint, enqueue, dispatcher, until, producer
):
    ids = {}
    for fate in ("moved", "deleted", "paused", "paused-deleted", "disabled"):
        ids[fate] = endpoint(f"/{fate}", tenant=fate).endpoint_id
        enqueue(tenant=fate, on=producer)
        enqueue(2, tenant=fate, ordering_key="k", on=producer)
    dispatcher()
    db.run("SELECT webhook_endpoint_update(%s, %s)", ids["moved"], receiver.url("/new"))
    db.run("SELECT webhook_endpoint_delete(%s)", ids["deleted"])
    db.run("SELECT webhook_endpoint_pause(%s)", ids["paused"])
    db.run("SELECT webhook_endpoint_pause(%s)", ids["paused-deleted"])
    enqueue(tenant="paused-deleted")
    receiver.script("/disabled", 410, 200)
    enqueue(tenant="disabled")
    until("status = 'dead'")
    db.run("SELECT webhook_endpoint_delete(%s)", ids["paused-deleted"])

    producer.run("COMMIT")
    until("tenant = 'moved' AND status = 'delivered'", 3)
    until("tenant LIKE '%deleted' AND status = 'cancelled'", 7)
    until("tenant = 'disabled' AND status = 'dead'", 4)
    assert [request.path for request in receiver.requests] == ["/disabled"] + ["/new"] * 3

    db.run("SELECT webhook_endpoint_unpause(%s)", ids["paused"])
    db.run("SELECT webhook_endpoint_enable(%s)", ids["disabled"])
    assert db.value("SELECT webhook_endpoint_backfill(%s)", ids["disabled"]) == 4
    until("status = 'delivered'", 10)


def test_what_commits_after_a_backfill_is_sent_once(
    db, receiver, endpoint, enqueue, dispatcher, until, producer
):
    endpoint_id, _ = endpoint()
    receiver.script("/hook", 410, 200)
    enqueue()
    dispatcher()
    until("status = 'dead'")
    enqueue(on=producer)
    db.run("SELECT webhook_endpoint_enable(%s)", endpoint_id)
    assert db.value("SELECT webhook_endpoint_backfill(%s)", endpoint_id) == 1
    producer.run("COMMIT")
    db.run("SELECT webhook_endpoint_backfill(%s)", endpoint_id)  # a claim may get there first
    until("status = 'delivered'", 2)
    assert len(receiver.requests) == 3


def test_an_operators_open_transaction_stops_nothing(
    db, connect, receiver, endpoint, enqueue, dispatcher, until
):
    endpoint_id, _ = endpoint()
    receiver.script("/hook", 410, 200)
    db.configure("webhook.retry_schedule", "10ms")
    db.run("SET lock_timeout = '10s'")
    operator = connect()
    operator.run("BEGIN")
    operator.run("SELECT webhook_endpoint_update(%s, max_in_flight => 1)", endpoint_id)
    enqueue(3)
    dispatcher()
    assert len(until("status = 'delivered'", 3)) == 3


def test_deleting_a_busy_endpoint_leaves_nothing_pending(
    db, receiver, endpoint, enqueue, dispatcher, until
):
    ids = [endpoint(f"/{n}").endpoint_id for n in range(5)]
    enqueue(1000)
    dispatcher()
    receiver.wait_for(200, timeout=30)
    for endpoint_id in ids:
        db.run("SELECT webhook_endpoint_delete(%s)", endpoint_id)
    ended = until("status IN ('delivered', 'cancelled')", 5000)
    assert sum(delivery.status == "delivered" for delivery in ended) == len(receiver.requests)
