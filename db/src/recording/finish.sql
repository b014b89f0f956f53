-- Ends deliveries in any way but success. The caller has the rows locked, or they are claimed.
CREATE OR REPLACE FUNCTION outbox.finish(
    ids uuid[], ending outbox.ending, why text DEFAULT NULL, error text DEFAULT NULL
)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    t timestamptz := clock_timestamp();
    has_own_event boolean;
BEGIN
    IF cardinality(ids) = 0 THEN
        RETURN;
    END IF;
    WITH gone AS (
        DELETE FROM outbox.delivery WHERE id = ANY (ids) RETURNING *
    ),
    kept AS (
        INSERT INTO outbox.finished (
            id, message_id, destination_id, finished_at, role, status, attempts, recipients, cause,
            last_error, home_id
        )
        SELECT g.id, g.message_id, g.destination_id, t, g.role, ending, g.attempts, g.recipients,
               why, coalesce(error, g.last_error), g.home_id
        FROM gone AS g
    ),
    released AS (
        INSERT INTO outbox.nudge (role, ordering_group, seq)
        SELECT g.role, g.ordering_group, min(g.seq) FROM gone AS g
        WHERE g.ordering_group IS NOT NULL GROUP BY g.role, g.ordering_group
    )
    -- A closing has one event for all its dead letters, unless it is for good.
    SELECT why = (
        SELECT d.closed_cause FROM outbox.destination AS d
        WHERE d.id = g.destination_id AND d.successor_id IS NULL)
    INTO has_own_event FROM gone AS g LIMIT 1;

    IF ending <> 'dead' THEN
        PERFORM outbox.erase_ended(ids);
    ELSIF has_own_event IS NOT TRUE THEN
        PERFORM outbox.announce_dead(ids);
    END IF;
END
$$;
