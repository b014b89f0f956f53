-- Those of these emails whose refusal no success has followed. A success counts from its claim:
-- with several connections, it can be reported after refusals that came later.
CREATE OR REPLACE FUNCTION outbox.still_blamed(g outbox.destination_state, ids uuid[])
RETURNS uuid[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(
        SELECT blamed FROM unnest(ids) AS blamed
        WHERE EXISTS (
            SELECT FROM outbox.attempt AS a
            WHERE a.delivery_id = blamed AND outbox.micros(a.ended_at) > g.passed_claim OFFSET 0));
END
$$;
