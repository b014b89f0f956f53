-- What an endpoint missed by being disabled, of the events enqueued `since`, and may still get.
-- `recent` spares reading what it missed before that time.
CREATE OR REPLACE FUNCTION outbox.missed_by(endpoint_id uuid, since timestamptz, recent timestamptz)
RETURNS SETOF uuid LANGUAGE sql STABLE AS $$
    SELECT f.id FROM (
        SELECT f.id, f.message_id FROM outbox.finished AS f
        WHERE f.destination_id = endpoint_id AND f.status = 'dead' AND f.finished_at >= recent
            AND f.cause = 'endpoint_disabled'
        UNION ALL
        SELECT f.id, f.message_id FROM outbox.finished AS f
        -- As rows, or the planner may take the index of everyone's messages.
        WHERE (f.destination_id, f.status, f.message_id)
                >= (endpoint_id, 'unrouted', (SELECT outbox.first_id_at(recent)))
            AND (f.destination_id, f.status) <= (endpoint_id, 'unrouted') AND f.recipients IS NULL
    ) AS f
    CROSS JOIN LATERAL (
        SELECT m.created_at, m.expires_at FROM outbox.message AS m WHERE m.id = f.message_id LIMIT 1
    ) AS m
    WHERE m.created_at >= since AND (m.expires_at IS NULL OR m.expires_at > statement_timestamp())
$$;
