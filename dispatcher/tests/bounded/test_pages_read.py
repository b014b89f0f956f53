"""What a claim reads does not grow with other people's work. Pages are counted, not seconds."""

from uuid import uuid4

import pytest

from chaos import stalls
from harness.leader import Leader


@pytest.fixture
def new_outbox(own_server, connect):
    return lambda: connect(own_server.create_database(uuid4().hex, "migrated"))


def flood(db, size, keyed=False):
    for tenant in ("busy", "quiet"):
        db.run("SELECT webhook_endpoint_create(%s, %s)", stalls.NEVER_DIALLED, tenant)
    assert Leader(db).claim() == []
    db.run(
        "SELECT count(webhook_enqueue('a', '{}', tenant => 'busy',"
        " ordering_key => CASE WHEN %s THEN n::text END)) FROM generate_series(1, %s) AS n",
        keyed,
        size,
    )


def pages_until_the_quiet_tenant_is_served(db):
    db.run("SELECT webhook_enqueue('a', '{}', tenant => 'quiet')")
    leader, total = Leader(db), 0
    for _ in range(100):
        pages, claimed = stalls.counted_claim(leader)
        total += pages
        if any(row.tenant == "quiet" for row in claimed):
            return total
        leader.report(claimed, 204)
    pytest.fail("a hundred claims passed the quiet tenant over")


@pytest.mark.parametrize("keyed", [False, True], ids=["plain", "each with its own ordering key"])
def test_a_larger_commit_costs_another_tenant_no_more(new_outbox, keyed):
    def pages(size):
        db = new_outbox()
        flood(db, size, keyed)
        return pages_until_the_quiet_tenant_is_served(db)

    assert pages(20_000) < 2 * pages(5_000)


def test_a_larger_backlog_costs_no_more_after_a_restart(own_server, new_outbox, connect):
    addresses = []
    for size in (1_000, 20_000):
        db = new_outbox()
        flood(db, size)
        leader = Leader(db)
        leader.answer(204, 500)
        leader.release()
        addresses.append(stalls.url_of(db))
    own_server.stop()
    own_server.start()

    small, large = (pages_until_the_quiet_tenant_is_served(connect(one)) for one in addresses)
    assert large < 2 * small


@pytest.mark.parametrize(("messages", "key"), [(6_000, None), (1_500, "account:1")])
@pytest.mark.parametrize("at_once", [False, True], ids=["in the line", "at once"])
def test_claims_stay_cheap_under_an_old_snapshot(new_outbox, messages, key, at_once):
    first, last = stalls.under_an_old_snapshot(new_outbox(), messages, key, at_once)

    assert last.empty_claim <= 3 * first.empty_claim, (first, last)
    assert last.claim <= 3 * first.claim, (first, last)


def test_a_tenant_held_back_for_crowding_costs_a_claim_nothing(new_outbox):
    few, many = (stalls.crowding_tenant(new_outbox(), endpoints) for endpoints in (200, 4_000))

    assert many.pages < 2 * few.pages


def test_the_loop_sleeps_while_a_tenant_is_held_back_for_crowding(new_outbox):
    assert stalls.crowding_tenant(new_outbox(), 200).sleep > 0.05
