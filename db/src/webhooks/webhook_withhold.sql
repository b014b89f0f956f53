-- Keeps back events with an ordering key while outbox.webhook_steer has more to do for their
-- endpoint, since it may yet find an earlier one.
CREATE OR REPLACE FUNCTION outbox.webhook_withhold(ids uuid[])
RETURNS uuid[] LANGUAGE plpgsql AS $$
BEGIN
    RETURN (
        SELECT array_agg(d.id) FROM outbox.delivery AS d
        WHERE d.id = ANY (ids) AND EXISTS (
            SELECT FROM outbox.backfill AS b
            WHERE b.endpoint_id = d.destination_id AND d.ordering_group IS NOT NULL
                AND b.next_at <= clock_timestamp()
            OFFSET 0));
END
$$;
