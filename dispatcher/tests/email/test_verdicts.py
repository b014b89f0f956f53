"""Whose fault a refusal is, against a real SMTP server."""

import asyncio
import itertools
import time

import pytest

from harness.waiting import wait_until


def emails(db, count, subject="Hello", name="u"):
    db.run(
        "SELECT email_enqueue(%s::text || n || '@example.com', %s, 'Hi')"
        " FROM generate_series(1, %s) AS n",
        name,
        subject,
        count,
    )


def trouble(db):
    return db.value("SELECT trouble FROM outbox_status WHERE role = 'email_outbox'")


def count(db, status):
    return db.value("SELECT count(*) FROM email_outbox WHERE status = %s", status)


@pytest.mark.parametrize(
    ("hook", "reply"),
    [
        ("on_data", "554 Message rejected: Sending paused for this account"),
        ("on_data_command", "550 5.7.0 too many emails per second"),
        ("on_rcpt", "550 5.7.64 TenantAttribution"),
        ("on_rcpt", "550 5.1.8 bad outbound sender"),
        ("on_mail", "451 4.7.500 Server busy"),
    ],
)
def test_a_refused_account_is_an_outage(db, settled, relay, dispatcher, hook, reply):
    refusals = []
    setattr(relay, hook, lambda *_: refusals.append(reply) or reply)
    emails(db, 100)
    dispatcher(SMTP_URL=relay.url)
    wait_until(lambda: trouble(db), 30)
    assert db.value("SELECT sum(attempts) FROM email_outbox") == count(db, "dead") == 0
    assert len(refusals) < 30
    assert db.value("SELECT value FROM outbox_metrics() WHERE metric = 'outbox_relay_failing'") == 1

    setattr(relay, hook, lambda *_: None)
    assert {(row.status, row.attempts) for row in settled()} == {("delivered", 1)}
    assert len(relay.mails) == 100 and trouble(db) is None


@pytest.mark.parametrize("hook", ["on_rcpt", "on_data"])
def test_so_is_a_suspension_in_the_middle_of_a_quick_run(db, settled, relay, dispatcher, hook):
    setattr(relay, hook, lambda *_: "554 5.7.0 On ice" if len(relay.mails) >= 500 else None)
    emails(db, 1500)
    dispatcher(SMTP_URL=relay.url)
    wait_until(lambda: trouble(db))

    setattr(relay, hook, lambda *_: None)
    assert {(row.status, row.attempts) for row in settled(60)} == {("delivered", 1)}
    assert len(relay.mails) == 1500


def test_so_is_one_that_begins_while_the_relay_takes_its_time(db, settled, relay, dispatcher):
    numbers = itertools.count(1)

    async def slow_over_the_last(_):
        number = next(numbers)
        await asyncio.sleep(0.5 if number == 10 else 0)
        return "554 5.7.0 On ice" if number > 10 else None

    relay.on_data = slow_over_the_last
    emails(db, 100)
    dispatcher(SMTP_URL=relay.url)
    wait_until(lambda: count(db, "delivered") == 10 and trouble(db))

    relay.on_data = lambda _: None
    assert {(row.status, row.attempts) for row in settled()} == {("delivered", 1)}


def test_a_throttle_that_lets_some_through_kills_none(db, settled, relay, dispatcher):
    def ten_a_second(_):
        recent = sum(mail.time > time.time() - 1 for mail in relay.mails)
        return "550 5.7.0 langsamer bitte" if recent >= 10 else None

    relay.on_data = ten_a_second
    emails(db, 35)
    dispatcher(SMTP_URL=relay.url)
    wait_until(lambda: len(relay.mails) == 35, 30)
    assert {row.status for row in settled()} == {"delivered"}


