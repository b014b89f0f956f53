"""What one tenant, message or open transaction costs everyone else."""

import time

from bench import seed, workload
from bench.contenders import outbox
from bench.lab import Lab, dsn
from bench.nginx import Nginx, nginx, url
from bench.wide.costs import Cost, wait_for_leader
from chaos import stalls
from harness.database import Database
from harness.receiver import Receiver, reply
from harness.waiting import wait_until

PATIENCE = 600  # Seconds.


class Bystander:
    """A healthy tenant that sends 20 webhooks a second."""

    def __init__(self, db: Database, receiver: Receiver) -> None:
        self.receiver = receiver
        receiver.handler = reply(200, delay=0.02)
        db.run("SELECT webhook_endpoint_create(%s, 'bystander')", receiver.url())

    def longest_wait(self, db: Database, seconds: float) -> float:
        """Milliseconds from enqueue to arrival for the slowest of its messages."""
        start, queued = time.time(), {}
        for number in range(round(seconds * 20)):
            time.sleep(max(0, start + number / 20 - time.time()))
            at = time.time()
            queued[str(db.value("SELECT webhook_enqueue('a', '{}', tenant => 'bystander')"))] = at

        def arrivals() -> dict[str, float]:
            return {request.id: request.time for request in reversed(self.receiver.requests)}

        wait_until(lambda: queued.keys() <= arrivals().keys(), PATIENCE, what="the bystander")
        arrived = arrivals()
        return max(arrived[message] - at for message, at in queued.items()) * 1000

    def costs(self, lab: Lab, db: Database, flooded: Nginx) -> list[Cost]:
        wait = self.longest_wait(db, lab.seconds(30))
        flooded.wait_for(1, PATIENCE)
        answered = (flooded.folder / "arrivals").read_bytes().split(b"\n")[:-1]
        sends = [line.partition(b" ")[2] for line in answered]
        sends += [request.id.encode() for request in self.receiver.requests]
        return [
            Cost("another tenant's longest wait", wait, "ms", 1000),
            _repeats(len(sends) - len(set(sends))),
        ]


def _repeats(count: int) -> Cost:
    return Cost("repeats", count, "", 1)


def _flood(lab: Lab, size: int, keyed: bool) -> list[Cost]:
    with outbox.empty(lab) as db, nginx() as flooded, Receiver() as receiver:
        outbox.add_endpoints(db, url(), 1 if keyed else workload.ENDPOINTS, "'busy'")
        with outbox.dispatcher(db):
            wait_for_leader(db, outbox.ROLE)
            with db.transaction():
                if keyed:
                    call = "webhook_enqueue('a', '{}', tenant => 'busy', ordering_key => n::text)"
                    db.run(f"SELECT count({call}) FROM generate_series(1, {size}) n")
                else:
                    seed.pending(db, size)
                bystander = Bystander(db, receiver)  # Last, or the seed would give it a share.
            return bystander.costs(lab, db, flooded)


def commit_of_keys(lab: Lab, size: int) -> list[Cost]:
    return _flood(lab, size, keyed=True)


def commit_of_rows(lab: Lab, size: int) -> list[Cost]:
    return _flood(lab, size, keyed=False)


def restart(lab: Lab, size: int) -> list[Cost]:
    with outbox.empty(lab) as db, nginx() as flooded, Receiver() as receiver:
        outbox.add_endpoints(db, url(), workload.ENDPOINTS, "'busy'")
        seed.pending(db, size)
        bystander, address = Bystander(db, receiver), dsn(db)
        with outbox.dispatcher(db) as first:
            flooded.wait_for(1, PATIENCE)
            db.run("SELECT leader_pause(%s, 'bench', 'restart')", outbox.ROLE)
            sending = "SELECT sum(sending) FROM outbox_status"
            wait_until(lambda: db.value(sending) == 0, PATIENCE, what="the sends to end")
            lab.server.stop()
            lab.server.start()
            first.wait_for_log("database: back", 60)
            with Database.open(address) as again:
                wait_for_leader(again, outbox.ROLE)
                again.run("SELECT leader_unpause(%s)", outbox.ROLE)
                return bystander.costs(lab, again, flooded)


def hanging_tenants(lab: Lab, size: int) -> list[Cost]:
    with outbox.empty(lab) as db, nginx() as hanging, Receiver() as receiver:
        outbox.add_endpoints(db, url(), size)
        bystander = Bystander(db, receiver)
        with outbox.dispatcher(db):
            bystander.longest_wait(db, 1)
            stalls.warm_up_then_hang(db, size, lambda: hanging.hang(size))
            wait = bystander.longest_wait(db, lab.seconds(90))
    return [Cost("a healthy tenant's longest wait", wait, "ms", 2000)]


def old_snapshot(lab: Lab, size: int, key: str | None = None) -> list[Cost]:
    with outbox.empty(lab) as db:
        first, last = stalls.under_an_old_snapshot(db, size, key, at_once=key is not None)
    costs = []
    for what, before, after in zip(["an empty claim", "a claim"], first, last, strict=True):
        costs += [
            Cost(f"{what}, at first", before, "pages"),
            Cost(f"{what}, at last", after, "pages"),
            Cost(f"{what}, last against first", after / before, "×", 3),
        ]
    return costs


def old_snapshot_one_key(lab: Lab, size: int) -> list[Cost]:
    return old_snapshot(lab, size, "account:1")


def crowding(lab: Lab, size: int) -> list[Cost]:
    with outbox.empty(lab) as db:
        held = stalls.crowding_tenant(db, size)
    return [
        Cost("an empty claim reads", held.pages, "pages"),
        Cost("an empty claim takes", held.milliseconds, "ms", 5),
        Cost("claims a second, as advised", 1 / max(held.sleep, 0.001), "", 20),
    ]


def slow_link(lab: Lab, size: int) -> list[Cost]:
    with outbox.empty(lab) as db:
        email = stalls.attachment_over_a_slow_link(db, size * 1024)
    return [
        Cost("large emails lost", int(not email.arrived_whole), "", 1),
        Cost("another email's longest wait", email.longest_wait * 1000, "ms", 1000),
        _repeats(email.repeats),
    ]


def locked_table(lab: Lab, size: int) -> list[Cost]:
    with outbox.empty(lab) as db:
        return [_repeats(stalls.repeats_after_a_lock(db, size / 1000))]


def control_characters(lab: Lab, size: int) -> list[Cost]:
    with outbox.empty(lab) as db:
        letters, controls = (stalls.backend_megabytes(db, one, size * 1024) for one in "x\x01")
    return [
        Cost("backend memory, for as many letters", letters, "MB"),
        Cost("backend memory", controls, "MB", 2 * letters),
    ]
