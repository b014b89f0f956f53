"""Sends one email over a pooled connection and reports what the relay said, stage by stage."""

import asyncio
from contextlib import suppress
from time import monotonic
from typing import cast

from aiosmtplib import SMTP, SMTPNotSupported, SMTPResponse, SMTPResponseException
from aiosmtplib.protocol import SMTPProtocol

from pg_outbox import mime
from pg_outbox.database import Row
from pg_outbox.facts import Facts, is_accepted, storable
from pg_outbox.relay_pools import RelayPools
from pg_outbox.smtp_connection import hang_up

KEPT = 4096  # characters of a reply
SLICE = 256 << 10  # bytes


def reply(answer: SMTPResponse | SMTPResponseException) -> Facts:
    return {"code": answer.code, "response": storable(answer.message[:KEPT])}


class EmailSender:
    max_bytes = 48 << 20
    claims_ahead = True

    def __init__(self, pools: RelayPools, capacity: int) -> None:
        self.pools, self.tokens, self.capacity = pools, pools.tokens, capacity

    def advise(self, policy: str, now: float) -> None:
        self.pools.advise(policy)

    def rest(self) -> None:
        self.pools.close_idle()

    async def send(self, delivery: Row, body: bytes) -> Facts:
        pool = self.pools.of(delivery)
        generation = pool.generation
        if not (smtp := await pool.take()):
            return {"stage": "queued"}
        began = monotonic()  # the wait for a connection says nothing of the relay's speed
        facts: Facts = {"stage": "connect", "reused": smtp.is_connected}
        try:
            relay = self.pools.relay_of(delivery)
            facts["stage"] = "build"
            mail = mime.build(body, mime.provider_headers(relay.host, delivery.message_id))
            if not smtp.is_connected:
                await self.pools.connect(smtp, relay, delivery, facts)
            await self.transmit(smtp, mail, delivery.recipients, facts)
        except SMTPResponseException as refusal:
            facts |= reply(refusal)
        except Exception as error:
            facts |= {"error": getattr(error, "kind", type(error).__name__)}
            facts["response"] = storable(str(error))
        if facts["stage"] != "dot" or "code" not in facts:
            hang_up(smtp, politely="error" not in facts)
        if not is_accepted(facts):
            pool.turn_away()
        self.pools.give_back(pool, smtp, generation)
        return facts | {"ms": round((monotonic() - began) * 1000)}

    async def transmit(
        self, smtp: SMTP, mail: mime.Mail, recipients: list[str], facts: Facts
    ) -> None:
        options = [f"SIZE={len(mail.data)}"] if smtp.supports_extension("size") else []
        if not (mail.is_ascii and "".join(recipients).isascii()):
            facts["stage"] = "smtputf8"
            if not smtp.supports_extension("smtputf8"):
                raise SMTPNotSupported("an address is not ASCII, and the relay lacks SMTPUTF8")
            options += ["SMTPUTF8", "BODY=8BITMIME"]
        elif smtp.supports_extension("8bitmime") and not mail.data.isascii():
            options.append("BODY=8BITMIME")

        facts["stage"] = "mail"
        await command(smtp, 2, f"MAIL FROM:<{mail.sender}>", *options)
        facts["stage"], facts["refused"] = "rcpt", []
        for address in recipients:
            try:
                await command(smtp, 2, f"RCPT TO:<{address}>")
            except SMTPResponseException as refusal:
                facts["refused"].append({"address": address, **reply(refusal)})
        if len(facts["refused"]) == len(recipients):
            return

        # Not smtp.data(), which cannot say whether a failure came before the message or after.
        facts["stage"] = "data"
        await command(smtp, 3, "DATA")
        assert smtp.protocol is not None
        uploading = asyncio.create_task(upload(smtp, mail.data, facts))
        try:
            facts |= reply(await smtp.protocol.read_response(self.pools.final_timeout))
        finally:
            if uploading.cancel():  # it ended in mid-message, so the connection is out of step
                hang_up(smtp, politely=False)


async def upload(smtp: SMTP, data: bytes, facts: Facts) -> None:
    """In slices, since TLS would hold two more copies of whatever is written at once."""
    protocol = cast(SMTPProtocol, smtp.protocol)
    transport = cast(asyncio.WriteTransport, smtp.transport)
    with suppress(OSError):  # the wait for the reply meets the same error, and reports it
        for start in range(0, len(data), SLICE):
            while transport.get_write_buffer_size() > SLICE:
                await asyncio.sleep(0.002)
            protocol.write(data[start : start + SLICE])
        facts["stage"] = "dot"


async def command(smtp: SMTP, expected_class: int, *words: str) -> None:
    answer = await smtp.execute_command(*(word.encode() for word in words))
    if answer.code // 100 != expected_class:
        raise SMTPResponseException(answer.code, answer.message)
