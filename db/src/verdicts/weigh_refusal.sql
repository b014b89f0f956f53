-- Whether a refusal of a whole email is the relay's fault. If so, the email is put back with no
-- attempt spent. Providers word theirs in endless ways, so behaviour decides. For each wording:
--
--   counting  Each refusal is the email's own, until three unrelated emails have had it with no
--             success between. Then those that were blamed come back.
--   testing   Rounds of two probes, five a second: an email that was refused, and straight after it
--             the one least like those. After a second with no success, it is:
--   down      The same rounds, with the relay's back-off between them.
--   own       The other email passed, and the refused ones went on being refused. They end, and so
--             do those with the traits that they all had. That email may only have slipped through,
--             so after 200 the counting starts again; the next time after 2,000, and so on.
--
-- If a refused email passes after all, the wording is known as the relay's from then on.
CREATE OR REPLACE FUNCTION outbox.weigh_refusal(d outbox.delivery, r outbox.result)
RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    t timestamptz := clock_timestamp();
    g outbox.destination_state := (SELECT state FROM outbox.state_of(d.destination_id));
    c outbox.refusal :=
        outbox.refusals_so_far(g, outbox.wording_of(r.stage, r.code, r.response), t);
    traits text[] := outbox.traits_of(d.id);
    is_repeat boolean := d.id = ANY (c.refused_ids);
    is_alike boolean := traits @> c.common;
    most_own integer := c.most_own;
BEGIN
    IF c.state = 'own' AND (is_repeat OR (is_alike AND c.refusals < most_own)) THEN
        UPDATE outbox.refusal SET last_at = t, refusals = refusals + 1
        WHERE (relay_id, wording) = (c.relay_id, c.wording);
        RETURN FALSE;
    ELSIF c.state = 'own' THEN
        c := outbox.new_refusal(g, c.wording, c.is_relays);
        c.most_own := CASE WHEN is_alike THEN least(most_own, 1e8) * 10 ELSE c.most_own END;
    END IF;

    c := outbox.add_refusal(c, d, r, traits, t);
    c.probe_at := NULL;
    IF c.state IN ('testing', 'down') THEN
        PERFORM outbox.refund_blamed(c.relay_id, c.blamed_ids);
        PERFORM outbox.refund_other_wordings(c.relay_id, c.wording);
        c.blamed_ids := '{}';
        c := outbox.hold_refused(c, d, r, is_repeat);
    END IF;
    -- outbox.refusals_so_far compares last_at with this.
    UPDATE outbox.destination_state SET failing_since = t
    WHERE ctid = (SELECT place FROM outbox.state_of(g.id)) AND (failing_since <= t) IS NOT TRUE;
    DELETE FROM outbox.refusal WHERE (relay_id, wording) = (c.relay_id, c.wording);
    INSERT INTO outbox.refusal VALUES (c.*);
    RETURN c.state IN ('testing', 'down');
END
$$;
