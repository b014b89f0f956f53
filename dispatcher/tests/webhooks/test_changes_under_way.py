"""An operator changes an endpoint while requests are under way and producers go on."""

import threading

from harness.receiver import Gate, reply
from harness.waiting import wait_until

RECOVER = "SELECT webhook_endpoint_recover(%s)"
MOVE = "SELECT webhook_endpoint_update(%s, %s)"


def disabled(receiver, endpoint, enqueue, until):
    id = endpoint().endpoint_id
    receiver.script("/hook", 410, 200)
    enqueue()
    until("status = 'dead'")
    return id


def test_a_recovery_under_traffic_sends_all_in_order(
    db, connect, receiver, endpoint, enqueue, dispatcher, until
):
    dispatcher()
    id = disabled(receiver, endpoint, enqueue, until)
    enqueue(2000)
    made, producer, stop = [], connect(), threading.Event()

    def produce():
        while not stop.wait(0.005):
            made.extend(enqueue(ordering_key="one", on=producer))

    thread = threading.Thread(target=produce)
    thread.start()
    with db.transaction():
        db.run(RECOVER, id)
        seen = len(made)
        wait_until(lambda: len(made) > seen + 20)
    wait_until(lambda: len(made) > seen + 40)
    stop.set()
    thread.join()

    until("status = 'delivered'", 2001 + len(made))
    assert [request.id for request in receiver.requests if request.id in made] == made


def test_an_event_that_commits_after_the_recovery_is_sent(
    db, connect, receiver, endpoint, enqueue, dispatcher, until
):
    dispatcher()
    id = disabled(receiver, endpoint, enqueue, until)
    producer = connect()
    with producer.transaction():
        enqueue(on=producer)
        db.run(RECOVER, id)
        until("status = 'delivered'")
    until("status = 'delivered'", 2)


def test_so_is_one_that_fails_in_it(db, connect, receiver, endpoint, enqueue, dispatcher, until):
    id = endpoint().endpoint_id
    slow = Gate(reply(500))
    receiver.script("/hook", slow, 410, 200)
    dispatcher()
    first, second = enqueue(2, ordering_key="one")
    receiver.wait_for(1)
    enqueue()
    until("status = 'dead'", 2)
    operator = connect()
    with operator.transaction():
        operator.run(RECOVER, id)
        slow.open()
        until(f"message_id = '{first}' AND status = 'dead'")
    until("status = 'delivered'", 3)
    assert [one.id for one in receiver.requests[2:] if one.id in (first, second)] == [first, second]


def test_the_old_urls_410_does_not_disable_the_new(
    db, connect, receiver, endpoint, enqueue, dispatcher, until
):
    id = endpoint("/old").endpoint_id
    slow = Gate(reply(410))
    receiver.script("/old", slow)
    dispatcher()
    operator = connect()
    with operator.transaction():
        operator.run(MOVE, id, receiver.url("/new"))
        enqueue()
        receiver.wait_for(1, "/old")
    slow.open()
    until("attempts = 1")
    assert db.value("SELECT status FROM webhook_endpoints") == "enabled"


def test_nor_does_its_retry_after_hold_it(db, receiver, endpoint, enqueue, dispatcher, until):
    id = endpoint("/old").endpoint_id
    slow = Gate(reply(503, headers={"Retry-After": "3600"}))
    receiver.script("/old", slow)
    dispatcher()
    enqueue()
    receiver.wait_for(1, "/old")
    db.run(MOVE, id, receiver.url("/new"))
    wait_until(lambda: not db.value("SELECT count(*) FROM outbox.nudge"))
    slow.open()
    until("attempts = 1 AND next_attempt_at < now() + '1 minute'")
    [later] = enqueue()
    until(f"message_id = '{later}' AND status = 'delivered'")
