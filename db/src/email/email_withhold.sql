-- Sends lent email home if its own relay is paused or deleted.
-- Splits off and ends the recipients that are suppressed. The others go with the next claim.
CREATE OR REPLACE FUNCTION outbox.email_withhold(ids uuid[])
RETURNS uuid[] LANGUAGE plpgsql AS $$
DECLARE
    hit record;
    withheld uuid[];
BEGIN
    FOR hit IN
        SELECT d.id, d.home_id FROM outbox.delivery AS d
        WHERE d.id = ANY (ids) AND d.home_id IS NOT NULL AND (outbox.is_paused_relay(d.home_id)
            OR (SELECT r.deleted_at FROM outbox.relay AS r WHERE r.id = d.home_id) IS NOT NULL)
    LOOP
        PERFORM outbox.move_deliveries(ARRAY[hit.id], hit.home_id);
        withheld := withheld || hit.id;
    END LOOP;

    FOR hit IN
        SELECT d.id, s.address, s.reason FROM outbox.delivery AS d
        CROSS JOIN LATERAL (
            SELECT m.tenant,
                (SELECT o.category FROM outbox.email_option AS o WHERE o.message_id = m.id)
            FROM outbox.message AS m WHERE m.id = d.message_id OFFSET 0
        ) AS m
        CROSS JOIN LATERAL outbox.suppressed(d.recipients, m.tenant, m.category) AS s
        WHERE d.id = ANY (ids)
    LOOP
        PERFORM outbox.finish(ARRAY[(outbox.split_recipients(hit.id, ARRAY[hit.address])).id],
            'suppressed', NULL, 'the address is suppressed: ' || hit.reason);
        withheld := withheld || hit.id;
    END LOOP;
    RETURN withheld;
END
$$;
