-- Gives some recipients of an email a delivery of their own, with the history so far, and
-- returns it. If they are all that the delivery has, it is returned as it is.
CREATE OR REPLACE FUNCTION outbox.split_recipients(whole uuid, addresses text[])
RETURNS outbox.delivery LANGUAGE plpgsql AS $$
DECLARE
    d outbox.delivery;
BEGIN
    SELECT * INTO d FROM outbox.delivery WHERE id = whole;
    IF d.recipients <@ addresses THEN
        RETURN d;
    END IF;
    UPDATE outbox.delivery
    SET recipients = ARRAY(SELECT r FROM unnest(d.recipients) AS r WHERE r <> ALL (addresses))
    WHERE id = whole;

    d.id := outbox.new_id(clock_timestamp());
    d.recipients := addresses;
    INSERT INTO outbox.delivery VALUES (d.*);
    UPDATE outbox.diversion SET delivery_ids = delivery_ids || d.id WHERE relay_id = d.home_id;
    INSERT INTO outbox.attempt (delivery_id, attempt, ms, ended_at, code, response)
    SELECT d.id, a.attempt, a.ms, a.ended_at, a.code, a.response
    FROM outbox.attempt AS a WHERE a.delivery_id = whole;
    INSERT INTO outbox.cancellation (delivery_id)
    SELECT d.id FROM outbox.cancellation AS c WHERE c.delivery_id = whole;
    IF d.claim_id IS NOT NULL THEN -- each part is taken off the count as it is settled
        UPDATE outbox.destination_state SET in_flight = in_flight + 1
        WHERE ctid = (SELECT place FROM outbox.state_of(d.destination_id));
    END IF;
    RETURN d;
END
$$;
