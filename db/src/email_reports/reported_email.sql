-- The email to this address that one of the ids names, or NULL. An id can be the provider's, from
-- the relay's reply, or a Message-ID, or the outbox's own.
CREATE OR REPLACE FUNCTION outbox.reported_email(ids text[], address text, only_tenant text)
RETURNS uuid LANGUAGE plpgsql STABLE AS $$
#variable_conflict use_variable
DECLARE
    id text;
    email uuid;
BEGIN
    FOREACH id IN ARRAY ids LOOP
        SELECT named.message_id INTO email
        FROM (
            -- As in the index delivered_by_provider_id. Some replies end in a word, not an id.
            (SELECT f.message_id FROM outbox.finished AS f
             WHERE left(btrim(split_part(f.response, ' ', -1), '<>'), 200) = id
                 AND f.recipients IS NOT NULL AND f.response IS NOT NULL
             LIMIT 1000)
            UNION ALL
            (SELECT o.message_id FROM outbox.email_option AS o WHERE o.header_id = id LIMIT 1000)
            UNION ALL
            SELECT substring(id, '^([0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})(@|$)')::uuid
        ) AS named
        CROSS JOIN LATERAL (
            SELECT FROM outbox.recipient AS r
            WHERE r.message_id = named.message_id AND r.address = address OFFSET 0
        ) AS r
        WHERE only_tenant IS NULL OR only_tenant = (
            SELECT m.tenant FROM outbox.message AS m WHERE m.id = named.message_id)
        ORDER BY named.message_id DESC LIMIT 1;
        EXIT WHEN FOUND;
    END LOOP;
    RETURN email;
END
$$;
