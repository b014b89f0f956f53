"""A dispatcher that has kept up claims arrivals without a lane, while others are at work."""

import pytest
from psycopg.types.json import Jsonb

CROWDED_CLAIM = "SELECT count(*) FROM outbox_claim('webhook_outbox', %s, 9, 999, 0.8, %s)"


@pytest.fixture(autouse=True)
def kept_up(leader):
    assert leader.drain() == []


@pytest.mark.parametrize(("ending", "sent"), [("COMMIT", []), ("ROLLBACK", ["doubtful"])])
def test_a_locked_arrival_is_left_for_later(app, leader, ending, sent):
    app.enqueue("doubtful")
    app.enqueue("other")
    assert app.begin().cancel("doubtful") == 1
    assert leader.drain() == ["other"]

    app.end(ending)
    assert leader.drain() == sent


def test_a_claim_that_rolls_back_loses_no_arrival_and_no_cancellation(app, leader):
    app.enqueue("cancelled")
    app.enqueue("kept")
    assert len(leader.begin().claim()) == 2
    app.cancel("cancelled")
    leader.end("ROLLBACK")

    assert leader.drain() == ["kept"]
    assert app.statuses() == {"cancelled": "cancelled", "kept": "delivered"}


def test_an_arrival_does_not_pass_its_endpoints_backlog(app, leader):
    app.enqueue("old 1")
    app.enqueue("old 2")
    # A crowded dispatcher gives it half its share, and it leaves the line until that send ends.
    assert leader.db.value(CROWDED_CLAIM, leader.token, None) == 1
    app.enqueue("new")

    assert leader.claim() == {}


def test_a_due_retry_goes_before_an_arrival(app, leader):
    app.db.run(
        "SELECT webhook_endpoint_update(endpoint_id, max_in_flight => 1) FROM webhook_endpoints"
    )
    app.enqueue("retry")
    leader.nack(leader.claim())
    assert leader.claim() == {}
    leader.db.run("UPDATE outbox.delivery SET due_at = now()")
    leader.db.run("UPDATE outbox.scheduler SET wakes_at = now() - interval '1 second'")
    app.enqueue("new")

    assert list(leader.claim()) == ["retry"]


def test_a_lane_that_was_held_for_crowding_goes_before_an_arrival(app, leader):
    app.enqueue("old 1")
    app.enqueue("old 2")
    assert leader.db.value(CROWDED_CLAIM, leader.token, Jsonb({"default": 0.8})) == 0
    app.enqueue("new")

    assert sorted(leader.claim()) == ["old 1", "old 2"]


def test_arrivals_take_turns_with_an_endpoint_that_an_ack_has_brought_back(app, leader):
    for _ in range(4):
        app.endpoint("wide")
    for number in range(9):
        app.enqueue(f"deep {number}")
    leader.ack(leader.claim())  # its whole share, so it had left the line
    app.enqueue("wide", tenant="wide")

    claim = "SELECT tenant FROM outbox_claim('webhook_outbox', %s, 4)"
    assert "default" in leader.db.column(claim, leader.token)
