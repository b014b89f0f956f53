-- The credentials and custom headers of a delivery's request. No row if it has none.
-- `are_gone` if some have been replaced or erased since it was claimed.
CREATE OR REPLACE FUNCTION outbox.secrets_sent(delivery_id uuid)
RETURNS TABLE (credentials text, headers jsonb, message_headers jsonb, are_gone boolean)
LANGUAGE sql STABLE AS $$
    SELECT e.credentials, e.headers, m.headers, d.claim_id < outbox.micros(e.secrets_replaced_at)
    FROM outbox.delivery AS d, outbox.endpoint AS e, outbox.message AS m
    WHERE d.id = delivery_id AND e.id = d.destination_id AND m.id = d.message_id
        AND (e.credentials IS NOT NULL OR e.headers <> '{}' OR m.headers IS NOT NULL
            OR e.secrets_replaced_at IS NOT NULL)
    OFFSET 0
$$;
