-- Carries out one verdict of outbox.smtp_verdict.
CREATE OR REPLACE FUNCTION outbox.apply_verdict(d outbox.delivery, r outbox.result, verdict text)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF verdict = 'delivered' THEN
        r.delivery_id := d.id;
        PERFORM outbox.email_erase(outbox.record_successes(d.role, ARRAY[r]));
        RETURN;
    ELSIF verdict = 'untried' THEN
        PERFORM outbox.take_back(d, NULL);
        RETURN;
    -- If a working relay breaks off ten times on one email, that email is the cause.
    ELSIF verdict = 'relay_down' OR (verdict = 'broke_off' AND d.deferrals < 10) THEN
        PERFORM outbox.defer_email(d, r, verdict = 'broke_off' AND r.reused IS TRUE);
        RETURN;
    END IF;

    IF verdict = 'unknown' THEN
        PERFORM outbox.note_relay_failure(d.destination_id, 'no reply after the final dot', FALSE);
    ELSE
        PERFORM outbox.note_failure(d.destination_id, CASE
            WHEN verdict IN ('retry', 'refused', 'too_large', 'bounced') THEN 'answered'
            ELSE 'none' END);
    END IF;
    PERFORM outbox.spend_attempt(d, r.ms, r.code, CASE verdict
        WHEN 'unknown' THEN 'unknown: no reply after the final dot; ' || r.response
        ELSE r.response END);

    verdict := replace(verdict, 'too_large', 'refused');
    IF verdict IN ('unsendable', 'refused', 'bounced') OR (verdict = 'unknown' AND d.unknowns > 0)
    THEN
        PERFORM outbox.finish(ARRAY[d.id], 'dead', verdict);
    ELSE
        UPDATE outbox.delivery
        SET unknowns = unknowns + (verdict = 'unknown')::integer, deferrals = 0 WHERE id = d.id;
        PERFORM outbox.schedule_retry(d);
    END IF;

    IF verdict = 'bounced' THEN
        BEGIN
            -- What a tenant's relay says counts for that tenant alone.
            PERFORM outbox.add_suppression(d.recipients[1], outbox.on_one_line(r.code, r.response),
                nullif(g.tenant, ''), category => NULL, bounce_id => d.id)
            FROM outbox.destination AS g WHERE g.id = d.destination_id;
        EXCEPTION WHEN lock_not_available THEN
            NULL; -- an operator's open transaction is deciding about this very address
        END;
    END IF;
END
$$;
