"""After outbox_erase a dump holds no trace, and everyone else's messages go on."""

from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from psycopg.types.json import Jsonb

from harness.receiver import hang
from harness.waiting import wait_until

# These hold nothing but ids, numbers, hashes and the operators' own configuration. Every other
# table must have a trace of the tenant before the erase, so a new one has to be thought about.
IMPERSONAL = {
    *("access", "alarm", "cancellation", "claim", "database_identity", "diversion", "erasure"),
    *("email_option", "failed_try", "lease", "ordering_start", "role", "setting", "sweep", "tally"),
    "backfill",
}


def traces(tables, word):
    found = {name: [row for row in rows if word in row.lower()] for name, rows in tables.items()}
    return {name: rows for name, rows in found.items() if rows}


def suppressed(db, address, tenant):
    query = "SELECT count(*) FROM outbox.suppressed(ARRAY[%s], %s, 'offers')"
    return db.value(query, address, tenant) == 1


def assert_nothing_is_amiss(db):
    faults = """SELECT fault FROM outbox.find_faults(
        ARRAY(SELECT id FROM outbox.delivery), ARRAY(SELECT id FROM outbox.destination))"""
    assert db.column(faults) == []
    counted = "SELECT sum(dead) FROM outbox_status"
    assert db.value(counted) == db.value("SELECT count(*) FROM outbox_dead_letters")


def test_a_tenant_leaves_no_trace_in_any_table(db, populate, answer, dump):
    populate("Okapi")
    under_way = populate("Zebra")
    db.run("SELECT outbox_pause_tenant('Zebra', 'zebra', 'zebra')")
    db.run(
        "SELECT email_enqueue('bo@zebra.example', 'zebra', tenant => 'Zebra', relay => 'default')"
    )
    answer("email_outbox")
    db.run("SELECT outbox_unpause_tenant('Zebra', 'webhook_outbox')")
    db.run("UPDATE outbox.scheduler SET held_tenants = '{Zebra}'")
    db.run("UPDATE outbox.early_report SET tenant = 'Zebra' WHERE address LIKE '%zebra%'")
    before = dump()
    assert set(before) - set(traces(before, "zebra")) == IMPERSONAL

    assert db.value("SELECT outbox_erase(tenant => 'Zebra', why => 'Zebra asked')") > 10
    late = [row | {"code": 500, "response": "zebra", "stage": "dot"} for row in under_way]
    for role in ("webhook_outbox", "email_outbox"):
        assert db.value("SELECT outbox_nack(%s, %s)", role, Jsonb(late)) == 0

    after = dump()
    assert traces(after, "zebra") == {}
    assert traces(after, "okapi") == traces(before, "okapi")
    assert suppressed(db, "ann@zebra.example", "Zebra")
    assert not suppressed(db, "ann@zebra.example", "Okapi")
    assert db.rows("SELECT subject, why FROM outbox_audit WHERE action = 'outbox_erase'") == [
        ("a tenant", "(erased) asked")
    ]
    assert_nothing_is_amiss(db)
    assert db.value("SELECT outbox_erase(tenant => 'Zebra')") == 0


def test_an_address_leaves_no_trace_and_stays_suppressed(db, populate, answer, dump):
    address = "ann@zebra.example"
    populate("Zebra")
    db.run("SELECT email_suppress(%s, %s)", address, f"550 <{address.upper()}> is gone")
    db.run("SELECT email_enqueue(%s, 'Hi', cc => '{bo@example.com}')", address)
    db.run("SELECT email_suppress(%s, 'another person')", f"jo{address}")
    webhooks = "SELECT count(*) FROM webhook_outbox WHERE tenant = 'Zebra'"
    before, warnings = db.value(webhooks), []
    db.add_notice_handler(lambda notice: warnings.append(notice.sqlstate))

    assert db.value("SELECT outbox_erase(address => ' Ann <ANN@Zebra.example>')") == 6
    assert warnings == ["OB115"]
    left = {name: [row.replace("joann", "jo") for row in rows] for name, rows in dump().items()}
    assert traces(left, address) == {}
    assert set(traces(left, "jo@zebra.example")) == {"audit", "message", "suppression"}
    assert db.value(webhooks) == before
    assert_nothing_is_amiss(db)

    db.run("SELECT email_enqueue(%s, 'Again')", address)
    assert answer("email_outbox") == []
    assert db.column("SELECT status FROM email_outbox") == ["suppressed"]
    assert db.value("SELECT email_unsuppress(%s)", address) is True
    assert not suppressed(db, address, "default")


