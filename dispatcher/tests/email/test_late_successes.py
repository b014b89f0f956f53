"""A suspension leaves no dead letter, in whatever order the sends around it are reported."""

import random
import time

import pytest

from harness.leader import Leader

REFUSALS = [("dot", 554, "5.7.0 On ice"), ("rcpt", 550, "5.1.1 No such user")]


@pytest.mark.parametrize("seed", range(6))
def test_in_any_order(db, seed):
    chance = random.Random(seed)
    stage, code, response = REFUSALS[seed % 2]
    db.configure("email.connections", 20)
    db.run(
        "SELECT email_enqueue('u' || n || '@d' || n || '.example', 'Receipt', 'Hi')"
        " FROM generate_series(1, 150) AS n"
    )
    leader = Leader(db, "email_outbox")
    allowed = to_pass = chance.randrange(10, 60)
    passed, refused = [], []
    ends_at = time.monotonic() + 60

    while to_pass or passed or not db.value("SELECT count(trouble) FROM outbox_status"):
        assert time.monotonic() < ends_at and db.value("SELECT sum(pending) FROM outbox_status")
        claimed = leader.claim()
        passed += claimed[:to_pass]
        refused += claimed[to_pass:]
        to_pass = max(0, to_pass - len(claimed))
        if refused and chance.random() < (0.9 if len(passed) < 3 else 0.5):
            email = refused.pop(chance.randrange(len(refused)))
            leader.report([email], code, stage=stage, response=response)
        elif passed:
            leader.report([passed.pop(chance.randrange(len(passed)))], 250, stage="dot")
        else:
            time.sleep(0.02)

    ended = db.rows("SELECT status FROM email_outbox WHERE status NOT IN ('pending', 'sending')")
    assert [row.status for row in ended] == ["delivered"] * allowed
    assert db.value("SELECT sum(attempts) FROM email_outbox") == allowed
    assert db.value("SELECT count(*) FROM email_suppressions") == 0
