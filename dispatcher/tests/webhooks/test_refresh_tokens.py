"""A token server that takes each refresh token only once."""

import signal
from urllib.parse import parse_qs

import pytest
from aiohttp import web

from harness.receiver import Gate
from harness.waiting import wait_until


@pytest.fixture(autouse=True)
def endpoint_with_oauth(receiver, endpoint):
    valid = 0

    async def rotate(_):
        nonlocal valid
        form = parse_qs(receiver.at("/token")[-1].body.decode())
        if form["refresh_token"] != [f"refresh-{valid}"]:
            return web.json_response({"error": "invalid_grant"}, status=400)
        valid += 1
        return web.json_response({"access_token": "access", "refresh_token": f"refresh-{valid}"})

    receiver.script("/token", rotate)
    login = {"client_id": "shop", "client_secret": "secret", "refresh_token": "refresh-0"}
    endpoint(oauth={"token_url": receiver.url("/token"), **login})


def stored(db):
    return db.value("SELECT refresh_token FROM outbox.oauth_client")


def test_a_slow_send_does_not_bring_back_a_spent_one(db, receiver, enqueue, dispatcher, until):
    slow = Gate()
    receiver.script("/hook", slow, 401, 200)
    dispatcher()
    enqueue()
    receiver.wait_for(1, "/hook")
    enqueue()
    until("attempts = 1")
    enqueue()
    until("status = 'delivered'")
    slow.open()
    until("status = 'delivered'", 3)
    assert stored(db) == "refresh-2"


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM])
def test_the_next_leader_has_the_new_one(db, receiver, enqueue, dispatcher, until, how):
    slow = Gate()
    receiver.script("/hook", slow, 200)
    first = dispatcher()
    enqueue()
    receiver.wait_for(1, "/hook")
    wait_until(lambda: stored(db) == "refresh-1")
    first.signal(how)
    dispatcher()
    [message] = enqueue()
    [row] = until(f"message_id = '{message}' AND attempts > 0")
    slow.open()
    assert row.status == "delivered"
