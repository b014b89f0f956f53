"""Sends one webhook and reports what happened."""

from functools import lru_cache
from time import monotonic
from typing import Any

import httpx
import orjson

from pg_outbox.database import Row
from pg_outbox.facts import Facts, storable
from pg_outbox.failures import SendError
from pg_outbox.guard import Guard
from pg_outbox.oauth import Tokens
from pg_outbox.signing import signed_headers, standard
from pg_outbox.transport import Transport

KEPT_BYTES = 4096  # of a reply's body

parse_url = lru_cache(maxsize=10_000)(httpx.URL)


def describe(response: httpx.Response) -> Facts:
    facts: Facts = {"code": response.status_code}
    if isinstance(response.stream, httpx.ByteStream) and (body := b"".join(response.stream)):
        facts["response"] = storable(body.decode(errors="replace"))
    if response.status_code >= 300:
        for header in ("retry-after", "location"):
            if header in response.headers:
                facts[header.replace("-", "_")] = storable(response.headers[header])
    return facts


class WebhookSender:
    max_bytes = 256 << 20
    claims_ahead = False

    def __init__(self, transport: Transport, capacity: int) -> None:
        self.transport, self.capacity = transport, capacity
        self.tokens = Tokens(transport)
        self.policy = ""
        self.timeout = self.clock_offset = 0.0

    def advise(self, policy: str, now: float) -> None:
        # Receivers refuse a timestamp that is far off, so it comes from the database's clock.
        self.clock_offset = now - monotonic()
        if policy != self.policy:
            self.policy = policy
            settings = orjson.loads(policy)
            self.timeout = settings["timeout"]
            self.transport.guard = Guard.of(settings)

    def rest(self) -> None:
        """Idle connections close by themselves."""

    async def send(self, delivery: Row, body: bytes) -> Facts:
        options = orjson.loads(delivery.options) if delivery.options else {}
        try:
            if "oauth" in options:
                return await self.post_with_token(delivery, body, options)
            return await self.post_signed(delivery, body, options, {})
        except SendError as error:
            return {"error": error.kind, "response": storable(str(error))}
        except httpx.InvalidURL as error:
            return {"error": "invalid", "response": storable(str(error))}

    async def post_with_token(self, delivery: Row, body: bytes, options: dict[str, Any]) -> Facts:
        # A token server is often a public one, where the endpoint has a private CA.
        client = options["oauth"] | {"extensions": {"tls": options, "usual_cas": True}}
        token = await self.tokens.get(client)
        login = {"authorization": f"Bearer {token}"}
        facts = await self.post_signed(delivery, body, options, login)
        if facts["code"] == 401:
            self.tokens.refused(client, token)
        # The database redacts what it knows, and it never sees a token.
        for name in facts.keys() & {"response", "location"}:
            facts[name] = facts[name].replace(token, "[redacted]")
        return facts

    async def post_signed(
        self, delivery: Row, body: bytes, options: dict[str, Any], login: dict[str, str]
    ) -> Facts:
        scheme = options["signing"] if options else standard(delivery.secrets)
        headers = {
            "content-type": "application/json",
            "user-agent": "pg-outbox",
            **(orjson.loads(delivery.headers) if delivery.headers else {}),
            **login,
            **signed_headers(scheme, delivery.message_id, monotonic() + self.clock_offset, body),
        }
        # Given content=, httpx decodes the host, and refuses some xn-- names that DNS allows.
        request = httpx.Request(
            "POST",
            parse_url(delivery.url),
            headers=httpx.Headers(headers, encoding="utf-8"),
            stream=httpx.ByteStream(body),
            extensions={"seconds": self.timeout, "max_body": KEPT_BYTES, "tls": options},
        )
        return describe(await self.transport.handle_async_request(request))
