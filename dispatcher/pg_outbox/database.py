"""A connection that calls the outbox's functions, and comes back by itself when it breaks."""

import asyncio
import logging
import socket
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from time import monotonic
from typing import Any

import psycopg
from psycopg.abc import Buffer
from psycopg.adapt import Loader
from psycopg.errors import Diagnostic
from psycopg.rows import namedtuple_row
from psycopg.types.string import TextLoader

from pg_outbox.errors import SetupError, describe
from pg_outbox.script import schema_version

log = logging.getLogger(__name__)

Row = Any  # a named tuple of a function's columns
Call = tuple[str, Sequence[object]]  # "function(%s, ...)" and its arguments

DEADLINE = 5.0  # seconds: a lease has at least 7 left, so there is time to reconnect and renew
SCHEMA_VERSION = schema_version()  # read now, since a reconnect may find no descriptor free
STALE_TOKEN = "OB302"
REFUSALS = ("OB306", "OB307")  # the wrong environment, or a restore under way


def require_schema(found: int) -> None:
    if found != (needed := SCHEMA_VERSION):
        remedy = "Run: pg-outbox migrate" if found < needed else "Upgrade pg-outbox."
        raise SetupError(f"the schema is version {found}, and this needs {needed}. {remedy}")


class BodyLoader(Loader):
    """Bodies are the only varchar. They stay bytes, as they go on the wire."""

    def load(self, data: Buffer) -> bytes:
        return bytes(data)


