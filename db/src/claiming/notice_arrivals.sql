-- Finds what has been committed or has come due since the last claim, and takes a step through the
-- backlog.
--
-- Producers only insert, and commit in any order, so neither ids nor times can say what is new.
-- Transaction ids can: new is whatever was written by a transaction that the last claim could not
-- see and this one can.
--
-- If it `may_claim` and nothing else waits, outbox.claim_at_once sees the arrivals first. What that
-- takes is in `at_once`, and comes off `max_rows` and `max_bytes`.
CREATE OR REPLACE FUNCTION outbox.notice_arrivals(
    INOUT s outbox.scheduler, t timestamptz, INOUT max_rows integer, INOUT max_bytes bigint,
    may_claim boolean, OUT at_once tid[]
)
LANGUAGE plpgsql AS $$
DECLARE
    unseen int8multirange := outbox.unseen_transactions();
    new int8multirange := s.unseen - unseen + outbox.own_transaction();
    first_xid xid8 := least(lower(new)::text::xid8, s.nudges_from);
    -- Transactions that are open, and older than one that has ended.
    open int8multirange := unseen * multirange(int8range(0, upper(new))) - new;
    arrived boolean;
    nudged boolean;
    is_all boolean;
    step outbox.span[];
BEGIN
    IF first_xid IS NOT NULL THEN
        SELECT
            EXISTS (SELECT FROM outbox.unclaimed_arrivals(s.role, new)),
            EXISTS (SELECT FROM outbox.nudge AS n WHERE n.role = s.role AND n.made_in >= first_xid)
        INTO arrived, nudged;
        s.nudges_from := NULL;
    END IF;

    -- An idle outbox writes little. But it moves on past an open transaction, and every few others,
    -- or it would read again and again the rows that they have not committed.
    IF arrived OR nudged OR s.has_more OR s.wakes_at <= t
        OR open && range_merge(new) OR upper(new) - lower(new) > 4
    THEN
        s.unseen := unseen;
        -- Arrivals come first: ordering groups take whatever is no longer unseen to be noticed.
        IF arrived THEN
            s.last_arrival_at := t;
            IF open <> '{}' OR pg_current_xact_id()::text::bigint > upper(new) THEN
                s.last_overlap_at := t;
            END IF;
            IF may_claim AND NOT nudged AND s.backlog = '{}' AND s.held_tenants = '{}'
                AND s.wakes_at > t AND outbox.first_turn(s.role, s.turn) IS NULL
            THEN
                SELECT c.places, max_rows - coalesce(cardinality(c.places), 0),
                       max_bytes - c.bytes, c.is_all
                INTO at_once, max_rows, max_bytes, is_all
                FROM outbox.claim_at_once(s.role, new, t, max_rows, max_bytes) AS c;
            END IF;
            IF is_all IS NOT TRUE THEN
                s := outbox.read_arrivals(s, outbox.spans_of(new), t, is_new => TRUE);
            END IF;
        END IF;
        IF nudged THEN
            s := outbox.handle_nudges(s, first_xid);
        END IF;
        IF s.wakes_at <= t THEN
            s := outbox.wake_due(s, t);
        END IF;

        -- While there is other work, the backlog gets a quarter of the time.
        IF s.backlog <> '{}'
            AND (s.next_backlog_at <= t OR outbox.first_turn(s.role, s.turn) IS NULL)
        THEN
            step := s.backlog[:1];
            s.backlog := s.backlog[2:];
            s := outbox.read_arrivals(s, step, t, is_new => FALSE);
            s.next_backlog_at := t + (clock_timestamp() - t) * 4;
        END IF;
    END IF;
END
$$;
