-- Queues a row of outbox.missed_by, unless someone has cancelled or queued it meanwhile.
-- It keeps its id, so a cancel that has to wait for this transaction still finds it.
CREATE OR REPLACE FUNCTION outbox.queue_missed(delivery_id uuid)
RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    f outbox.finished;
BEGIN
    DELETE FROM outbox.finished WHERE id = delivery_id AND status::text = 'unrouted'
    RETURNING * INTO f;
    IF FOUND THEN
        PERFORM outbox.add_deliveries(
            m, ARRAY[f.destination_id], is_shared => FALSE, delivery_id => f.id)
        FROM outbox.message AS m WHERE m.id = f.message_id;
        RETURN TRUE;
    END IF;
    PERFORM FROM outbox.finished WHERE id = delivery_id AND status::text = 'dead' FOR UPDATE;
    RETURN CASE WHEN FOUND THEN outbox.outbox_replay(delivery_id) ELSE FALSE END;
END
$$;
