-- The unclaimed deliveries that these transactions put in place.
CREATE OR REPLACE FUNCTION outbox.unclaimed_arrivals(channel outbox.channel, xids int8multirange)
RETURNS TABLE (
    place tid, destination_id uuid, lane_id uuid, state outbox.state, size integer,
    crashes smallint, expires_at timestamptz
)
LANGUAGE sql STABLE AS $$
    SELECT d.* FROM unnest(xids) AS r, LATERAL (
        SELECT d.ctid, d.destination_id, d.lane_id, d.state, d.size, d.crashes, d.expires_at
        FROM outbox.delivery AS d
        WHERE d.role = channel AND d.arrived_in >= lower(r)::text::xid8
            AND d.arrived_in < upper(r)::text::xid8 AND d.claim_id IS NULL
        OFFSET 0
    ) AS d
$$;
