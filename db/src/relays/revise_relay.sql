-- Checks and stores what email_relay_create and email_relay_update have in common. NULL changes
-- nothing. Returns what the audit log may keep of it.
CREATE OR REPLACE FUNCTION outbox.revise_relay(
    r outbox.relay, url text, connections integer, rate_limit integer, fallback text, oauth jsonb
)
RETURNS jsonb LANGUAGE plpgsql AS $$
#variable_conflict use_variable
DECLARE
    variable text := outbox.relay_variable(r.name);
    host_pattern text := '://(\[.*\]|[^:?]*)';
    old_host text := substring(r.url, host_pattern);
BEGIN
    IF outbox.trimmed(url) <> '' THEN
        SELECT * INTO r.url, r.username, r.password
        FROM outbox.checked_relay_url(url, r.tenant <> '');
    ELSIF url IS NOT NULL THEN
        SELECT NULL, NULL, NULL INTO r.url, r.username, r.password;
    END IF;
    IF r.url IS NULL AND r.tenant <> '' THEN
        PERFORM outbox.fail('OB212', 'a tenant''s relay needs a url',
            'Write it like smtp://user:password@host:587.');
    ELSIF r.url IS NULL AND (variable !~ '^[A-Z0-9_]+$' OR variable LIKE '%\_FILE') THEN
        PERFORM outbox.fail('OB215',
            format('%s cannot be the variable of a relay', outbox.quoted_for_error(variable)),
            'Give a url, or a name of ASCII letters, digits, - and _ that does not end in file.');
    END IF;
    IF fallback IS NOT NULL THEN
        r.fallback_id := outbox.checked_fallback(r, fallback);
    END IF;
    PERFORM outbox.refuse_moved_oauth(r.id, old_host, substring(r.url, host_pattern), oauth);
    PERFORM outbox.set_oauth(r.id, oauth);
    DELETE FROM outbox.failed_try AS t WHERE t.relay_id = r.id AND num_nonnulls(url, oauth) > 0;
    IF r.url IS NOT NULL AND r.username IS NULL AND outbox.oauth_of(r.id) IS NOT NULL THEN
        PERFORM outbox.fail('OB212', 'url names no user for OAuth to log in as',
            'Write it like smtp://shop@example.com@smtp.office365.com:587.');
    END IF;
    UPDATE outbox.relay AS stored
    SET url = r.url, username = r.username, password = r.password, fallback_id = r.fallback_id,
        login_changed_at = CASE WHEN num_nonnulls(url, oauth) > 0 THEN clock_timestamp()
            ELSE stored.login_changed_at END
    WHERE stored.id = r.id;

    connections := outbox.checked_count('connections', connections, 100);
    PERFORM outbox.checked_count('rate_limit', nullif(rate_limit, 0), outbox.highest_rate());
    IF r.id <> outbox.default_relay_id() THEN
        PERFORM outbox.set_limits(r.id, coalesce(connections, d.max_in_flight),
            nullif(coalesce(rate_limit, d.rate_limit), 0))
        FROM outbox.destination AS d WHERE d.id = r.id;
    ELSE
        PERFORM outbox.outbox_configure('email.connections', connections::text)
        WHERE connections IS NOT NULL;
        PERFORM outbox.outbox_configure('email.rate_limit', nullif(rate_limit, 0)::text)
        WHERE rate_limit IS NOT NULL;
    END IF;
    RETURN jsonb_strip_nulls(jsonb_build_object(
        'tenant', nullif(r.tenant, ''), 'url', CASE WHEN url IS NOT NULL THEN r.url END,
        'connections', connections, 'rate_limit', rate_limit, 'fallback', fallback,
        'oauth', oauth <> '{}'));
END
$$;
