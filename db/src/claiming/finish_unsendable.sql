-- Ends deliveries that were picked but must not go: cancelled, expired, or with their destination
-- closed. One that was only lent to a closed destination goes home instead.
CREATE OR REPLACE FUNCTION outbox.finish_unsendable(ids uuid[], t timestamptz)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    alike record;
BEGIN
    PERFORM outbox.move_deliveries(ARRAY[d.id], d.home_id) FROM outbox.delivery AS d
    WHERE d.id = ANY (ids) AND d.home_id IS NOT NULL AND (
        SELECT g.closed_status FROM outbox.destination AS g WHERE g.id = d.destination_id
    ) IS NOT NULL;

    FOR alike IN
        SELECT array_agg(d.id) AS ids, ending.*
        FROM outbox.delivery AS d
        CROSS JOIN LATERAL (
            SELECT 'cancelled'::outbox.ending, NULL, NULL
            FROM outbox.cancellation AS c WHERE c.delivery_id = d.id
            UNION ALL
            SELECT 'expired', NULL, NULL WHERE d.expires_at <= t
            UNION ALL
            SELECT g.closed_status, g.closed_cause, g.closed_error FROM outbox.destination AS g
            WHERE g.id = d.destination_id AND g.closed_status IS NOT NULL
            LIMIT 1
        ) AS ending (status, cause, error)
        WHERE d.id = ANY (ids)
        GROUP BY ending.status, ending.cause, ending.error
    LOOP
        PERFORM outbox.finish(alike.ids, alike.status, alike.cause, alike.error);
    END LOOP;
END
$$;
