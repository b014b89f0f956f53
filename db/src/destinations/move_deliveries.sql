-- Moves those of the deliveries that nobody has claimed or locked to a destination that has many
-- lanes, and returns them. They keep their ordering group, and a later claim sees them arrive.
-- One that `is_lent` remembers its first destination until it is moved back there.
CREATE OR REPLACE FUNCTION outbox.move_deliveries(
    INOUT ids uuid[], destination uuid, is_lent boolean DEFAULT FALSE
)
LANGUAGE plpgsql AS $$
BEGIN
    WITH moved AS (
        UPDATE outbox.delivery AS d
        SET destination_id = destination, arrived_in = pg_current_xact_id(), lane_id = (
            SELECT outbox.shared_lane(destination, m.priority, m.tenant)
            FROM outbox.message AS m WHERE m.id = d.message_id),
            home_id = nullif(
                coalesce(d.home_id, CASE WHEN is_lent THEN d.destination_id END), destination)
        WHERE d.id = ANY (ARRAY(
            SELECT free.id FROM outbox.delivery AS free
            WHERE free.id = ANY (ids) AND free.claim_id IS NULL FOR UPDATE SKIP LOCKED))
        RETURNING d.id
    )
    SELECT coalesce(array_agg(moved.id), '{}') INTO ids FROM moved;
END
$$;
