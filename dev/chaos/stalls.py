"""Ways in which one tenant, message or transaction could stall the rest, and what each one costs.

The tests run these small and the benchmarks at full size. Each takes a new outbox.
"""

import asyncio
import random
import resource
import threading
import time
from collections.abc import Callable
from statistics import median
from typing import NamedTuple

import psycopg

from chaos.wire import Direction, Wire
from harness.database import Database
from harness.dispatcher import Dispatcher
from harness.leader import Leader
from harness.receiver import Receiver, reply
from harness.relay import Relay
from harness.waiting import wait_until

NEVER_DIALLED = "http://127.0.0.1:9/"
PAGES = """
    SELECT sum(pg_stat_get_xact_blocks_fetched(oid))::bigint FROM pg_class
    WHERE relnamespace = 'outbox'::regnamespace AND relkind IN ('r', 'i')"""
UNFINISHED = "SELECT sum(pending + sending) FROM outbox_status"


def url_of(db: Database, port: int | None = None) -> str:
    return f"postgresql://{db.info.user}@127.0.0.1:{port or db.info.port}/{db.info.dbname}"


def counted_claim(leader: Leader, *load: object) -> tuple[int, list]:
    """The pages of the outbox's tables and indexes that one claim reads, and its rows."""
    assert leader.token  # Any renewal comes before the count.
    with leader.db.transaction():
        before = leader.db.value(PAGES)
        claimed = leader.claim(*load)
        return leader.db.value(PAGES) - before, claimed


def empty_claim_pages(leader: Leader, *load: object) -> float:
    claims = [counted_claim(leader, *load) for _ in range(9)]
    assert not any(claimed for _, claimed in claims), "the claim was to be empty"
    return median(pages for pages, _ in claims)


class Pages(NamedTuple):
    empty_claim: float
    claim: float


def under_an_old_snapshot(
    db: Database, messages: int, key: str | None, at_once: bool
) -> tuple[Pages, Pages]:
    """What claims read at first, and after so many messages that vacuum could not clear away.

    Unless they may be claimed `at_once`, a rate limit that is never reached puts them in the line.
    """
    rate_limit = None if at_once else 1_000_000
    db.run("SELECT webhook_endpoint_create(%s, rate_limit => %s)", NEVER_DIALLED, rate_limit)
    leader = Leader(db)

    def deliver_ten() -> int:
        enqueue = "SELECT webhook_enqueue('a', '{}', ordering_key => %s) FROM generate_series(0, 9)"
        db.run(enqueue, key)
        total, left = 0, 10
        for _ in range(1000):
            pages, claimed = counted_claim(leader)
            leader.report(claimed, 204)
            total, left = total + pages, left - len(claimed)
            if not left:
                return total
        raise RuntimeError(f"{left} messages were never claimed")

    def deliver(count: int) -> None:
        for sent in range(0, count, 10):
            deliver_ten()
            if sent % 400 == 0:  # Once a second, at 400 messages a second.
                db.run("SELECT outbox_maintain()")

    def reading() -> Pages:
        claim = median(deliver_ten() for _ in range(5)) / (10 if key else 1)
        return Pages(empty_claim_pages(leader), claim)

    deliver(100)  # The endpoint's concurrency has to grow first.
    with Database.open(url_of(db)) as backup:
        backup.run("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM pg_class")
        first = reading()
        deliver(messages)
        return first, reading()


class HeldBack(NamedTuple):
    pages: float
    milliseconds: float
    sleep: float


def crowding_tenant(db: Database, endpoints: int) -> HeldBack:
    """An empty claim, and the sleep advised after it, while one tenant nearly fills the sender."""
    create = "SELECT webhook_endpoint_create(%s, 'crowd') FROM generate_series(1, %s)"
    db.run(create, NEVER_DIALLED, endpoints)
    db.run("SELECT webhook_enqueue('a', '{}', tenant => 'crowd')")
    leader, load = Leader(db), (0.9, {"crowd": 0.9})
    # The advice is to poll fast just after an arrival, and new rows may be noted in steps.
    quiet = db.value("SELECT clock_timestamp() + interval '1 second'")
    for _ in range(5):
        empty_claim_pages(leader, *load)
    wait_until(lambda: not leader.claim(*load) and db.value("SELECT now() > %s", quiet))

    start = time.perf_counter()
    leader.claim(*load)
    milliseconds = (time.perf_counter() - start) * 1000
    pages = empty_claim_pages(leader, *load)
    sleep = db.value("SELECT wait FROM outbox_advice(%s, %s)", leader.role, leader.token)
    wait_until(leader.claim, what="the tenant's turn, once the sender has room")
    return HeldBack(pages, milliseconds, sleep)