def test_a_bad_template_ends_once_another_email_passes(db, settled, relay, dispatcher):
    relay.on_data = lambda mail: "554 5.7.1 content refused" if b"Win" in mail.raw else None
    emails(db, 100, "Win")
    emails(db, 5, "Receipt", "good")
    dispatcher(SMTP_URL=relay.url)
    settled()
    assert (count(db, "dead"), count(db, "delivered"), trouble(db)) == (100, 5, None)


def emails_to_seven_domains(db):
    db.run(
        "SELECT email_enqueue('u' || n || '@d' || mod(n, 7) || '.example', 'Hello', 'Hi')"
        " FROM generate_series(1, 200) AS n"
    )


@pytest.mark.parametrize(
    ("hook", "reply"),
    [
        ("on_rcpt", "550 5.1.1 <{}>: Recipient address rejected: account suspended"),
        ("on_data_command", "552 5.3.4 Monthly sending quota exceeded; account suspended"),
    ],
)
def test_no_code_hides_a_suspension(db, settled, relay, dispatcher, hook, reply):
    setattr(relay, hook, lambda *what: reply.format(*what))
    emails_to_seven_domains(db)
    dispatcher(SMTP_URL=relay.url)
    wait_until(lambda: trouble(db), 30)
    assert count(db, "dead") == db.value("SELECT count(*) FROM email_suppressions") == 0

    setattr(relay, hook, lambda *_: None)
    assert {(row.status, row.attempts) for row in settled()} == {("delivered", 1)}


def test_bad_addresses_bounce_once_another_email_passes(db, settled, relay, dispatcher):
    relay.on_rcpt = lambda address: None if "good" in address else "550 5.1.1 No such user"
    emails_to_seven_domains(db)
    dispatcher(SMTP_URL=relay.url)
    wait_until(lambda: trouble(db), 30)
    emails(db, 1, name="good")
    settled()
    assert (count(db, "dead"), count(db, "delivered"), trouble(db)) == (200, 1, None)
    assert db.value("SELECT count(*) FROM email_suppressions") == 200


def test_a_list_of_bounces_is_no_outage(db, settled, relay, dispatcher):
    relay.on_rcpt = lambda _: "550 5.1.1 No such user"
    emails(db, 200)
    dispatcher(SMTP_URL=relay.url)
    settled()
    assert (count(db, "dead"), len(relay.rcpts), trouble(db)) == (200, 200, None)


@pytest.mark.parametrize(
    ("hook", "reply", "copies"),
    [
        ("on_rcpt", "550 5.7.1 recipient rate limit exceeded", 10),
        ("on_data", "552 Quota exceeded", 1),
        ("on_data", "554 5.7.1 content refused", 1),
    ],
)
def test_one_culprit_ends_alone(db, enqueue, settled, relay, dispatcher, hook, reply, copies):
    setattr(relay, hook, lambda what: reply if "culprit" in str(what) else None)
    for _ in range(copies):
        enqueue("culprit@example.com")
    dispatcher(SMTP_URL=relay.url)
    assert [(row.status, row.attempts) for row in settled()] == [("dead", 1)] * copies
    assert trouble(db) is None
    enqueue(tenant="other", priority="high")
    relay.wait_for(1)


@pytest.mark.parametrize("hook", ["on_rcpt", "on_data"])
def test_too_many_recipients_go_in_another_transaction(enqueue, settled, relay, dispatcher, hook):
    def is_full(what):
        if hook == "on_data":
            return len(what.recipients) > 2
        return len(set(relay.rcpts[: relay.rcpts.index(what)]) - set(delivered())) >= 2

    def delivered():
        return sorted(address for mail in relay.mails for address in mail.recipients)

    setattr(relay, hook, lambda what: "552 5.5.3 Too many recipients" if is_full(what) else None)
    addresses = [f"u{n}@example.com" for n in range(5)]
    enqueue(addresses[0], bcc=addresses[1:])
    dispatcher(SMTP_URL=relay.url)
    assert {(row.status, row.attempts) for row in settled()} == {("delivered", 1)}
    assert delivered() == addresses
