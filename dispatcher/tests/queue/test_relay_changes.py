"""An operator changes relays while their email is under way, or lent to a fallback."""

import pytest
from psycopg.types.json import Jsonb

TENANTS = 20  # more than one claim sees to
DOWN = {"stage": "connect", "error": "timeout", "ms": 60_000}
TAKEN = {"stage": "dot", "code": 250}
PAUSE_ALL = "SELECT email_relay_pause(name, tenant => tenant) FROM email_relays WHERE name = 'own'"


@pytest.fixture
def role():
    return "email_outbox"


@pytest.fixture
def answer(db, leader):
    """Reports the same facts of some claimed emails. No probe follows, however slow the test."""

    def report(claimed, facts):
        results = [
            {"delivery_id": r.delivery_id, "claim": r.claim} | facts for r in claimed.values()
        ]
        leader.call("outbox_nack('email_outbox', %s)", Jsonb(results))
        db.run(
            "UPDATE outbox.destination_state SET blocked_until = now() + interval '1 hour'"
            " WHERE backoff IS NOT NULL"
        )

    return report


def tenants_go_down(app, leader, answer, fallback):
    app.call("email_relay_create('spare', connections => 1)")
    for n in range(TENANTS):
        create = "email_relay_create('own', 'smtp://u:p@127.0.0.1:9', %s, fallback => %s)"
        app.call(create, f"t{n}", fallback)
        app.enqueue(f"first of {n}", tenant=f"t{n}")
        app.enqueue(f"second of {n}", tenant=f"t{n}")
    answer(leader.claim(), DOWN)


def test_a_pause_holds_what_was_lent_twice_over(app, leader, answer):
    tenants_go_down(app, leader, answer, fallback="default")
    app.call("email_relay_update('default', fallback => 'spare', connections => 1)")
    by_default = leader.claim()
    for _ in range(20):
        assert not leader.claim()
    answer(by_default, DOWN)
    for _ in range(3):
        answer(leader.claim(), TAKEN)
    assert "delivered" in app.statuses().values()
    app.db.run(PAUSE_ALL)
    assert not any(leader.claim() for _ in range(40))


def test_and_what_is_lent_before_it_commits(app, leader, answer):
    tenants_go_down(app, leader, answer, fallback="spare")
    app.begin().db.run(PAUSE_ALL)
    under_way = leader.claim() | leader.claim() | leader.claim()
    app.end()
    assert under_way
    answer(under_way, {"stage": "mail", "error": "disconnected", "reused": True})
    assert not any(leader.claim() for _ in range(20))


def test_deleting_a_fallback_ends_nobody_elses_email(app, leader, answer):
    tenants_go_down(app, leader, answer, fallback="spare")
    app.begin().call("email_relay_delete('spare')")
    under_way = leader.claim() | leader.claim() | leader.claim()
    app.end()
    answer(under_way, TAKEN)
    assert not any(leader.claim() for _ in range(20))
    assert set(app.statuses().values()) == {"delivered", "pending"}


def test_nor_one_that_it_refused_before_it_was_found_at_fault(app, leader, answer):
    app.call("email_relay_create('spare')")
    app.call("email_relay_update('default', fallback => 'spare')")
    app.enqueue("lent")
    answer(leader.claim(), DOWN)
    answer(leader.claim(), {"stage": "dot", "code": 554, "response": "5.7.0 On ice"})
    app.enqueue("its own", relay="spare")
    answer(leader.claim(), {"stage": "auth", "code": 535, "response": "5.7.8 Closed"})
    app.call("email_relay_delete('spare')")
    app.call("email_relay_update('default')")
    assert leader.drain() == ["lent"]


def test_a_paused_relay_takes_back_only_its_own(app, leader, answer):
    app.call("email_relay_create('last', connections => 1)")
    app.call("email_relay_create('first')")
    app.call("email_relay_create('middle', fallback => 'last')")
    app.call("email_relay_update('first', fallback => 'middle')")
    app.enqueue("keeps the last busy", relay="last")
    busy = leader.claim()
    for n in range(3):
        app.enqueue(f"lent {n}", relay="first")
    answer(leader.claim(), DOWN)
    answer(leader.claim(), DOWN)
    assert not leader.claim()
    app.call("email_relay_update('middle')")  # as it is probed, it passes the others on
    answer(leader.claim(), DOWN)
    app.call("email_relay_pause('middle')")
    answer(busy, TAKEN)
    assert sorted(leader.drain()) == ["lent 0", "lent 1", "lent 2"]


def test_a_deleted_relays_own_dead_letters_are_announced(db, app, leader):
    app.call("outbox_subscribe('http://127.0.0.1:9/hook')")
    app.call("email_relay_create('old')")
    app.enqueue("late", relay="old")
    app.call("email_relay_delete('old')")
    assert not leader.drain()
    assert db.column("SELECT event_type FROM webhook_outbox") == ["outbox.dead_letter"]


@pytest.mark.parametrize(
    "refusal",
    [
        {"stage": "auth", "code": 535, "response": "5.7.8 Wrong password"},
        {"stage": "dot", "code": 554, "response": "5.7.0 On ice"},
    ],
)
def test_the_old_logins_refusal_does_not_count(app, leader, answer, refusal):
    app.call("email_relay_update('default', 'smtp://shop:old@127.0.0.1:9')")
    app.enqueue("receipt")
    under_way = leader.claim()
    app.call("email_relay_update('default', 'smtp://shop:new@127.0.0.1:9')")
    assert not leader.claim()
    answer(under_way, refusal)
    assert leader.drain() == ["receipt"]


def test_two_tenants_may_use_one_message_id(app, leader):
    raw = b"From: shop@example.com\r\nTo: ann@example.com\r\nMessage-ID: <1@example.com>\r\n\r\nHi"
    for tenant in ("a", "b"):
        enqueue = "email_enqueue_raw(%s, '{ann@example.com}', tenant => %s, reference => %s)"
        app.call(enqueue, raw, tenant, tenant)
    leader.drain()
    complaint = {"event": "spamreport", "email": "ann@example.com", "smtp-id": "<1@example.com>"}
    app.begin().call("set_config('outbox.tenant', 'a', TRUE)")
    assert app.call("email_report_from('sendgrid', %s)", Jsonb([complaint])) == 1
