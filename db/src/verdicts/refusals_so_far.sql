-- The record of a relay's refusals in one wording, given what the relay has taken since the last.
CREATE OR REPLACE FUNCTION outbox.refusals_so_far(
    g outbox.destination_state, wording text, t timestamptz
)
RETURNS outbox.refusal LANGUAGE plpgsql AS $$
#variable_conflict use_variable
DECLARE
    c outbox.refusal := (
        SELECT old FROM outbox.refusal AS old
        WHERE (old.relay_id, old.wording) = (g.id, wording)
            AND old.last_at > t - CASE old.state WHEN 'own' THEN interval '10 minutes'
                ELSE interval '1 hour' END);
    -- A success clears failing_since, and the next failure sets it. One that was claimed before the
    -- testing began is no answer to it.
    has_taken_any boolean := (g.failing_since <= c.last_at) IS NOT TRUE
        AND (c.state = 'counting' OR g.passed_claim > outbox.micros(greatest(c.since, 'epoch')));
    fresh outbox.refusal;
BEGIN
    IF c.state IN ('testing', 'down') AND outbox.any_delivered(g.id, c.refused_ids) THEN
        c.is_relays := TRUE;
    ELSIF c.state = 'own' OR (c.state IS NOT NULL AND NOT has_taken_any) THEN
        RETURN c;
    -- Only an email that passed right after a refusal counts: later, the relay may have recovered.
    -- Nor is there anything to test once the refused ones have gone, as by a fallback.
    ELSIF (c.state = 'testing' OR outbox.any_delivered(g.id, ARRAY[c.other_id]))
        AND EXISTS (SELECT FROM outbox.delivery AS d WHERE d.id = ANY (c.refused_ids))
    THEN
        c.state := 'testing';
        c.other_passed_at := coalesce(c.other_passed_at, t);
        RETURN c;
    END IF;
    -- The count starts again, but those that no success has followed can still come back.
    fresh := outbox.new_refusal(g, wording, c.is_relays IS TRUE);
    fresh.blamed_ids := outbox.still_blamed(g, c.blamed_ids);
    fresh.most_own := coalesce(c.most_own, fresh.most_own);
    RETURN fresh;
END
$$;
