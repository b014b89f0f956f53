-- The credentials and custom headers of a delivery's request. No row if it has none.
CREATE OR REPLACE FUNCTION outbox.secrets_sent(delivery_id uuid)
RETURNS TABLE (credentials text, headers jsonb, message_headers jsonb) LANGUAGE sql STABLE AS $$
    SELECT e.credentials, e.headers, m.headers
    FROM outbox.delivery AS d, outbox.endpoint AS e, outbox.message AS m
    WHERE d.id = delivery_id AND e.id = d.destination_id AND m.id = d.message_id
        AND (e.credentials IS NOT NULL OR e.headers <> '{}' OR m.headers IS NOT NULL)
    OFFSET 0
$$;
