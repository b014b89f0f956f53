CREATE OR REPLACE FUNCTION outbox.email_relay_delete(
    name text, why text DEFAULT NULL, tenant text DEFAULT NULL
)
RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    r outbox.relay := outbox.locked_relay(name, tenant);
BEGIN
    IF r.id = outbox.default_relay_id() THEN
        PERFORM outbox.fail('OB215', 'the relay default cannot be deleted',
            'To hold its email, use email_relay_pause.');
    -- The tenant's email would go by `default` instead, and so get past the pause.
    ELSIF outbox.current_tenant() IS NOT NULL THEN
        PERFORM outbox.end_pause('email_outbox', 'destination', r.id::text);
    END IF;
    UPDATE outbox.relay SET deleted_at = clock_timestamp(), url = NULL, username = NULL,
        password = NULL, fallback_id = NULL
    WHERE id = r.id;
    UPDATE outbox.relay SET fallback_id = NULL WHERE fallback_id = r.id;
    PERFORM outbox.set_oauth(r.id, '{}');
    UPDATE outbox.destination SET successor_id = outbox.default_relay_id() WHERE id = r.id;
    PERFORM outbox.set_closed(r.id, 'dead', 'relay_deleted', 'the relay was deleted');
    PERFORM outbox.end_pause('email_outbox', 'destination', r.id::text);
    PERFORM outbox.audit('email_relay_delete', r.name, NULL, why, outbox.tenant_for_audit(r));
    RETURN TRUE;
END
$$;

COMMENT ON FUNCTION outbox.email_relay_delete IS
'Deletes a relay, and erases its URL and secrets. Returns true.

Its pending email becomes dead letters as it comes due. outbox_replay sends those by default.

name: From email_relays.
why: For outbox_audit.
tenant: Whose relay it is, if several have that name.

Example: SELECT email_relay_delete(name) FROM email_relays WHERE name = ''old'';';
