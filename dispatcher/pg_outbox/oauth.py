"""OAuth 2 access tokens, by client credentials or a refresh token (RFC 6749, 4.4 and 6).

A client is what outbox.oauth_of gives, with any `extensions` for its requests to the transport.
No error here holds a secret or a token.
"""

import asyncio
import re
from base64 import b64encode
from collections import OrderedDict, deque
from collections.abc import Mapping
from dataclasses import dataclass, field
from time import monotonic
from typing import Any
from urllib.parse import quote_plus, urlencode

import httpx
import orjson

from pg_outbox.facts import Facts
from pg_outbox.failures import SendError

Client = Mapping[str, Any]

MOST_CLIENTS = 20_000  # remembered
USUAL_LIFETIME = 3600.0  # seconds, if the reply does not say
TOKEN = re.compile(r"[!-~]+")  # what is safe in a header and in an SMTP command


@dataclass(repr=False)
class Grant:
    """What is known of one client."""

    fetch: asyncio.Task[str] | None = None
    token: str = ""
    fresh_until: float = 0.0
    # The newest is last. Claims that were made before it was stored still bring the older ones.
    refresh_tokens: deque[str] = field(default_factory=lambda: deque(maxlen=8))


class Tokens:
    def __init__(self, transport: httpx.AsyncBaseTransport) -> None:
        self.transport = transport
        self.grants: OrderedDict[str, Grant] = OrderedDict()
        self.rotated: list[Facts] = []

    def take_rotated(self) -> list[Facts]:
        """New refresh tokens, oldest first, as results for the database to store.

        The one before may be spent, so they cannot wait for the send that asked for them to end.
        """
        taken, self.rotated = self.rotated, []
        return taken

    async def get(self, client: Client) -> str:
        """Raises SendError."""
        grant = self.grants.setdefault(client["id"], Grant())
        self.grants.move_to_end(client["id"])
        if len(self.grants) > MOST_CLIENTS:
            self.grants.popitem(last=False)
        if (stored := client.get("refresh_token")) and stored not in grant.refresh_tokens:
            grant.refresh_tokens.append(stored)
        if grant.fresh_until > monotonic():
            return grant.token
        if grant.fetch is None or grant.fetch.done():
            grant.fetch = asyncio.create_task(self.fetch(client, grant))
        return await asyncio.shield(grant.fetch)

    def refused(self, client: Client, token: str) -> None:
        """Has the next `get` fetch a new token, unless another send has seen to that already."""
        grant = self.grants.get(client["id"])
        if grant and grant.token == token:
            grant.fresh_until = 0.0

    async def fetch(self, client: Client, grant: Grant) -> str:
        form = {"grant_type": "client_credentials"}
        if grant.refresh_tokens:
            form = {"grant_type": "refresh_token", "refresh_token": grant.refresh_tokens[-1]}
        if client.get("scope"):
            form["scope"] = client["scope"]
        login = {name: client[name] for name in ("client_id", "client_secret")}

        # Microsoft and Google document the login in the form. Some servers take only a header.
        began = monotonic()
        status, reply = await self.post(client, form | login, {})
        if status == 401:
            basic = b64encode(":".join(map(quote_plus, login.values())).encode()).decode()
            status, reply = await self.post(client, form, {"authorization": f"Basic {basic}"})

        token = reply.get("access_token")
        if status != 200 or not (isinstance(token, str) and TOKEN.fullmatch(token)):
            raise SendError("invalid", f"no OAuth token: {error_summary(status, reply)}")
        newest = reply.get("refresh_token")
        is_usable = isinstance(newest, str) and TOKEN.fullmatch(newest)
        if is_usable and grant.refresh_tokens and newest != grant.refresh_tokens[-1]:
            grant.refresh_tokens.append(str(newest))
            self.rotated.append({"oauth": {"id": client["id"], "refresh_token": newest}})
        grant.token, grant.fresh_until = token, began + lifetime(reply) * 0.9
        return token

    async def post(
        self, client: Client, form: dict[str, str], headers: dict[str, str]
    ) -> tuple[int, dict[str, Any]]:
        usual = {"content-type": "application/x-www-form-urlencoded", "accept": "application/json"}
        body = httpx.ByteStream(urlencode(form).encode())
        try:
            request = httpx.Request(
                "POST",
                client["token_url"],
                headers=usual | headers,
                stream=body,
                extensions=client.get("extensions"),
            )
            response = await self.transport.handle_async_request(request)
        except httpx.InvalidURL:
            raise SendError("invalid", "no OAuth token: token_url is not valid") from None
        except SendError as error:
            raise SendError(error.kind, f"no OAuth token: {error}") from None
        try:
            reply = orjson.loads(await response.aread())
        except orjson.JSONDecodeError:
            reply = None
        return response.status_code, reply if isinstance(reply, dict) else {}


def lifetime(reply: dict[str, Any]) -> float:
    """Some servers give the number as a string."""
    seconds = str(reply.get("expires_in"))
    return float(seconds) if re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", seconds) else USUAL_LIFETIME


def error_summary(status: int, reply: dict[str, Any]) -> str:
    """Only the codes, since a server's own words may quote what it was sent."""
    codes = re.findall(r"^(?:invalid|unauthorized|unsupported)_[a-z_]+$", str(reply.get("error")))
    codes += re.findall(r"^AADSTS[0-9]+", str(reply.get("error_description")))
    return " ".join([f"token_url answered {status}", *(codes or ["without a token"])])
