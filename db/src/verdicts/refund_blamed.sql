-- Brings back emails that were blamed for what was the relay's fault, and refunds an attempt for
-- each time that one is listed.
-- It leaves alone those that someone has locked, or has cancelled or replayed since.
CREATE OR REPLACE FUNCTION outbox.refund_blamed(relay_id uuid, ids uuid[])
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    pending uuid[] := ARRAY(
        SELECT d.id FROM outbox.delivery AS d
        WHERE d.id = ANY (ids) AND d.failures > 0 FOR UPDATE SKIP LOCKED);
    f outbox.finished;
BEGIN
    WITH refunded AS (
        UPDATE outbox.delivery AS d
        SET attempts = d.attempts - least(d.failures, cardinality(array_positions(ids, d.id))),
            failures = d.failures - least(d.failures, cardinality(array_positions(ids, d.id)))
        WHERE d.id = ANY (pending) RETURNING d.id, d.attempts
    )
    DELETE FROM outbox.attempt AS a USING refunded AS d
    WHERE a.delivery_id = ANY (ARRAY[d.id]) AND a.attempt > d.attempts;
    PERFORM outbox.requeue(ARRAY(
        SELECT d.id FROM outbox.delivery AS d
        WHERE d.id = ANY (pending) AND d.state IS NOT DISTINCT FROM 'waiting' -- by no other index
    ), clock_timestamp());

    FOR f IN SELECT * FROM outbox.finished WHERE id = ANY (ids) FOR UPDATE SKIP LOCKED LOOP
        CONTINUE WHEN f.status <> 'dead' OR f.cause NOT IN ('refused', 'exhausted', 'bounced')
            OR f.destination_id <> relay_id;
        IF f.cause = 'bounced' THEN
            PERFORM outbox.undo_bounce(f);
        END IF;
        DELETE FROM outbox.finished WHERE id = f.id;
        f.attempts := greatest(0, f.attempts - cardinality(array_positions(ids, f.id)));
        DELETE FROM outbox.attempt WHERE delivery_id = f.id AND attempt > f.attempts;
        PERFORM outbox.add_deliveries(
            m, ARRAY[coalesce(f.home_id, relay_id)], TRUE, f.recipients, f.id, f.attempts)
        FROM outbox.message AS m WHERE m.id = f.message_id;
        UPDATE outbox.delivery SET last_error = f.last_error WHERE id = f.id;
    END LOOP;
END
$$;
