CREATE OR REPLACE FUNCTION outbox.webhook_endpoint_delete(endpoint_id uuid, why text DEFAULT NULL)
RETURNS integer LANGUAGE plpgsql AS $$
#variable_conflict use_variable
DECLARE
    e outbox.endpoint := outbox.locked_endpoint(endpoint_id);
    closed integer := 0;
BEGIN
    UPDATE outbox.endpoint AS gone
    SET deleted_at = clock_timestamp(), secret = NULL, old_secret = NULL, credentials = NULL,
        headers = '{}', notify_email = NULL, description = NULL, client_cert = NULL,
        ca_cert = NULL, has_oauth = FALSE,
        secrets_replaced_at = outbox.secrets_replaced_at(e, NULL, '{}')
    WHERE gone.id = endpoint_id
    RETURNING gone.* INTO e;
    PERFORM outbox.set_oauth(e.id, '{}');
    PERFORM outbox.audit('webhook_endpoint_delete', e.id::text, NULL, why);
    PERFORM outbox.set_closed(e.id, 'cancelled', 'endpoint_deleted', 'the endpoint was deleted');
    PERFORM outbox.end_pause('webhook_outbox', 'destination', e.id::text);

    -- At a stricter level, locking a row that a dispatcher has moved is a serialization failure.
    -- outbox.cancel copes with that, and with the rows that outbox.finish_closed skips.
    IF current_setting('transaction_isolation') = 'read committed' THEN
        closed := outbox.finish_closed(e.id, NULL);
    END IF;
    RETURN closed + outbox.cancel(ARRAY(
        SELECT d.id FROM outbox.delivery AS d WHERE d.lane_id = endpoint_id
        UNION ALL
        SELECT f.id FROM outbox.finished AS f
        WHERE f.destination_id = endpoint_id AND f.status = 'dead'));
END
$$;

COMMENT ON FUNCTION outbox.webhook_endpoint_delete IS
'Deletes an endpoint, and cancels its pending deliveries and dead letters. Returns how many.

Its secrets are erased at once. Its URL and its history stay for the retention period.

endpoint_id: From webhook_endpoints.
why: For outbox_audit.

Example: SELECT webhook_endpoint_delete(endpoint_id) FROM webhook_endpoints WHERE tenant = ''x'';';
