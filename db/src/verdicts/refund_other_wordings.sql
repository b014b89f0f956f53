-- Brings back what a relay refused in other words before it was found at fault: a suspension meets
-- the emails under way at one stage, and the next at another. Each comes back so only once, or a
-- bad address would be tried again with every probe.
CREATE OR REPLACE FUNCTION outbox.refund_other_wordings(relay uuid, own_wording text)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    other record;
    ids uuid[];
BEGIN
    FOR other IN SELECT * FROM outbox.open_blames(relay) LOOP
        ids := ARRAY(SELECT id FROM unnest(other.ids) AS id WHERE id <> ALL (other.refunded_ids));
        CONTINUE WHEN ids = '{}' OR other.wording = own_wording;
        PERFORM outbox.refund_blamed(relay, ids);
        UPDATE outbox.refusal
        SET blamed_ids = ARRAY(SELECT id FROM unnest(blamed_ids) AS id WHERE id <> ALL (ids)),
            refunded_ids = (ids || refunded_ids)[:200]
        WHERE (relay_id, wording) = (relay, other.wording);
    END LOOP;
END
$$;
