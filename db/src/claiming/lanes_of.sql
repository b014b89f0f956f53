-- A destination's lanes in turn, but for the held ones. `turns` leaves out the stretches of the
-- index that hold only dead rows.
CREATE OR REPLACE FUNCTION outbox.lanes_of(destination uuid, turns int8multirange)
RETURNS TABLE (place tid, id uuid, tenant text, turn bigint, seqs int8multirange)
LANGUAGE sql STABLE AS $$
    SELECT l.* FROM (SELECT unnest(turns) AS class) AS c, LATERAL (
        SELECT l.ctid, l.id, l.tenant, l.turn, l.seqs FROM outbox.lane AS l
        WHERE l.destination_id = destination AND l.held_until IS NULL
            AND l.turn >= lower(class) AND l.turn < upper(class)
        ORDER BY l.turn OFFSET 0
    ) AS l
$$;
