-- The relay could not be reached, or broke off, so the email goes back with no attempt spent.
-- Relays close a connection after some emails, so a break on one that `was_reused` is no fault.
CREATE OR REPLACE FUNCTION outbox.defer_email(
    d outbox.delivery, r outbox.result, was_reused boolean
)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    t timestamptz := clock_timestamp();
    error text := format('at %s: %s', r.stage, outbox.on_one_line(r.code, r.response));
    mid_message boolean := coalesce(r.stage IN ('mail', 'rcpt', 'data', 'dot'), FALSE);
    -- A fault that keeps meeting this email while others pass is no reason to slow the others.
    singled_out boolean := mid_message AND d.deferrals >= 10;
    blames_relay boolean := NOT (was_reused OR singled_out);
    g outbox.destination_state := (SELECT state FROM outbox.state_of(d.destination_id));
    -- A refused token is worth a few more tries, with new ones.
    is_wrong_login boolean := (r.stage = 'auth' AND r.code / 100 = 5
        AND (r.reused IS NOT TRUE OR g.backoff > '0.4 seconds')) IS TRUE;
BEGIN
    IF blames_relay THEN
        g := outbox.note_relay_failure(d.destination_id, error,
            is_down => is_wrong_login OR (NOT mid_message AND r.ms > 10000) IS TRUE,
            -- Providers lock an account after a few wrong logins.
            hold => CASE WHEN is_wrong_login THEN least(interval '5 minutes', greatest(
                interval '5 seconds', CASE WHEN g.strikes > 0 THEN (t - g.failing_since) * 2 END))
            END);
        IF is_wrong_login THEN -- the account may have been closed in mid-session
            PERFORM outbox.refund_other_wordings(d.destination_id, NULL);
        END IF;
    ELSE
        PERFORM outbox.note_failure(d.destination_id, 'none');
    END IF;
    UPDATE outbox.delivery
    SET last_error = error, crashes = 0,
        deferrals = deferrals + (mid_message AND blames_relay AND g.strikes = 1)::integer
    WHERE id = d.id;
    PERFORM outbox.requeue(ARRAY[d.id], t + CASE
        WHEN singled_out THEN interval '1 minute'
        -- In case this very message upsets the relay, the next probe is another one.
        WHEN mid_message THEN g.backoff * 2
    END);
END
$$;
