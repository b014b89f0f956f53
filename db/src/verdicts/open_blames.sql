-- The emails that may come back if a relay is found at fault, for each of its last ten wordings.
CREATE OR REPLACE FUNCTION outbox.open_blames(relay uuid)
RETURNS TABLE (wording text, ids uuid[], refunded_ids uuid[]) LANGUAGE sql STABLE AS $$
    SELECT c.wording, outbox.still_blamed(g.state, c.blamed_ids), c.refunded_ids
    FROM outbox.state_of(relay) AS g, LATERAL (
        SELECT c.wording, c.blamed_ids, c.refunded_ids FROM outbox.refusal AS c
        WHERE c.relay_id = relay AND c.blamed_ids <> '{}'
            AND c.last_at > to_timestamp((g.state).passed_claim / 1000000.0)
        ORDER BY c.last_at DESC LIMIT 10
    ) AS c
$$;
