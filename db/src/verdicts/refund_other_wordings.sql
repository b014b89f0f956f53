-- Brings back what a relay refused in other words before it was found at fault: a suspension meets
-- the emails under way at one stage, and the next at another. Each comes back so only once, or a
-- bad address would be tried again with every probe.
CREATE OR REPLACE FUNCTION outbox.refund_other_wordings(relay uuid, own_wording text)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    g outbox.destination_state := (SELECT state FROM outbox.state_of(relay));
    other outbox.refusal;
    ids uuid[];
BEGIN
    FOR other IN
        SELECT * FROM outbox.refusal AS c
        WHERE c.relay_id = relay AND c.blamed_ids <> '{}'
            AND c.last_at > to_timestamp(g.passed_claim / 1000000.0)
        ORDER BY c.last_at DESC LIMIT 10
    LOOP
        ids := ARRAY(
            SELECT id FROM unnest(outbox.still_blamed(g, other.blamed_ids)) AS id
            WHERE id <> ALL (other.refunded_ids));
        CONTINUE WHEN ids = '{}' OR other.wording = own_wording;
        PERFORM outbox.refund_blamed(relay, ids);
        UPDATE outbox.refusal
        SET blamed_ids = ARRAY(SELECT id FROM unnest(blamed_ids) AS id WHERE id <> ALL (ids)),
            refunded_ids = (ids || refunded_ids)[:200]
        WHERE (relay_id, wording) = (relay, other.wording);
    END LOOP;
END
$$;
