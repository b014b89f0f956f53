"""A dispatcher that has kept up claims arrivals without a lane, while others are at work."""

import pytest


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
    for reference in "123":
        app.enqueue(reference)
    leader.ack(leader.claim())
    app.enqueue("4")

    assert list(leader.claim(1)) == ["3"]


def test_arrivals_take_turns_while_others_wait(app, leader):
    for _ in range(4):
        app.endpoint("wide")
    for number in range(60):
        app.enqueue(f"deep {number}")
    leader.ack(leader.claim(1))
    for number in range(10):
        app.enqueue(f"wide {number}", tenant="wide")
        rows = leader.db.rows(
            "SELECT delivery_id::text, claim FROM outbox_claim('webhook_outbox', %s, 4)",
            leader.token,
        )
        leader.ack(dict(enumerate(rows)))

    served = "SELECT count(*) FROM webhook_outbox WHERE tenant = 'default' AND status = 'delivered'"
    assert app.db.value(served) >= 10


def test_one_limit_covers_arrivals_and_the_line(app, leader):
    app.endpoint("quiet")
    for reference in "1234":
        app.enqueue(reference)
    leader.ack(leader.claim())
    app.enqueue("new", tenant="quiet")

    assert sorted(leader.claim(2)) == ["3", "new"]
