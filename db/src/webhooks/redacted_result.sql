-- A result without the credentials and custom header values that its request carried, which error
-- pages like to quote.
CREATE OR REPLACE FUNCTION outbox.redacted_result(INOUT r outbox.result)
LANGUAGE plpgsql STABLE AS $$
DECLARE
    sent record;
    secret text;
BEGIN
    SELECT * INTO sent FROM outbox.secrets_sent(r.delivery_id);
    IF NOT FOUND THEN
        RETURN;
    ELSIF sent.are_gone AND r.code IS NOT NULL THEN -- there is no telling what it quotes
        r.response := CASE WHEN r.response <> '' THEN '[redacted]' END;
        r.location := CASE WHEN r.location <> '' THEN '[redacted]' END;
        RETURN;
    END IF;

    FOR secret IN
        SELECT part FROM (
            SELECT h.value FROM jsonb_each_text(sent.headers) AS h
            UNION ALL
            SELECT h.value FROM jsonb_each_text(sent.message_headers) AS h
            UNION ALL
            SELECT sent.credentials
            UNION ALL
            SELECT unnest(regexp_match(
                encode(decode(split_part(sent.credentials, ' ', 2), 'base64'), 'escape'),
                '^([^:]*):(.*)$'))
        ) AS header (value)
        -- The last word alone too, for "Bearer <token>".
        CROSS JOIN LATERAL unnest(ARRAY[header.value, split_part(header.value, ' ', -1)]) AS part
        WHERE length(part) >= outbox.shortest_secret()
    LOOP
        r.response := replace(r.response, secret, '[redacted]');
        r.location := replace(r.location, secret, '[redacted]');
    END LOOP;
END
$$;
