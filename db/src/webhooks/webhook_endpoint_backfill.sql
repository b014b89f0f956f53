CREATE OR REPLACE FUNCTION outbox.webhook_endpoint_backfill(
    endpoint_id uuid, since timestamptz DEFAULT NULL
)
RETURNS integer LANGUAGE plpgsql AS $$
#variable_conflict use_variable
DECLARE
    e outbox.endpoint := outbox.enabled_endpoint(endpoint_id);
    queued integer;
BEGIN
    since := coalesce(since, '-infinity');
    SELECT count(*) FILTER (WHERE outbox.queue_missed(missed)) INTO queued
    FROM outbox.missed_by(endpoint_id, since, recent => '-infinity') AS missed;

    -- Others may still see it as disabled.
    IF e.enabled_at > transaction_timestamp() - outbox.backfill_margin() THEN
        INSERT INTO outbox.backfill (endpoint_id, since) VALUES (endpoint_id, since);
    END IF;
    PERFORM outbox.audit('webhook_endpoint_backfill', endpoint_id::text,
        detail => jsonb_build_object('queued', queued));
    RETURN queued;
END
$$;

COMMENT ON FUNCTION outbox.webhook_endpoint_backfill IS
'Sends an enabled endpoint what it missed while it was disabled. Returns how many were queued.

That is the dead letters made by the disabling, and the events enqueued meanwhile that are still
kept. Those that commit in the next minute follow by themselves. A second call queues nothing twice.

endpoint_id: From webhook_endpoints.
since: Only events enqueued from this time on.

Example: SELECT webhook_endpoint_backfill(endpoint_id) FROM webhook_endpoints;';
