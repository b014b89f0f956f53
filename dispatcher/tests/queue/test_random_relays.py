"""Seeded random histories of relays that fail, recover and are changed while they lend email."""

import itertools
import random

import pytest
from psycopg.types.json import Jsonb

STEPS = 250
RELAYS = ["r0", "r1", "r2", "r3"]  # each falls back only on a later one
DOWN = {"stage": "connect", "error": "timeout", "ms": 60_000}
TAKEN = {"stage": "dot", "code": 250}
TOO_MANY = {"stage": "dot", "code": 452, "response": "4.5.3 Too many recipients"}


@pytest.fixture
def role():
    return "email_outbox"


class History:
    def __init__(self, app, leader, seed):
        self.app, self.leader, self.db = app, leader, app.db
        self.random = random.Random(seed)
        self.live, self.down, self.paused = list(RELAYS), set(), set()
        self.homes, self.owed, self.held = {}, {}, []
        for name in self.random.sample(RELAYS, len(RELAYS)):  # claims see to them in this order
            app.call("email_relay_create(%s, connections => 2)", name)
        for name, fallback in itertools.pairwise(RELAYS):
            app.call("email_relay_update(%s, fallback => %s)", name, fallback)

    def run(self):
        steps = {
            self.enqueue: 20,
            self.claim: 30,
            self.report: 25,
            self.fail_or_recover: 5,
            self.pause_or_unpause: 4,
            self.change_fallback: 2,
            self.delete: 0.4,
            self.pass_time: 4,
        }
        self.down.update(RELAYS[:2])
        for step in self.random.choices(list(steps), list(steps.values()), k=STEPS):
            step()
            assert not self.db.rows(
                "SELECT * FROM outbox.find_faults("
                "ARRAY(SELECT id FROM outbox.delivery), ARRAY(SELECT id FROM outbox.destination))"
            )

    def enqueue(self):
        name = f"n{len(self.homes)}"
        self.homes[name] = self.random.choice(self.live[:2])
        cc = self.random.choice([[], ["bob@example.com"]])
        self.owed[name] = {"ann@example.com", *cc}
        self.app.enqueue(name, relay=self.homes[name], cc=cc)

    def claim(self):
        claimed = self.db.rows(
            "SELECT * FROM outbox_claim('email_outbox', %s, %s)",
            self.leader.token,
            self.random.choice([1, 100]),
        )
        for row in claimed:
            name, relay = self.db.row(
                "SELECT m.reference, r.name FROM outbox.delivery AS d"
                " JOIN outbox.message AS m ON m.id = d.message_id"
                " JOIN outbox.relay AS r ON r.id = d.destination_id WHERE d.id = %s",
                row.delivery_id,
            )
            assert {relay, self.homes[name]} <= set(self.live) - self.paused, (name, relay)
            self.held.append((row, name, relay))

    def report(self):
        while self.held and self.random.random() < 0.8:
            row, name, relay = self.held.pop(self.random.randrange(len(self.held)))
            if relay in self.down:
                facts = DOWN
            elif len(row.recipients) > 1:
                facts = TOO_MANY
            else:
                facts = TAKEN
                self.owed[name].remove(row.recipients[0])  # so never twice
            result = {"delivery_id": str(row.delivery_id), "claim": row.claim} | facts
            assert self.leader.call("outbox_nack('email_outbox', %s)", Jsonb([result])) == 1

    def fail_or_recover(self):
        self.down ^= {self.random.choice(self.live)}

    def pause_or_unpause(self):
        relay = self.random.choice(self.live)
        self.paused ^= {relay}
        self.app.call(f"email_relay_{'pause' if relay in self.paused else 'unpause'}(%s)", relay)

    def change_fallback(self):
        relay = self.random.choice(self.live)
        fallback = self.random.choice(["", *(later for later in self.live if later > relay)])
        self.app.call("email_relay_update(%s, fallback => %s)", relay, fallback)

    def delete(self):
        if len(self.live) > 2:
            relay = self.live.pop(self.random.randrange(len(self.live)))
            self.app.call("email_relay_delete(%s)", relay)

    def pass_time(self):
        for relay in self.live:
            self.app.call("email_relay_update(%s)", relay)  # ends its wait
        self.app.call("outbox_maintain()")

    def check_only_these_work(self, working):
        """Their email must all go, whatever it was lent to."""
        for relay in self.live:
            self.app.call(f"email_relay_{'unpause' if relay in working else 'pause'}(%s)", relay)
        self.down, self.paused = set(), set(self.live) - working
        idle = 0
        while idle < 5:
            if not self.held:
                self.pass_time()
            self.claim()
            idle = 0 if self.held else idle + 1
            self.report()
        assert not [n for n, home in self.homes.items() if home in working and self.owed[n]]


@pytest.mark.parametrize("seed", range(8))
def test_lent_email_arrives_once_through_a_random_history(db, app, leader, seed):
    history = History(app, leader, seed)
    history.run()
    history.check_only_these_work({history.live[0]})
    history.check_only_these_work(set(history.live))

    unsent = "SELECT reference, status, last_error FROM email_outbox WHERE status <> 'delivered'"
    for name, status, error in db.rows(unsent):
        assert (status, error) == ("dead", "the relay was deleted")
        assert history.homes[name] not in history.live
    repairs = "SELECT value FROM outbox_metrics() WHERE metric = 'outbox_repairs_total'"
    assert db.value(repairs) == 0
