-- The next lanes of a relay, among which to look for a probe. A paused tenant's are left out.
CREATE OR REPLACE FUNCTION outbox.next_lanes(relay_id uuid)
RETURNS TABLE (id uuid, turn bigint, seqs int8multirange) LANGUAGE sql STABLE AS $$
    SELECT l.id, l.turn, l.seqs FROM outbox.state_of(relay_id) AS g
    CROSS JOIN LATERAL (SELECT * FROM outbox.lanes_of(relay_id, (g.state).lane_turns) LIMIT 10) AS l
    WHERE NOT EXISTS (SELECT FROM outbox.pause_on('email_outbox', 'tenant', l.tenant))
$$;
