"""The connections to each relay, kept open between emails and within the relay's limit."""

import asyncio
import logging
import ssl
from collections import OrderedDict, deque
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from time import monotonic
from typing import Any

import orjson
from aiosmtplib import SMTP, SMTPAuthenticationError

from pg_outbox.database import Row
from pg_outbox.facts import Facts
from pg_outbox.failures import SendError
from pg_outbox.guard import NOWHERE, Guard
from pg_outbox.oauth import Tokens
from pg_outbox.relays import Relay
from pg_outbox.resolver import Resolver
from pg_outbox.smtp_connection import Connector, hang_up
from pg_outbox.transport import Transport

log = logging.getLogger(__name__)

IDLE_LIMIT = 10.0  # seconds, well short of when relays and NATs forget a connection
LONGEST_QUEUE = 1.0  # seconds that an email claimed ahead waits for a connection


@lru_cache(maxsize=10_000)
def details_of(secrets: str) -> Mapping[str, Any]:
    return dict(orjson.loads(secrets))


@dataclass(eq=False, repr=False)
class RelayPool:
    id: str
    access: tuple[str | None, str] = (None, "")  # the URL and secrets of its latest email
    generation: int = 0  # a connection is kept only for the one in which its email was claimed
    limit: int = 1
    busy: int = 0
    idle: list[SMTP] = field(default_factory=list)
    queue: deque[asyncio.Future[bool]] = field(default_factory=deque)

    async def take(self) -> SMTP | None:
        """An idle connection, or one still to be opened. None if it waited in vain."""
        deadline = monotonic() + LONGEST_QUEUE
        while self.busy >= self.limit:
            self.queue.append(turn := asyncio.get_running_loop().create_future())
            with suppress(TimeoutError):
                async with asyncio.timeout(deadline - monotonic()):
                    await turn
            is_late = monotonic() >= deadline or turn.cancelled()  # after a freeze too
            if is_late or not turn.result():
                self.call_next()
                return None
        self.busy += 1
        return self.idle.pop() if self.idle else SMTP()

    def call_next(self, may_send: bool = True) -> None:
        while self.queue:
            if not (turn := self.queue.popleft()).done():
                turn.set_result(may_send)
                return

    def turn_away(self) -> None:
        """What waits was claimed while all went well. Now the database must judge again."""
        while self.queue:
            self.call_next(may_send=False)

    def start_generation(self) -> None:
        self.generation += 1
        self.turn_away()
        while self.idle:
            hang_up(self.idle.pop())


class RelayPools:
    def __init__(
        self, relays: Mapping[str, Relay], tls: ssl.SSLContext, transport: Transport, most: int
    ) -> None:
        self.relays, self.transport, self.most_idle = relays, transport, most // 4
        self.tokens = Tokens(transport)
        self.connector = Connector(tls, Resolver(threads=most), self.tokens)
        self.pools: dict[str, RelayPool] = {}
        # When each connection fell idle, the longest idle first. One in use keeps its old entry.
        self.idle: OrderedDict[SMTP, tuple[float, RelayPool]] = OrderedDict()
        self.policy, self.guard = "", NOWHERE
        self.final_timeout = 0.0
        self.lacks_a_variable = False

    def advise(self, policy: str) -> None:
        """A new policy may bar an address, or mean that another leader needs some connections."""
        if policy != self.policy:
            self.policy, settings = policy, orjson.loads(policy)
            self.connector.timeout = settings["timeout"]
            self.final_timeout = settings["final_timeout"]
            self.transport.guard = self.guard = Guard.of(settings)
            self.close_idle()
            for pool in self.pools.values():
                pool.start_generation()
        self.close_idle(after=IDLE_LIMIT)

    def close_idle(self, after: float = 0.0) -> None:
        while self.idle:
            smtp, (since, pool) = next(iter(self.idle.items()))
            if since + after > monotonic() and len(self.idle) <= self.most_idle:
                return
            del self.idle[smtp]
            if smtp in pool.idle:
                pool.idle.remove(smtp)
                hang_up(smtp)
            self.forget_if_unused(pool)

    def of(self, delivery: Row) -> RelayPool:
        details = details_of(delivery.secrets)
        if details["id"] not in self.pools:
            self.pools[details["id"]] = RelayPool(details["id"])
        pool = self.pools[details["id"]]
        pool.limit = details["connections"]
        if pool.access != (delivery.url, delivery.secrets):
            pool.access = (delivery.url, delivery.secrets)
            pool.start_generation()
        return pool

    def give_back(self, pool: RelayPool, smtp: SMTP, generation: int) -> None:
        pool.busy -= 1
        has_room = pool.busy + len(pool.idle) < pool.limit
        self.idle.pop(smtp, None)
        if smtp.is_connected and has_room and generation == pool.generation:
            pool.idle.append(smtp)
            self.idle[smtp] = (monotonic(), pool)
        else:
            hang_up(smtp)
        self.forget_if_unused(pool)
        pool.call_next()

    def forget_if_unused(self, pool: RelayPool) -> None:
        if not (pool.busy or pool.idle or pool.queue) and self.pools.get(pool.id) is pool:
            del self.pools[pool.id]

    def relay_of(self, delivery: Row) -> Relay:
        details = details_of(delivery.secrets)
        if delivery.url:
            login = {key: details.get(key, "") for key in ("user", "password")}
            return replace(Relay.read(delivery.url, "url"), **login)
        if "variable" not in details:
            raise SendError("local", "the relay was deleted")
        if details["variable"] not in self.relays:
            self.lacks_a_variable = True
            raise SendError("local", f"{details['variable']} is not set on the dispatcher")
        return self.relays[details["variable"]]

    async def connect(self, smtp: SMTP, relay: Relay, delivery: Row, facts: Facts) -> None:
        details = details_of(delivery.secrets)
        guard = self.guard if details["guarded"] else None
        try:
            await self.connector.connect(smtp, relay, facts, guard, details.get("oauth"))
        except SMTPAuthenticationError as error:
            log.warning("relay %r refused the login with %s", details["name"], error.code)
            raise
