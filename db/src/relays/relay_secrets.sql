-- A claimed email's `secrets`, as docs/protocol.md describes them. They are built here and not in
-- the view outbox.email_destination, which the claims of every channel have to start up.
--
-- A claim can meet a relay that has just been deleted. That has no `variable`, or a tenant's email
-- would go by the operator's relay of the same name.
CREATE OR REPLACE FUNCTION outbox.relay_secrets(relay_id uuid)
RETURNS text LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        SELECT json_strip_nulls(json_build_object(
            'id', r.id, 'name', r.name, 'guarded', r.tenant <> '',
            'connections', (SELECT d.max_in_flight FROM outbox.destination AS d WHERE d.id = r.id),
            'variable',
            CASE WHEN r.url IS NULL AND r.deleted_at IS NULL THEN outbox.relay_variable(r.name) END,
            'user', r.username, 'password', r.password, 'oauth', outbox.oauth_of(r.id)))
        FROM outbox.known_relay AS r WHERE r.id = relay_id);
END
$$;
