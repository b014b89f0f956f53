-- What follows a webhook that did not get a 2xx.
CREATE OR REPLACE FUNCTION outbox.judge_failed_webhook(d outbox.delivery, result outbox.result)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    t timestamptz := clock_timestamp();
    r outbox.result := outbox.redacted_result(result);
    said text := concat_ws(' ', r.error || ':', 'Location: ' || r.location, nullif(r.response, ''));
    e outbox.endpoint := (SELECT e FROM outbox.endpoint AS e WHERE e.id = d.destination_id);
    -- A claim's id is its time. One from before an enable or a new URL says nothing of the present.
    is_stale boolean := d.claim_id < outbox.micros(e.enabled_at);
    sign text := CASE WHEN is_stale THEN 'none'
        WHEN r.code IS NULL OR r.code IN (429, 502, 503, 504) THEN 'overload' ELSE 'answered' END;
    at_least interval := CASE WHEN NOT is_stale THEN outbox.retry_after(r.retry_after) END;
    -- Most often a kept-alive connection that the receiver closed just then.
    closed_on_us boolean := r.error = 'disconnected' AND d.failures = 0;
    disable_after interval := outbox.setting('webhook.disable_after');
    g outbox.destination_state;
BEGIN
    IF r.error = 'local' THEN -- the dispatcher's own trouble: files, resolver, proxy or network
        -- The hold keeps a whole backlog from being claimed and put back every second.
        PERFORM outbox.note_failure(
            d.destination_id, 'local', outbox.on_one_line(NULL, r.response), hold => '1 second');
        UPDATE outbox.delivery SET last_error = outbox.on_one_line(NULL, said) WHERE id = d.id;
        PERFORM outbox.requeue(ARRAY[d.id], t + interval '1 second' * (1 + random()));
        RETURN;
    END IF;

    PERFORM outbox.spend_attempt(d, r.ms, r.code, said);
    -- Two failures with a long silence between them say nothing of the time between.
    g := outbox.note_failure(d.destination_id, sign, outbox.on_one_line(r.code, said),
        hold => CASE WHEN r.code IN (429, 503) THEN at_least END,
        run_since => CASE WHEN d.failures = 0 THEN d.due_at - disable_after / 2 END);

    IF r.code = 410 AND NOT is_stale THEN
        e := outbox.disable_endpoint(e, 'it answered 410 Gone');
    ELSIF g.failing_since <= t - disable_after AND outbox.running_since(e) <= t - disable_after THEN
        e := outbox.disable_endpoint(e, format('every request for %s has failed, the last with %s',
            outbox.setting('webhook.disable_after'), coalesce(r.code::text, r.error)));
    END IF;

    IF num_nonnulls(e.disabled_at, e.deleted_at) > 0 THEN
        PERFORM outbox.finish_unsendable(ARRAY[d.id], t);
    ELSE
        PERFORM outbox.schedule_retry(d, at_least, closed_on_us);
    END IF;
END
$$;
