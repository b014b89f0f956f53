-- Makes one claim of this holder's, and returns it ready to send. It has the deliveries at `places`
-- and those that were claimed `at_once`. Nothing may have updated either since, or they have moved.
--
-- The role's lock is held until the reply is written, so the reply has to fit a socket's buffer
-- even if the dispatcher has frozen. Larger bodies come from outbox_bodies.
CREATE OR REPLACE FUNCTION outbox.hand_out(
    channel outbox.channel, holder text, places tid[], at_once tid[], t timestamptz
)
RETURNS TABLE (
    delivery_id uuid, message_id uuid, claim bigint, size integer, tenant text, url text,
    secrets text, headers text, recipients text[], body varchar, options text
)
LANGUAGE plpgsql AS $$
#variable_conflict use_variable
DECLARE
    new_claim bigint := outbox.micros(t);
    largest_inline integer := 163840 / cardinality(places || at_once) - 320; -- for other columns
BEGIN
    RETURN QUERY
    WITH picked AS (
        UPDATE outbox.delivery AS d SET claim_id = new_claim
        WHERE d.ctid = ANY (places)
        RETURNING d.id, d.message_id, d.destination_id, d.size, d.recipients::text
    ),
    claimed AS (
        SELECT * FROM picked
        UNION ALL
        SELECT d.id, d.message_id, d.destination_id, d.size, d.recipients::text
        FROM outbox.delivery AS d WHERE d.ctid = ANY (at_once)
    ),
    registered AS (
        INSERT INTO outbox.claim (role, id, holder, delivery_ids)
        SELECT channel, new_claim, holder, array_agg(c.id) FROM claimed AS c HAVING count(*) > 0
    )
    SELECT d.id, d.message_id, new_claim, d.size, m.tenant, g.url, g.secrets,
           coalesce(m.headers || g.headers, m.headers, g.headers)::text,
           CASE WHEN d.recipients IS NOT NULL
               THEN coalesce((SELECT outbox.channel_redirect(channel)), d.recipients::text[]) END,
           CASE WHEN d.size <= largest_inline THEN m.body::varchar END, g.options
    FROM (
        SELECT c.destination_id, array_agg(c.id) AS ids, array_agg(c.message_id) AS message_ids,
               array_agg(c.size) AS sizes, array_agg(c.recipients) AS recipients
        FROM claimed AS c GROUP BY c.destination_id
    ) AS c
    LEFT JOIN LATERAL (
        SELECT g.url, g.secrets, g.headers, g.options FROM outbox.known_destination AS g
        WHERE g.role = channel::text AND g.id = c.destination_id LIMIT 1
    ) AS g ON TRUE
    CROSS JOIN LATERAL (
        SELECT unnest(c.ids), unnest(c.message_ids), unnest(c.sizes), unnest(c.recipients)
    ) AS d (id, message_id, size, recipients)
    CROSS JOIN LATERAL (
        SELECT m.tenant, m.headers, m.body FROM outbox.message AS m
        WHERE m.id = d.message_id OFFSET 0
    ) AS m;
END
$$;
