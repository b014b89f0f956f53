-- What is wrong with these deliveries and destinations, and with the nudges. It is one statement,
-- so it sees the scheduler and the rows as they were at one moment. A role whose claims are
-- paused, or still have arrivals or nudges to get through, is left for later.
CREATE OR REPLACE FUNCTION outbox.find_faults(delivery_ids uuid[], destination_ids uuid[])
RETURNS TABLE (role outbox.channel, destination_id uuid, delivery_id uuid, fault text)
LANGUAGE sql STABLE AS $$
    WITH schedulers AS MATERIALIZED (
        SELECT s.* FROM outbox.database_identity AS i, outbox.scheduler_of(i.role) AS s
        WHERE s.identity_id = i.id AND s.backlog = '{}' AND s.nudges_from IS NULL AND NOT EXISTS (
            SELECT FROM outbox.active_pause AS p WHERE (p.role, p.scope) = (s.role::text, 'role'))
    ),
    nudges AS MATERIALIZED (
        SELECT n.*, outbox.awaits_notice(n.made_in, s.unseen)
            OR n.made_in = pg_current_xact_id_if_assigned() AS is_coming
        FROM schedulers AS s, LATERAL (SELECT * FROM outbox.nudge WHERE role = s.role OFFSET 0) AS n
    ),
    sending AS MATERIALIZED (
        SELECT s.id, s.destination_id FROM outbox.sending AS s
        WHERE EXISTS (
            SELECT FROM outbox.lease AS l
                WHERE (l.role, l.holder) = (s.role::text, s.holder) OFFSET 0)
    ),
    deliveries AS MATERIALIZED (
        SELECT d.*, s.turn, s.wakes_at, s.held_tenants, s.unseen
        FROM outbox.delivery AS d
        CROSS JOIN LATERAL (SELECT * FROM schedulers AS s WHERE s.role = d.role LIMIT 1) AS s
        WHERE d.id = ANY (delivery_ids) AND (d.claim_id IS NOT NULL OR NOT (
            outbox.awaits_notice(d.arrived_in, s.unseen)
            OR d.arrived_in IS NOT DISTINCT FROM coalesce(pg_current_xact_id_if_assigned(), '0')))
    )
    SELECT n.role, n.destination_id, NULL::uuid, 'a change that no claim noticed'
    FROM nudges AS n WHERE n.is_coming IS NOT TRUE
    UNION ALL
    SELECT d.role, d.destination_id, d.id, 'a send with no dispatcher'
    FROM deliveries AS d WHERE d.claim_id IS NOT NULL AND d.id NOT IN (SELECT id FROM sending)
    UNION ALL
    SELECT d.role, d.destination_id, d.id, 'a retry that would not have woken'
    FROM deliveries AS d WHERE d.state = 'waiting' AND d.due_at < d.wakes_at
    UNION ALL
    SELECT g.role, g.destination_id, next.id, 'an ordering key with nothing under way'
    FROM (
        SELECT DISTINCT d.role, d.destination_id, d.ordering_group, d.unseen FROM deliveries AS d
        WHERE d.state = 'behind'
            AND d.ordering_group NOT IN (SELECT ordering_group FROM nudges WHERE seq IS NOT NULL)
    ) AS g, outbox.first_in_group(g.ordering_group, TRUE, 0) AS next
    WHERE NOT outbox.awaits_notice(next.arrived_in, g.unseen)
        AND NOT EXISTS (SELECT FROM outbox.first_in_group(g.ordering_group, FALSE, 0))
    UNION ALL
    SELECT d.role, d.destination_id, d.id, 'a delivery that no claim would have reached'
    FROM deliveries AS d
    LEFT JOIN LATERAL outbox.state_of(d.destination_id) AS g ON TRUE
    LEFT JOIN LATERAL outbox.find_lane(d.lane_id, (g.state).lane_turns) AS l ON TRUE
    WHERE d.state = 'ready' AND d.claim_id IS NULL
        AND d.destination_id NOT IN (SELECT destination_id FROM nudges
            WHERE destination_id IS NOT NULL)
        AND (l.seqs @> d.seq AND CASE
            WHEN l.held_until = 'infinity' THEN l.tenant = ANY (d.held_tenants)
                OR l.tenant IN (SELECT tenant FROM nudges WHERE tenant IS NOT NULL)
                OR EXISTS (SELECT FROM outbox.pause_on(d.role, 'tenant', l.tenant))
            WHEN l.held_until IS NOT NULL THEN l.held_until >= d.wakes_at
            WHEN (g.state).in_line THEN (g.state).turn >= d.turn - 1
            WHEN (g.state).wakes_at = 'infinity' THEN EXISTS (
                SELECT FROM outbox.pause_on(d.role, 'destination', d.destination_id::text))
            ELSE coalesce((g.state).wakes_at >= d.wakes_at, (g.state).in_flight > 0)
        END) IS NOT TRUE
    UNION ALL
    SELECT (g.state).role, id, NULL, 'a wrong count of sends in flight'
    FROM (
        SELECT id, sum(sends) AS sends FROM (
            SELECT unnest(destination_ids), 0
            UNION ALL
            SELECT destination_id, 1 FROM sending
            UNION ALL
            SELECT destination_id, 0 FROM deliveries
        ) AS known (id, sends)
        GROUP BY id
    ) AS counted, outbox.state_of(counted.id) AS g
    WHERE (g.state).in_flight <> counted.sends AND (g.state).role IN (SELECT role FROM schedulers)
$$;