def test_what_a_result_leaves_while_the_erase_is_open_goes_too(db, connect, populate, dump):
    under_way = populate("Zebra")
    eraser = connect()
    with eraser.transaction():
        eraser.run("SET CONSTRAINTS ALL IMMEDIATE; SELECT outbox_erase(tenant => 'Zebra')")
        late = [row | {"code": 500, "response": "zebra", "stage": "dot"} for row in under_way]
        for role in ("webhook_outbox", "email_outbox"):
            assert db.value("SELECT outbox_nack(%s, %s)", role, Jsonb(late)) == 1
    assert set(traces(dump(), "zebra")) <= {"early_report"}, "that report is of no known tenant"
    assert_nothing_is_amiss(db)


def blocked(db, connection):
    query, pid = "SELECT pg_blocking_pids(%s) <> '{}'", connection.info.backend_pid
    wait_until(lambda: db.value(query, pid), 30, what="the erase to wait")


def test_it_does_not_deadlock_with_a_settings_page(db, connect, populate, dump):
    populate("Zebra")
    page, eraser = connect(), connect()
    disabled = "FROM webhook_endpoints WHERE event_types = '{gone.zebra}'"
    with ThreadPoolExecutor() as threads:
        with page.transaction():
            page.run(f"SELECT webhook_endpoint_test(endpoint_id) {disabled}")
            erase = threads.submit(eraser.run, "SELECT outbox_erase(tenant => 'Zebra')")
            blocked(db, eraser)
            assert page.value(f"SELECT webhook_endpoint_recover(endpoint_id) {disabled}") > 0
        erase.result()
    assert set(traces(dump(), "zebra")) <= {"early_report"}


@pytest.mark.parametrize("subject", ["tenant => 'Zebra'", "address => 'ann@zebra.example'"])
def test_an_endpoint_that_fails_meanwhile_leaves_no_notice(db, connect, answer, dump, subject):
    db.run("""SELECT webhook_endpoint_create(
        'http://127.0.0.1:9/', 'Zebra', notify_email => 'ann@zebra.example')""")
    db.run("SELECT webhook_enqueue('a', 1, tenant => 'Zebra')")
    db.run("SELECT email_enqueue('ann@zebra.example', 'Hi', tenant => 'Zebra')")
    db.run("SELECT outbox_cancel(delivery_id) FROM email_outbox")
    gone = [row | {"code": 410} for row in answer("webhook_outbox")]
    slow, eraser = connect(), connect()
    with ThreadPoolExecutor() as threads:
        with slow.transaction():  # holds the erase after it has listed the messages
            slow.run("SELECT FROM outbox.finished FOR UPDATE")
            erase = threads.submit(eraser.run, f"SELECT outbox_erase({subject})")
            blocked(db, eraser)
            assert db.value("SELECT outbox_nack('webhook_outbox', %s)", Jsonb(gone)) == 1
        erase.result()
    assert traces(dump(), "ann@zebra") == {}


def test_others_are_sent_while_it_is_open_and_sends_hang(db, connect, receiver, dispatcher, dump):
    def enqueue(tenant, count):
        query = "SELECT webhook_enqueue('a', n, tenant => %s) FROM generate_series(1, %s) AS n"
        db.run(query, tenant, count)

    def delivered(count):
        query = "SELECT count(*) FROM webhook_outbox WHERE status = 'delivered'"
        wait_until(lambda: db.value(query) == count, 30, what="the other tenant's webhooks")

    db.configure("webhook.timeout", "10min")
    receiver.script("/zebra", hang)
    for tenant in ("zebra", "okapi"):
        db.run("SELECT webhook_endpoint_create(%s, %s)", receiver.url(f"/{tenant}"), tenant)
    enqueue("zebra", 3000)
    dispatcher()
    receiver.wait_for(2, "/zebra", timeout=30)

    eraser = connect()
    with eraser.transaction():
        assert eraser.value("SELECT outbox_erase(tenant => 'zebra')") == 3001
        enqueue("okapi", 50)
        delivered(50)
    enqueue("okapi", 50)
    delivered(100)
    assert traces(dump(), "zebra") == {}
    assert len(receiver.at("/zebra")) == 2


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ("", "OB114"),
        ("'a', 'a@example.com'", "OB114"),
        ("' '", "OB001"),
        ("'(pg-outbox)'", "OB005"),
    ],
)
def test_it_needs_one_clear_subject(db, arguments, code):
    with pytest.raises(psycopg.Error) as refusal:
        db.run(f"SELECT outbox_erase({arguments})")
    assert refusal.value.sqlstate == code
