-- Lends a down relay's next emails to its first usable fallback, and takes back what the fallback
-- no longer should have. Only a few of each lane are lent at a time, so priorities and turns hold,
-- and there is no backlog to bring back when the relay recovers.
CREATE OR REPLACE FUNCTION outbox.divert(
    INOUT s outbox.scheduler, v outbox.diversion, t timestamptz
)
LANGUAGE plpgsql AS $$
DECLARE
    g outbox.destination_state := (SELECT state FROM outbox.state_of(v.relay_id));
    fallbacks uuid[] := outbox.fallbacks_of(v.relay_id);
    target uuid;
    per_lane integer;
    lent record;
    moved uuid[];
    visits outbox.visit[];
BEGIN
    IF g.backoff IS NOT NULL AND NOT outbox.is_paused_relay(v.relay_id) THEN
        SELECT f.id INTO target FROM unnest(fallbacks) AS f (id)
        WHERE outbox.is_usable_relay(f.id, t) LIMIT 1;
    END IF;
    -- Not what has come back, nor what it had only borrowed: the lender sees to that.
    SELECT coalesce(array_agg(d.id), '{}') AS ids,
           array_agg(d.lane_id) FILTER (WHERE d.state = 'ready') AS lanes,
           array_agg(d.id) FILTER (WHERE d.claim_id IS NULL
               AND (d.state = 'waiting' OR d.destination_id IS DISTINCT FROM target)) AS to_return
    INTO lent FROM outbox.delivery AS d
    WHERE d.id = ANY (v.delivery_ids) AND d.home_id = v.relay_id;
    IF lent.to_return IS NOT NULL THEN
        s := outbox.line_up(s, outbox.move_deliveries(lent.to_return, v.relay_id), t, FALSE);
        g := (SELECT state FROM outbox.state_of(v.relay_id));
    END IF;

    IF target IS NOT NULL AND cardinality(lent.ids) < outbox.step_size() / 2 THEN
        per_lane := (SELECT least(200, 10 + 2 * d.max_in_flight) FROM outbox.destination AS d
                 WHERE d.id = target);
        WITH lanes AS MATERIALIZED (
            SELECT * FROM outbox.lanes_of(v.relay_id, g.lane_turns) LIMIT 10
        )
        SELECT ARRAY(
            SELECT d.id FROM lanes AS l
            CROSS JOIN LATERAL (SELECT * FROM outbox.unclaimed_in(l.id, l.seqs) LIMIT per_lane) AS d
            WHERE NOT EXISTS (SELECT FROM outbox.pause_on('email_outbox', 'tenant', l.tenant))
            AND coalesce(cardinality(array_positions(
                lent.lanes, outbox.shared_lane(target, (
                    SELECT own.priority FROM outbox.lane AS own WHERE own.ctid = l.place
                ), l.tenant))), 0) < per_lane / 2
            -- When its own probe is due, the first is left for that.
            OFFSET (g.in_flight = 0 AND g.blocked_until <= t)::integer
            LIMIT outbox.step_size() / 4
        ), ARRAY(
            SELECT ROW(v.relay_id, 1, g.wakes_at, NULL, l.id, l.place, NULL, 0)::outbox.visit
            FROM lanes AS l
        ) INTO moved, visits;
        moved := outbox.move_deliveries(moved, target, is_lent => TRUE);
        -- Visited lanes go to the back, so that all get their turn. A due probe keeps its place.
        IF visits <> '{}' AND (g.in_flight > 0 OR g.blocked_until > t) THEN
            s.wakes_at := (outbox.end_turns(s, visits, t, FALSE)).wakes_at;
        END IF;
        s := outbox.line_up(s, moved, t, FALSE);
    END IF;

    IF lent.ids = '{}' AND (g.backoff IS NULL OR fallbacks = '{}') THEN
        DELETE FROM outbox.diversion WHERE relay_id = v.relay_id;
    ELSIF moved <> '{}' OR (lent.ids = '{}' AND v.delivery_ids <> '{}') THEN
        UPDATE outbox.diversion SET delivery_ids = lent.ids || moved WHERE relay_id = v.relay_id;
    END IF;
END
$$;