class Database:
    """It connects when first used. `channel` is what to LISTEN on."""

    def __init__(self, conninfo: str, channel: str | None = None) -> None:
        self.conninfo = conninfo
        self.channel = channel
        self.listening = self.is_over_tcp = False
        self.one_call = asyncio.Lock()
        self.connection: psycopg.AsyncConnection[Row] | None = None
        self.wake = asyncio.Event()
        self.cuts: Counter[str] = Counter()  # by query, since it last succeeded
        self.trouble = ""  # why the latest call failed, if it did
        self.answered_at = monotonic()
        self.warning = ("", 0.0)  # the latest that the outbox gave, and when it was logged

    def another(self) -> "Database":
        return Database(self.conninfo)

    def silent_for(self) -> float:
        return monotonic() - self.answered_at

    def warn(self, text: str) -> None:
        """The outbox repeats a warning with each call. Once a minute is enough for the log."""
        if text != self.warning[0] or monotonic() > self.warning[1] + 60:
            self.warning = (text, monotonic())
            log.warning("%s", text)

    def on_notice(self, notice: Diagnostic) -> None:
        if (notice.sqlstate or "").startswith("OB3"):
            self.warn(f"{notice.message_primary}. {notice.message_hint}")

    async def call(self, *calls: Call, extra_seconds: float = 0) -> list[list[Row]]:
        """Runs the calls in one transaction and one round trip, and gives each one's rows.

        Nothing is prepared or set on the session, so it works through a transaction pooler, and
        the server never waits for this process in the middle of a transaction.
        """
        if not calls:
            return []
        query = "; ".join(f"SELECT * FROM public.{function}" for function, _ in calls)
        values = [argument for _, arguments in calls for argument in arguments]
        async with self.one_call:
            try:
                if self.connection is None:
                    await self.connect()
                results = await self.execute(query, values, extra_seconds)
            except psycopg.Error as error:
                await self.on_error(error)
                raise
        self.on_answer()
        return results

    def on_answer(self) -> None:
        if self.trouble:
            log.info("database: back")
        self.trouble = ""
        self.answered_at = monotonic()

    async def on_error(self, error: psycopg.Error) -> None:
        if error.sqlstate in REFUSALS:
            self.warn(describe(error))
        if error.sqlstate in (STALE_TOKEN, *REFUSALS):  # an answer, not a fault
            self.on_answer()
            return
        if describe(error) != self.trouble:
            log.warning("database: %s; trying again", describe(error))
        self.trouble = describe(error)
        await self.close()

    async def value(self, function: str, *arguments: object) -> Any:
        [[row]] = await self.call((function, arguments))
        return row[0]

    async def execute(
        self, query: str, arguments: Sequence[object] = (), extra_seconds: float = 0
    ) -> list[list[Row]]:
        assert self.connection is not None
        deadline = DEADLINE * 2 ** min(self.cuts[query], 7)  # in case it was slow, not lost
        deadline += extra_seconds
        timer = asyncio.get_running_loop().call_later(deadline, self.cut, query)
        try:
            cursor = await self.connection.execute(
                "SET TRANSACTION ISOLATION LEVEL READ COMMITTED; "
                f"SET LOCAL statement_timeout = {deadline * 2000:.0f}; {query}".encode(),
                arguments,
            )
        finally:
            timer.cancel()
        del self.cuts[query]
        return [await one.fetchall() async for one in cursor.results() if one.rownumber is not None]

    def cut(self, query: str) -> None:
        """Fails the call under way. Cancelling it would wait for the same silent server."""
        self.cuts[query] += 1
        if self.connection is not None:
            with suppress(OSError, psycopg.Error):
                borrowed = socket.socket(fileno=self.connection.fileno())
                try:
                    borrowed.shutdown(socket.SHUT_RDWR)
                finally:
                    borrowed.detach()

    async def connect(self, at_start: bool = False) -> None:
        try:
            self.connection = await psycopg.AsyncConnection.connect(
                self.conninfo,
                autocommit=True,
                prepare_threshold=None,
                row_factory=namedtuple_row,
                cursor_factory=psycopg.AsyncClientCursor,
            )
        except OSError as error:  # such as no file descriptor left
            raise psycopg.OperationalError(str(error)) from None
        self.connection.adapters.register_loader("uuid", TextLoader)
        self.connection.adapters.register_loader("varchar", BodyLoader)
        self.connection.add_notify_handler(lambda _: self.wake.set())
        self.connection.add_notice_handler(self.on_notice)
        self.is_over_tcp = bool(self.connection.info.hostaddr)
        await self.check_schema(at_start)
        if self.channel:
            # A pooler makes up the pid, and would pass our notifications to its other clients.
            [[[pid]]] = await self.execute("SELECT pg_catalog.pg_backend_pid()")
            self.listening = pid == self.connection.info.backend_pid
            if self.listening:
                await self.execute(f"LISTEN {self.channel}")

    async def check_schema(self, at_start: bool) -> None:
        """Later, a missing outbox or grant is waited out: a restore or a reset may be under way."""
        missing = SetupError if at_start else psycopg.OperationalError
        try:
            [[[found, may_claim]]] = await self.execute(
                "SELECT public.outbox_version(), pg_catalog.has_function_privilege("
                "'public.outbox_maintain()', 'EXECUTE')"
            )
        except (psycopg.errors.UndefinedFunction, psycopg.errors.InvalidSchemaName):
            raise missing("this database has no outbox. Run: pg-outbox migrate") from None
        except psycopg.errors.InsufficientPrivilege:
            found, may_claim = None, False
        if not may_claim:
            assert self.connection is not None
            raise missing(
                "this database user may not dispatch. As the owner, run: "
                f"SELECT outbox_grant('dispatcher', '{self.connection.info.user}');"
            )
        require_schema(found)

    async def sleep(self, seconds: float) -> None:
        """Ends early on a NOTIFY, or when `wake` is set."""
        if not self.wake.is_set():
            loop = asyncio.get_running_loop()
            with ExitStack() as alarms:
                alarms.callback(loop.call_later(seconds, self.wake.set).cancel)
                if self.connection:
                    loop.add_reader(self.connection.fileno(), self.wake.set)
                    alarms.callback(loop.remove_reader, self.connection.fileno())
                await self.wake.wait()
            await self.read_notifications()
        self.wake.clear()

    async def read_notifications(self) -> None:
        """Left unread, one would end every sleep until the next call. So would a lost server."""
        if self.connection:
            try:
                self.connection.pgconn.consume_input()
                while self.connection.pgconn.notifies():
                    pass
            except psycopg.Error:
                await self.close()

    async def close(self) -> None:
        connection, self.connection = self.connection, None
        if connection is not None:
            await connection.close()
