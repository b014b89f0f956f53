"""Opens a connection to a relay, to the end of the login."""

import asyncio
import socket
import ssl
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import ip_address
from time import monotonic

from aiosmtplib import SMTP, SMTPAuthenticationError, SMTPException, SMTPHeloError

from pg_outbox.facts import Facts
from pg_outbox.failures import SendError, shortage
from pg_outbox.guard import Guard, refusal
from pg_outbox.oauth import Client, Tokens
from pg_outbox.relays import HOST_NAME, Relay
from pg_outbox.resolver import Resolver

NEXT_ADDRESS_AFTER = 0.25  # seconds, as RFC 8305 advises
SILENCE = 2.0  # seconds without a greeting, after which the relay may be waiting for TLS
NOT_TLS = ("WRONG_VERSION_NUMBER", "RECORD_LAYER_FAILURE")  # how OpenSSL takes a plain greeting
PLAIN_PORTS = (25, 587, 2525)  # a relay here may hold its greeting back, and punish who talks first


def ehlo_name(smtp: SMTP) -> str:
    """RFC 5321 wants a full domain name, or else the address in brackets."""
    name, address = socket.gethostname(), smtp.get_transport_info("sockname")[0]
    if "." in name and HOST_NAME.fullmatch(name):
        return name
    return f"[IPv6:{address}]" if ":" in address else f"[{address}]"


def hang_up(smtp: SMTP, politely: bool = True) -> None:
    if smtp.is_connected and smtp.protocol and smtp.transport:
        if politely:
            smtp.protocol.write(b"QUIT\r\n")
        else:
            smtp.transport.abort()  # type: ignore[attr-defined]
    smtp.close()


async def dial(address: str, port: int) -> socket.socket:
    sock = socket.socket(socket.AF_INET6 if ":" in address else socket.AF_INET)
    try:
        sock.setblocking(False)
        sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        await asyncio.get_running_loop().sock_connect(sock, (address, port))
    except BaseException:
        sock.close()
        raise
    return sock


async def dial_any(addresses: list[str], port: int) -> socket.socket:
    """The first address keeps its chance while the others are tried, one at a time, beside it."""
    tries: list[asyncio.Task[socket.socket]] = []
    untried, winner = list(addresses), None
    try:
        while winner is None:
            waiting = [one for one in tries if not one.done()]
            if untried:
                if len(waiting) > 1:
                    waiting.pop().cancel()
                tries.append(asyncio.create_task(dial(untried.pop(0), port)))
                waiting.append(tries[-1])
            if not waiting:
                return tries[-1].result()  # raises its error
            patience = NEXT_ADDRESS_AFTER * (1 if len(waiting) == 1 else 8) if untried else None
            done, _ = await asyncio.wait(waiting, timeout=patience, return_when="FIRST_COMPLETED")
            winner = next((one for one in done if not one.exception()), None)
        return winner.result()
    finally:
        for one in tries:
            if one is not winner and not one.cancel() and not (one.cancelled() or one.exception()):
                one.result().close()


