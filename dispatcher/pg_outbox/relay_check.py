"""Tries relays with no email: all for `pg-outbox check`, and a dispatcher's own as it starts."""

import asyncio
import logging
import ssl
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress

import orjson
import psycopg
from aiosmtplib import SMTP, SMTPException, SMTPResponseException

from pg_outbox.database import Database, Row
from pg_outbox.facts import Facts, storable
from pg_outbox.failures import SendError
from pg_outbox.relay_pools import RelayPools, details_of
from pg_outbox.relays import Relay
from pg_outbox.resolver import Resolver
from pg_outbox.settings import Settings
from pg_outbox.smtp_connection import Connector, hang_up
from pg_outbox.transport import Transport

log = logging.getLogger(__name__)

AT_ONCE = 50
AGAIN_AFTER = 60.0  # seconds
PATIENCE = 10.0  # seconds for each step

Outcome = tuple[str, str | None]  # which relay, and what went wrong


async def try_connecting(connect: Callable[[SMTP], Awaitable[None]], facts: Facts) -> str | None:
    """Goes to the end of the login, and sends nothing. Returns what went wrong, if anything."""
    smtp = SMTP()
    try:
        await connect(smtp)
    except SMTPResponseException as error:
        return " ".join(f"at {facts['stage']}: {error.code} {error.message}".split())
    except (SMTPException, SendError, OSError) as error:
        return " ".join(f"at {facts['stage']}: {error}".split())
    finally:
        hang_up(smtp)
    return None


async def try_relay(relay: Relay, tls: ssl.SSLContext, timeout: float = 10.0) -> str | None:
    connector, facts = Connector(tls, Resolver(threads=1), timeout=timeout), Facts()
    return await try_connecting(lambda smtp: connector.connect(smtp, relay, facts), facts)


async def known_relays(db: Database, pools: RelayPools) -> list[Row]:
    advice_call = ("outbox_advice('email_outbox', 0)", ())
    known, [advice] = await db.call(("email_relay_logins()", ()), advice_call)
    pools.advise(advice.policy)
    pools.connector.timeout = PATIENCE
    return known


async def try_known(db: Database, pools: RelayPools, row: Row, room: asyncio.Semaphore) -> Outcome:
    details, facts = details_of(row.secrets), Facts()
    label = details.get("variable") or " of ".join(filter(None, [details["name"], row.tenant]))
    try:
        relay = pools.relay_of(row)
    except SendError as error:
        return label, str(error)
    async with room:
        problem = await try_connecting(lambda smtp: pools.connect(smtp, relay, row, facts), facts)
    if rotated := pools.tokens.take_rotated():
        await db.value("outbox_ack('email_outbox', %s)", orjson.dumps(rotated).decode())
    return label, problem


async def try_relays(settings: Settings, transport: Transport, has_database: bool) -> list[Outcome]:
    db = Database(settings.conninfo)
    pools = RelayPools(settings.relays, settings.tls, transport, AT_ONCE)
    known: Sequence[Row] = []
    try:
        if has_database:
            with suppress(psycopg.Error):
                known = await known_relays(db, pools)
        # A dispatcher need not have a default relay.
        if "SMTP_URL" not in settings.relays:
            known = [row for row in known if details_of(row.secrets).get("variable") != "SMTP_URL"]
        room = asyncio.Semaphore(AT_ONCE)
        outcomes = await asyncio.gather(*(try_known(db, pools, row, room) for row in known))
    finally:
        await db.close()
    others = [name for name in settings.relays if name not in dict(outcomes)]
    problems = await asyncio.gather(*(try_relay(settings.relays[n], settings.tls) for n in others))
    return [*outcomes, *zip(others, problems, strict=True)]


async def try_own_relays(
    settings: Settings, transport: Transport, db: Database, tried_once: asyncio.Event
) -> None:
    """Tries each shared relay, and tells the database. One with email due is tried by sending."""
    pools = RelayPools(settings.relays, settings.tls, transport, AT_ONCE)
    room = asyncio.Semaphore(AT_ONCE)
    settled: set[str] = set()

    def is_to_try(row: Row) -> bool:
        has_url = row.url or details_of(row.secrets)["variable"] in settings.relays
        return bool(has_url and not (row.tenant or row.has_due_email or row.relay_id in settled))

    async def report(row: Row) -> None:
        label, problem = await try_known(db, pools, row, room)
        await db.value("email_relay_tried(%s, %s)", row.relay_id, problem and storable(problem))
        if problem:  # not the reply, which may name the account
            stage = problem.partition(":")[0]
            log.warning("relay %s fails %s. For the cause, run: pg-outbox check", label, stage)
        if not problem or problem.startswith("at auth: 5"):  # wrong logins can lock an account
            settled.add(row.relay_id)

    is_done = False
    while not is_done:
        with suppress(psycopg.Error):
            rows = list(filter(is_to_try, await known_relays(db, pools)))
            await asyncio.gather(*map(report, rows))
            is_done = not any(map(is_to_try, rows))
        tried_once.set()
        await db.close()
        await asyncio.sleep(0 if is_done else AGAIN_AFTER)
