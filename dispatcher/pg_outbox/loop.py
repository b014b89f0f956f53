"""The loop for one role: claim, send, ack or nack."""

import asyncio
import logging
from collections import Counter
from time import monotonic
from typing import Protocol

import orjson
import psycopg

from pg_outbox.bodies import Bodies
from pg_outbox.database import Call, Row
from pg_outbox.facts import Facts, for_the_log, is_accepted
from pg_outbox.lease import STAND_BY, Lease
from pg_outbox.load import Load
from pg_outbox.oauth import Tokens

log = logging.getLogger(__name__)

GIVE_UP = 30.0  # seconds that a stopping dispatcher waits for the database to take its results
LINGER = 0.001  # seconds that a result waits for others, since a call costs as much as 30 rows
LINGER_AHEAD = 0.005  # for the whole of the last claim, or each call would carry half of the rows
BATCH_BYTES = 8 << 20
BATCH_RESULTS = 500
BATCH_ROWS = 100  # or more, when turns take too long for that to make the rate below
ROWS_A_SECOND = 5000


class Sender(Protocol):
    capacity: int  # sends it can have under way
    max_bytes: int  # of bodies under way
    claims_ahead: bool  # whether it can hold a row until another send ends
    tokens: Tokens

    def advise(self, policy: str, now: float) -> None: ...
    def rest(self) -> None: ...
    async def send(self, delivery: Row, body: bytes) -> Facts: ...


class Loop:
    def __init__(self, lease: Lease, sender: Sender) -> None:
        self.lease = lease
        self.sender = sender
        self.role = lease.role
        self.db = lease.db
        self.bodies = Bodies(lease.db)
        self.stopping = False
        self.batch = BATCH_ROWS
        self.sends: set[asyncio.Task[None] | None] = set()
        self.latest: list[asyncio.Task[None]] = []  # the sends of the last claim
        self.load = Load(sender.max_bytes)
        self.results: list[Facts] = []  # kept until the database has them
        self.unreported: Counter[int] = Counter()  # by claim

    def stop(self) -> None:
        self.stopping = True
        self.db.wake.set()

    async def run(self) -> None:
        stand_in = asyncio.create_task(self.lease.stand_in())
        while not self.stopping or self.lease.leading or self.unreported or self.results:
            try:
                await self.take_turn()
            except psycopg.Error:
                self.lease.doubt()
                if self.stopping and not self.sends and self.db.silent_for() > GIVE_UP:
                    break
                await asyncio.sleep(0.2)
        stand_in.cancel()
        await self.bodies.close()

    async def take_turn(self) -> None:
        if monotonic() >= self.lease.renew_at or (self.stopping and self.lease.leading):
            await self.lease.keep(list(self.unreported), self.stopping)

        # The acks, the nacks and the next claim share one round trip.
        self.results += self.sender.tokens.take_rotated()
        results = self.results[:BATCH_RESULTS]
        claiming = self.lease.leading and not self.stopping
        began = monotonic()
        replies = await self.db.call(*self.reports(results), *(self.claim() if claiming else []))
        del self.results[: len(results)]
        self.unreported -= Counter(result.get("claim", 0) for result in results)

        if claiming:
            deliveries, [advice] = replies[-2:]
            self.sender.advise(advice.policy, advice.now)
            await self.start(deliveries)
            is_full = len(deliveries) == self.batch
            self.batch = self.batch_after(monotonic() - began)
            if self.load.total(self.sender.capacity) == 1:
                await self.wait(STAND_BY)
            elif not is_full:
                await self.wait(advice.wait)
        else:
            self.sender.rest()
            if self.unreported or not self.stopping:
                await self.wait(STAND_BY)

    def reports(self, results: list[Facts]) -> list[Call]:
        acks = [result for result in results if is_accepted(result)]
        nacks = [result for result in results if not is_accepted(result)]
        calls: list[Call] = []
        if acks:
            calls.append(("outbox_ack(%s, %s)", (self.role, orjson.dumps(acks).decode())))
        if nacks:
            calls.append(("outbox_nack(%s, %s)", (self.role, orjson.dumps(nacks).decode())))
        return calls

    def claim(self) -> list[Call]:
        capacity = self.sender.capacity
        rows = max(0, min(self.batch, capacity - len(self.sends)))
        size = max(0, min(BATCH_BYTES, self.sender.max_bytes - self.load.bytes.total()))
        tenant_loads = orjson.dumps(self.load.by_tenant(capacity)).decode()
        room = (rows, size, self.load.total(capacity), tenant_loads)
        claim = (self.role, self.lease.token, *room, self.sender.claims_ahead)
        return [
            ("outbox_claim(%s, %s, %s, %s, %s, %s, %s)", claim),
            ("outbox_advice(%s, %s, %s)", (self.role, self.lease.token, self.db.listening)),
        ]

    def batch_after(self, seconds: float) -> int:
        # A claim must not fill the sender, nor a Unix socket: nothing frees a lock held in a write.
        most = self.sender.capacity // 10 if self.db.is_over_tcp else 0
        return max(BATCH_ROWS, min(int(seconds * ROWS_A_SECOND), most))

    async def wait(self, seconds: float) -> None:
        """Until a send ends or a NOTIFY comes, if that is sooner."""
        if self.sender.claims_ahead and self.latest:
            await asyncio.wait(self.latest, timeout=LINGER_AHEAD)
        if not self.results:
            await self.db.sleep(min(seconds, self.lease.renew_at - monotonic()))
        if self.results and self.sends and not self.sender.claims_ahead:
            await self.db.sleep(LINGER)

    async def start(self, deliveries: list[Row]) -> None:
        bodies = await self.bodies.ordinary(deliveries)
        self.latest = []
        for delivery in deliveries:
            self.unreported[delivery.claim] += 1
            self.load.add(delivery)
            body = bodies.get(delivery.delivery_id)
            self.latest.append(asyncio.create_task(self.handle(delivery, body)))
        self.sends.update(self.latest)

    async def handle(self, delivery: Row, body: bytes | None) -> None:
        if body is None:
            body = await self.bodies.huge(delivery)
        if body is None or self.lease.has_ended():  # after a freeze, another may have sent it
            self.unreported -= Counter([delivery.claim])  # so the next renewal gives it back
        else:
            self.results.append(await self.send(delivery, body))
        self.load.remove(delivery)
        self.sends.remove(asyncio.current_task())
        if len(self.results) == 1 or not self.sends:
            self.db.wake.set()

    async def send(self, delivery: Row, body: bytes) -> Facts:
        began = monotonic()
        try:
            facts = await self.sender.send(delivery, body)
        except Exception as bug:  # with no result, it would stay claimed as long as we live
            facts = {"stage": "build", "error": "invalid", "response": type(bug).__name__}
        facts["delivery_id"] = delivery.delivery_id
        facts["claim"] = delivery.claim
        facts.setdefault("ms", round((monotonic() - began) * 1000))
        level = logging.DEBUG if is_accepted(facts) else logging.INFO
        if log.isEnabledFor(level):
            outcome = for_the_log(facts, delivery.headers)
            log.log(level, "%s: message %s %s", self.role, delivery.message_id, outcome)
        return facts
