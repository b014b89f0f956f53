-- A lane's unclaimed deliveries, in order. `seqs` leaves out the stretches of the index that hold
-- only rows that are dead, claimed or not yet committed.
CREATE OR REPLACE FUNCTION outbox.unclaimed_in(lane uuid, seqs int8multirange)
RETURNS TABLE (place tid, id uuid, seq bigint, crashes smallint) LANGUAGE sql STABLE AS $$
    SELECT d.* FROM (SELECT unnest(seqs) AS stretch) AS s, LATERAL (
        SELECT d.ctid, d.id, d.seq, d.crashes FROM outbox.delivery AS d
        WHERE d.lane_id = lane AND d.state = 'ready' AND d.claim_id IS NULL
            AND d.seq >= lower(stretch) AND d.seq < upper(stretch)
        ORDER BY d.seq OFFSET 0
    ) AS d
$$;
