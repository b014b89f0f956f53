"""Plans cached while the outbox was empty must not scan it once it is full.

This counts the rows that each call reads, so it does not depend on the machine's speed.
"""

import itertools

import pytest
from psycopg.types.json import Jsonb

CROWD = 2000
ROLES = ("webhook_outbox", "email_outbox")
ROWS_READ = """
    SELECT relname, pg_stat_get_xact_tuples_returned(oid) FROM pg_class
    WHERE relnamespace = 'outbox'::regnamespace AND relkind IN ('r', 'i')
"""
COMMON = "idempotency_key => %s, reference => %s, expires_at => now() + interval '1 day'"
ENQUEUE = (
    f"webhook_enqueue('a', '{{}}', tenant => %s, ordering_key => %s, {COMMON})",
    f"email_enqueue('ann@example.com', 'Hi', tenant => %s, ordering_key => %s, {COMMON})",
)
# Each table gets more rows than any call of the tour has reason to read.
FILL = f"""
    SELECT webhook_endpoint_create('http://127.0.0.1:9/', 'c' || n, max_in_flight => 1000),
        email_suppress(n || '@example.com', 'bounce'), outbox_pause_tenant('p' || n, 'ops', 'test')
    FROM generate_series(1, {CROWD}) AS n;
    SELECT webhook_enqueue('a', '{{}}', tenant => tenant, idempotency_key => kind || n,
            reference => kind || n, expires_at => now() + interval '2 days',
            ordering_key => CASE kind WHEN 'keyed' THEN 'key' END,
            send_at => CASE kind WHEN 'later' THEN now() + interval '1 day' END),
        email_enqueue('bob@example.com', 'Hi', tenant => tenant, priority => 'low',
            idempotency_key => kind || n, reference => kind || n)
    FROM generate_series(1, {CROWD}) AS n, unnest('{{now,keyed,later,unrouted}}'::text[]) AS kind,
        LATERAL (SELECT CASE kind WHEN 'now' THEN 'c' || n WHEN 'unrouted' THEN 'u' ELSE 'c1' END)
            AS chosen (tenant);
    SELECT email_enqueue('not an address', 'Hi', on_error => 'skip')
    FROM generate_series(1, {CROWD});
    INSERT INTO outbox.attempt (delivery_id, attempt, ended_at)
    SELECT id, 0, now() FROM outbox.delivery;
    INSERT INTO outbox.ordering_start SELECT id, now(), seq FROM outbox.delivery;
    TRUNCATE outbox.tally; -- as outbox_maintain would, a minute on
"""


class Tour:
    """Every call that runs for each message, with a few messages of its own."""

    def __init__(self, db):
        self.db, self.numbers, self.most_read = db, itertools.count(), {}

    def call(self, expression, *params):
        with self.db.transaction():
            before = dict(self.db.rows(ROWS_READ))
            rows = self.db.rows(f"SELECT * FROM {expression}", *params)
            for relation, count in self.db.rows(ROWS_READ):
                key = (expression.partition("(")[0], relation)
                self.most_read[key] = max(self.most_read.get(key, 0), count - before[relation])
        return rows

    def enqueue(self, tenant, ordering_key=None):
        name = f"tour {next(self.numbers)}"
        return name, [self.call(e, tenant, ordering_key, name, name)[0][0] for e in ENQUEUE]

    def dispatch(self, role, code):
        [[token]] = self.call("leader_acquire(%s, 'tour')", role)
        claimed = self.call("outbox_claim(%s, %s, 10)", role, token)
        self.call("outbox_advice(%s, %s)", role, token)
        self.call("outbox_bodies(%s::uuid[])", [row.delivery_id for row in claimed])
        facts = {"code": code, "stage": "dot", "response": "what it said"}
        results = [{"delivery_id": str(r.delivery_id), "claim": r.claim, **facts} for r in claimed]
        self.call(f"outbox_{'ack' if code == 250 else 'nack'}(%s, %s)", role, Jsonb(results))
        self.call("leader_renew(%s, %s, '{}')", role, token)

    def run(self, tenant):
        for code in (250, 451, 503, 250):
            self.enqueue(tenant)
            self.enqueue(tenant, f"key {next(self.numbers)}")
            for role in ROLES:
                self.dispatch(role, code)
        name, [webhook, email] = self.enqueue(tenant)
        [explained] = self.call("outbox_explain(%s)", webhook)
        self.call("outbox_explain(%s)", email)
        self.call("email_find('ann@example.com')")
        self.call("email_content(%s)", email)
        self.call("email_report(%s, 'ann@example.com', 'delivered')", email)
        deferral = {"event": "deferred", "email": "ann@example.com", "smtp-id": name}
        self.call("email_report_from('sendgrid', %s)", Jsonb(deferral))
        self.call("outbox_retry_now(%s)", explained.delivery_id)
        self.call("outbox_cancel(%s)", explained.delivery_id)
        self.call("outbox_replay(%s)", explained.delivery_id)
        self.call("outbox_cancel_reference(%s, %s)", name, tenant)
        self.db.run(
            "UPDATE outbox.finished SET finished_at = '2000-01-01' WHERE message_id = %s", webhook
        )
        self.call("outbox_maintain()")


@pytest.mark.parametrize("analysed", ["never", "while empty", "with a few rows", "while filling"])
def test_no_call_reads_more_as_the_outbox_fills(db, connect, analysed):
    db.run(
        "SELECT webhook_endpoint_create('http://127.0.0.1:9/', t) FROM unnest('{a,b}'::text[]) t"
    )
    tour = Tour(db)
    if analysed == "with a few rows":
        tour.run("a")
    if analysed != "never":
        db.run("VACUUM ANALYZE")
    for _ in range(2):
        tour.run("a")

    producer = connect()
    with producer.transaction():
        producer.run(FILL)
        if analysed == "while filling":  # as by autovacuum, which finds many pages and no rows
            db.run("ANALYZE (SKIP_LOCKED)")
    for role in ROLES:  # claims have to look at new rows once
        tour.dispatch(role, 250)
        while db.value("SELECT backlog <> '{}' FROM outbox.scheduler_of(%s)", role):
            tour.dispatch(role, 250)
        tour.dispatch(role, 250)
    db.run("UPDATE outbox.sweep SET next_at = now() + '50s'")  # or a slow machine has it due
    tour.most_read.clear()
    tour.run("b")

    assert tour.most_read["outbox_claim", "delivery_by_lane"] > 0
    assert {key: count for key, count in tour.most_read.items() if count >= CROWD / 2} == {}


def test_a_claim_at_once_reads_no_more_beside_a_crowd_that_waits(db):
    db.run("SELECT webhook_endpoint_create('http://127.0.0.1:9/', 'a')")
    db.run("VACUUM ANALYZE")
    tour = Tour(db)

    def trickle():
        tour.most_read.clear()
        for _ in range(10):
            tour.enqueue("a")
            tour.dispatch("webhook_outbox", 250)

    trickle()
    db.run(f"""
        SELECT webhook_endpoint_create('http://127.0.0.1:9/', 'c' || n),
            webhook_enqueue('a', '{{}}', tenant => 'c' || n, send_at => now() + '1 day'),
            outbox_pause_tenant('c' || n, 'ops', 'test')
        FROM generate_series(1, {CROWD}) AS n""")
    trickle()  # claims have to look at new rows once
    trickle()

    assert tour.most_read["outbox_claim", "delivery_by_lane"] == 0
    assert {key: count for key, count in tour.most_read.items() if count >= 50} == {}
