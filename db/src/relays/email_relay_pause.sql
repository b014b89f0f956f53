CREATE OR REPLACE FUNCTION outbox.email_relay_pause(
    name text, who text DEFAULT NULL, why text DEFAULT NULL, tenant text DEFAULT NULL
)
RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    r outbox.relay := outbox.locked_relay(name, tenant);
BEGIN
    who := outbox.checked_label('who', who);
    IF NOT outbox.add_pause(
        'email_outbox', 'destination', r.id::text, coalesce(who, session_user), why
    ) THEN
        RETURN FALSE;
    END IF;
    PERFORM outbox.audit('email_relay_pause', r.name, who, why, outbox.tenant_for_audit(r));
    RETURN TRUE;
END
$$;

COMMENT ON FUNCTION outbox.email_relay_pause IS
'Holds a relay''s email, from its fallback too, until the unpause. Returns false if it was paused.

name: From email_relays.
who: Your name. Left out, the database user.
why: For whoever finds it paused.
tenant: Whose relay it is, if several have that name.

Example: SELECT email_relay_pause(''default'', ''ops'', ''moving to another provider'');';
