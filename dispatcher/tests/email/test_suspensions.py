"""Suspensions that come in a less tidy form than one reply to everything."""

import asyncio
import itertools
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.leader import Leader
from harness.waiting import wait_until

SUSPENDED = "550 5.7.1 On ice"


def receipts(db, count, first=1):
    db.run(
        "SELECT email_enqueue('u' || n || '@d' || n || '.example', 'Receipt', 'Hi')"
        " FROM generate_series(%s::integer, %s::integer) AS n",
        *(first, first + count - 1),
    )


def is_failing(db):
    return db.value("SELECT count(trouble) FROM outbox_status")


def count(db, status):
    return db.value("SELECT count(*) FROM email_outbox WHERE status = %s", status)


def test_emails_that_all_have_the_same_to(db, enqueue, relay, dispatcher):
    relay.on_rcpt = lambda _: SUSPENDED
    for n in range(50):
        enqueue("archive@shop.example", bcc=[f"u{n}@d{n}.example"])
    dispatcher(SMTP_URL=relay.url)
    wait_until(lambda: is_failing(db))
    assert count(db, "dead") == 0


def test_a_relay_that_hangs_up_after_twenty_refusals(db, enqueue, relay, dispatcher):
    errors = Counter()

    def on_rcpt(address):
        email = address.partition("@")[2]  # each has a domain of its own
        errors[email] += 1
        return SUSPENDED if errors[email] % 21 else "421 4.7.0 Too many errors"

    relay.on_rcpt = on_rcpt
    for n in range(10):
        enqueue(f"u0@d{n}.example", bcc=[f"u{k}@d{n}.example" for k in range(1, 21)])
    dispatcher(SMTP_URL=relay.url)
    wait_until(lambda: is_failing(db) and len(relay.rcpts) > 6 * 21 and not count(db, "sending"))
    assert count(db, "dead") == 0


def test_one_reply_for_the_emails_under_way_and_another_for_the_next(db, relay, dispatcher):
    numbers = itertools.count(1)

    async def on_data(_):
        if next(numbers) <= 20:
            return None
        relay.on_mail = lambda *_: SUSPENDED
        await asyncio.sleep(0.1)
        return "554 5.7.0 Not taken"

    relay.on_data = on_data
    receipts(db, 100)
    dispatcher(SMTP_URL=relay.url)
    wait_until(lambda: is_failing(db) and count(db, "dead") + count(db, "sending") == 0)
    assert (count(db, "delivered"), db.value("SELECT sum(attempts) FROM email_outbox")) == (20, 20)


def test_a_bad_address_in_other_words_comes_back_only_once(db, enqueue, relay, dispatcher):
    relay.on_rcpt = lambda to: "550 5.1.2 No domain" if "odd" in to else "550 5.1.1 No such user"
    enqueue("odd@odd.example")
    receipts(db, 6)
    dispatcher(SMTP_URL=relay.url)
    wait_until(lambda: is_failing(db))
    assert 1 <= relay.rcpts.count("odd@odd.example") <= 2


def test_a_refusal_and_then_no_login(db):
    receipts(db, 1)
    leader = Leader(db, "email_outbox")
    leader.answer(554, stage="dot", response="5.7.0 Not taken")
    assert count(db, "dead") == 1
    receipts(db, 1, first=2)
    leader.answer(535, stage="auth", response="5.7.8 Account disabled")
    assert count(db, "pending") == 2


@pytest.mark.parametrize("passes", [1, 2])
def test_an_email_that_passes_condemns_only_so_many(db, relay, dispatcher, passes):
    relay.on_rcpt = lambda to: None if to.startswith("good") else SUSPENDED
    receipts(db, 400)
    dispatcher(SMTP_URL=relay.url)
    wait_until(lambda: is_failing(db))
    db.run("SELECT email_enqueue('good@one.example', 'Receipt', 'Hi', priority => 'high')")
    wait_until(lambda: count(db, "dead") > 100 and is_failing(db))
    if passes == 1:
        assert 180 < count(db, "dead") <= 220
    else:
        db.run("SELECT email_enqueue('good@two.example', 'Receipt', 'Hi', priority => 'high')")
        wait_until(lambda: count(db, "dead") == 400)


def test_a_suppression_that_waits_for_the_bounce_outlives_it(db, connect):
    receipts(db, 1)
    leader, operator = Leader(db, "email_outbox"), connect()
    bounce = {"stage": "rcpt", "response": "5.1.1 No such user"}
    claimed = leader.claim()
    with ThreadPoolExecutor() as thread, db.transaction():
        leader.report(claimed, 550, **bounce)
        asked = thread.submit(operator.value, "SELECT email_suppress('u1@d1.example', 'asked')")
        wait_until(lambda: db.value("SELECT count(*) FROM pg_locks WHERE NOT granted"))
    assert asked.result() is False
    for n in (2, 3):
        receipts(db, 1, first=n)
        leader.answer(550, **bounce)
    assert db.column("SELECT address FROM email_suppressions") == ["u1@d1.example"]
