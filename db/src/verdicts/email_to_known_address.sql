-- One of the next 500 ready emails whose recipient this relay has accepted before. Among bad
-- addresses that are alike in every trait, it is the likeliest to pass.
CREATE OR REPLACE FUNCTION outbox.email_to_known_address(c outbox.refusal)
RETURNS uuid LANGUAGE plpgsql AS $$
BEGIN
    RETURN (
        SELECT ready.id
        FROM (
            SELECT d.id FROM outbox.next_lanes(c.relay_id) AS l
            CROSS JOIN LATERAL (SELECT id FROM outbox.unclaimed_in(l.id, l.seqs) LIMIT 500) AS d
            WHERE d.id <> ALL (c.refused_ids) LIMIT 500
        ) AS ready
        CROSS JOIN LATERAL (
            SELECT recipients[1] AS address FROM outbox.delivery WHERE id = ready.id OFFSET 0
        ) AS d
        CROSS JOIN LATERAL (
            SELECT r.message_id FROM outbox.recipient AS r
            WHERE r.address = outbox.lowercased(d.address) LIMIT 5
        ) AS earlier
        CROSS JOIN LATERAL (
            SELECT * FROM outbox.finished WHERE message_id = earlier.message_id OFFSET 0
        ) AS f
        WHERE f.status = 'delivered' AND f.destination_id = c.relay_id
            AND d.address = ANY (f.recipients)
        LIMIT 1);
END
$$;