@dataclass
class Connector:
    tls: ssl.SSLContext
    resolver: Resolver
    tokens: Tokens | None = None
    timeout: float = 10.0

    async def connect(
        self,
        smtp: SMTP,
        relay: Relay,
        facts: Facts,
        guard: Guard | None = None,
        oauth: Client | None = None,
    ) -> None:
        """Keeps the stage in `facts`. With a guard, the relay is a tenant's and is not trusted."""
        facts["stage"] = "connect"
        sock = await self.reach(relay, guard)
        if guard and not guard.is_listed(sock.getpeername()[0]):
            encrypt = "implicit" if relay.tls == "implicit" else "required"
        else:
            encrypt = relay.tls
        await self.await_greeting(smtp, relay, sock)

        facts["stage"] = "ehlo"
        smtp.local_hostname = relay.ehlo or ehlo_name(smtp)
        try:
            await smtp.ehlo()
        except SMTPHeloError as error:
            if error.code < 500 or not smtp.is_connected:
                raise
            await smtp.helo()
        if encrypt == "required" or (encrypt == "offered" and smtp.supports_extension("starttls")):
            facts["stage"] = "tls"
            await smtp.starttls()
            await smtp.ehlo()

        facts["stage"] = "auth"
        if oauth:
            await self.log_in_with_token(smtp, relay, oauth, facts)
        elif relay.user:
            await log_in(smtp, relay)

    async def reach(self, relay: Relay, guard: Guard | None) -> socket.socket:
        try:
            addresses = [str(ip_address(relay.host))]
        except ValueError:
            name = relay.host.encode("idna").decode()
            addresses = await self.resolver.resolve(name, monotonic() + self.timeout)
        permitted = [one for one in addresses if guard is None or guard.permits(one)]
        if not permitted:
            raise refusal(addresses[0])
        place = f"{relay.host} on port {relay.port}"
        try:
            return await asyncio.wait_for(dial_any(permitted, relay.port), self.timeout)
        except TimeoutError:
            raise SendError("timeout", f"Timed out connecting to {place}") from None
        except OSError as error:
            failure = SendError("connect", f"Error connecting to {place}: {error}")
            raise shortage(error.errno) or failure from None

    async def await_greeting(self, smtp: SMTP, relay: Relay, sock: socket.socket) -> None:
        address = sock.getpeername()[0]
        greeting = asyncio.create_task(
            smtp.connect(
                sock=sock,
                hostname=relay.host,
                use_tls=relay.tls == "implicit",
                start_tls=False,
                tls_context=self.tls,
                timeout=self.timeout,
                local_hostname="localhost",  # replaced later; left out, the library asks DNS
            )
        )
        try:
            await asyncio.wait([greeting], timeout=SILENCE)
            may_ask = relay.tls != "implicit" and relay.port not in PLAIN_PORTS
            if not greeting.done() and may_ask and await self.speaks_tls(address, relay.port):
                raise SendError("tls", f"port {relay.port} wants TLS at once: use smtps://")
            await greeting
        except SMTPException as error:
            if getattr(error.__cause__, "reason", "") in NOT_TLS:
                raise SendError(
                    "tls", f"port {relay.port} starts without TLS: use smtp://"
                ) from None
            raise
        finally:
            greeting.cancel()

    async def speaks_tls(self, address: str, port: int) -> bool:
        """Tries a handshake on a second connection, and sends nothing over it."""
        with suppress(OSError):
            try:
                async with asyncio.timeout(SILENCE):
                    _, writer = await asyncio.open_connection(address, port, ssl=self.tls)
                writer.transport.abort()
            except ssl.SSLCertVerificationError:
                pass
            return True
        return False

    async def log_in_with_token(
        self, smtp: SMTP, relay: Relay, oauth: Client, facts: Facts
    ) -> None:
        assert self.tokens
        token = await self.tokens.get(oauth)
        try:
            await smtp.auth_xoauth2(relay.user, token)
        except SMTPAuthenticationError as error:
            self.tokens.refused(oauth, token)
            facts["reused"] = True  # of the token: a new one may well be taken
            raise SMTPAuthenticationError(
                error.code, error.message.replace(token, "<token>")
            ) from None


async def log_in(smtp: SMTP, relay: Relay) -> None:
    """Not smtp.login(), which tries a wrong password by every method, and so locks accounts."""
    methods = {"cram-md5": smtp.auth_crammd5, "plain": smtp.auth_plain, "login": smtp.auth_login}
    offered = [name for name in methods if name in smtp.server_auth_methods]
    if not offered:
        raise SMTPException("the relay offers no login by password; it may want TLS or OAuth")
    for name in offered:
        try:
            await methods[name](relay.user, relay.password)
            return
        except SMTPAuthenticationError as error:
            # Relays offer CRAM-MD5 even for accounts whose stored password cannot answer it.
            is_wrong = error.code == 535 and name != "cram-md5"
            if is_wrong or name == offered[-1] or not smtp.is_connected:
                said = error.message.replace(relay.password or "\0", "<password>")
                raise SMTPAuthenticationError(error.code, said) from None