class SlowLink(Wire):
    """All connections together carry no more than this many bytes a second."""

    def __init__(self, server_port: int, rate: float) -> None:
        super().__init__(server_port)
        self._rate, self._free_at = rate, 0.0
        self.carried = 0

    async def _carry(
        self, direction: Direction, source: asyncio.StreamReader, target: asyncio.StreamWriter
    ) -> None:
        try:
            while packet := await source.read(1 << 15):
                self._free_at = max(self._free_at, time.monotonic()) + len(packet) / self._rate
                await asyncio.sleep(self._free_at - time.monotonic())
                self.carried += len(packet)
                target.write(packet)
                await target.drain()
        finally:
            target.close()


class LargeEmail(NamedTuple):
    arrived_whole: bool
    overtaken_by: int
    longest_wait: float
    repeats: int


def attachment_over_a_slow_link(db: Database, size: int, small_emails: int = 10) -> LargeEmail:
    """Small emails are queued, each when the last has arrived, while a large one is fetched."""
    content = random.Random(0).randbytes(size)
    with (
        SlowLink(db.info.port, 2.5e6) as link,
        Relay() as relay,
        Dispatcher(url_of(db, link.port), SMTP_URL=relay.url),
    ):

        def small_email() -> float:
            start, address = time.time(), f"small{len(relay.mails)}@example.com"
            db.run("SELECT email_enqueue(%s, 'Hi', 'Hi')", address)
            return wait_until(lambda: relay.to(address), 180, what=address)[0].time - start

        small_email()
        before = link.carried
        db.run(
            "SELECT email_enqueue('large@example.com', 'Scan', 'Hi',"
            " attachments => ARRAY[email_attachment('scan.pdf', %b)])",
            content,
        )
        wait_until(lambda: link.carried > before + size / 20, 60, what="the download to begin")
        waits = [small_email() for _ in range(small_emails)]
        wait_until(lambda: db.value(UNFINISHED) == 0, 180, what="every email to end", every=0.2)

    large = relay.to("large@example.com")
    files = [part.get_content() for mail in large for part in mail.message.iter_attachments()]
    return LargeEmail(
        arrived_whole=content in files,
        overtaken_by=relay.mails.index(large[0]) - 1 if large else 0,
        longest_wait=max(waits),
        repeats=len(relay.mails) - len({mail.recipients[0] for mail in relay.mails}),
    )


def repeats_after_a_lock(db: Database, seconds: float, sends: int = 15) -> int:
    """Sends end while the deliveries are locked, as by VACUUM FULL. A standby is waiting."""
    locked = threading.Event()

    async def answer_once_locked(request):
        while not locked.is_set():
            await asyncio.sleep(0.01)
        return await reply(200)(request)

    db.configure("webhook.timeout", "1min")
    with Receiver() as receiver, Dispatcher(url_of(db)), Dispatcher(url_of(db)):
        receiver.handler = answer_once_locked
        create = "SELECT webhook_endpoint_create(%s) FROM generate_series(1, %s)"
        db.run(create, receiver.url(), sends)
        db.run("SELECT webhook_enqueue('a', '{}')")
        receiver.wait_for(sends, timeout=60)
        # With this much left, a lease that is not renewed runs out just before the lock ends.
        left = """
            SELECT bool_or(expires_at - now() BETWEEN '8.5 seconds' AND '9 seconds')
            FROM leader_status WHERE held"""
        wait_until(lambda: db.value(left), 30, what="the lease to age")
        with db.transaction():
            db.run("LOCK TABLE outbox.delivery")
            locked.set()
            db.run("SELECT pg_sleep(%s)", seconds)
        delivered = "SELECT count(*) FROM webhook_outbox WHERE status = 'delivered'"
        wait_until(lambda: db.value(delivered) == sends, 60, what="every delivery")
        return len(receiver.requests) - sends


def backend_megabytes(db: Database, character: str, size: int) -> float:
    """The most memory that a new backend takes to queue and hand out an email, or to refuse it."""
    peak = r"""SELECT substring(pg_read_file('/proc/self/status') FROM 'VmHWM:\s*(\d+)')::bigint"""
    with Database.open(url_of(db)) as session:
        before = session.value(peak)
        try:
            enqueue = "SELECT email_enqueue('ann@example.com', 'Hi', repeat(%s, %s))"
            session.run(enqueue, character, size)
        except psycopg.Error as error:
            if not str(error.sqlstate).startswith("OB"):
                raise
        else:
            leader = Leader(session, "email_outbox")
            [email] = wait_until(leader.claim, what="the email")
            session.run("SELECT * FROM outbox_bodies(%s)", [email.delivery_id])
            leader.report([email], 250, stage="dot")
        return (session.value(peak) - before) * 1024 / 1e6


def warm_up_then_hang(db: Database, tenants: int, hang: Callable[[], object]) -> None:
    """The tenants t0, t1... each get 30 messages delivered, and then 30 that will not be."""
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))  # The receiver holds a socket each.
    thirty_each = """
        SELECT count(webhook_enqueue('a', '{}', tenant => 't' || n))
        FROM generate_series(1, 30), generate_series(0, %s - 1) AS n"""
    db.run(thirty_each, tenants)
    wait_until(lambda: db.value(UNFINISHED) == 0, 300, what="the warm-up", every=0.2)
    hang()
    db.run(thirty_each, tenants)
