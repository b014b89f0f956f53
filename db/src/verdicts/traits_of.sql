-- What a relay could hold against an email. Each trait is a letter for its kind, and a hash.
CREATE OR REPLACE FUNCTION outbox.traits_of(delivery_id uuid)
RETURNS text[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(
        SELECT trait.kind || left(outbox.hashed_id(coalesce(trait.value, ''))::text, 8)
        FROM outbox.delivery AS d
        CROSS JOIN LATERAL (SELECT * FROM outbox.message WHERE id = d.message_id OFFSET 0) AS m
        CROSS JOIN LATERAL (VALUES
            ('t', m.tenant),
            ('p', m.priority::text),
            ('s', regexp_replace(m.title, '\S*\d\S*', '', 'g')),
            ('a', outbox.lowercased(d.recipients::text)),
            ('d', (SELECT string_agg(DISTINCT split_part(address, '@', -1), ' ')
                   FROM unnest(d.recipients) AS address))
        ) AS trait (kind, value)
        WHERE d.id = delivery_id);
END
$$;
