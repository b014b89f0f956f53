CREATE OR REPLACE VIEW outbox.email_destination AS
SELECT
    'email_outbox' AS role,
    r.id,
    r.tenant,
    r.deleted_at,
    r.url,
    outbox.relay_secrets(r.id) AS secrets,
    NULL::jsonb AS headers,
    'relay' AS noun,
    format('SELECT email_relay_unpause(%s);', named.arguments) AS unpause_command,
    format(CASE r.name
        WHEN 'default' THEN 'SELECT outbox_configure(''email.connections'', ''%2$s'');'
        ELSE 'SELECT email_relay_update(%s, connections => %s);'
    END, named.arguments, least(d.max_in_flight * 2, 100)) AS raise_limit_command,
    format(CASE r.name
        WHEN 'default' THEN 'SELECT outbox_configure(''email.rate_limit'', NULL);'
        ELSE 'SELECT email_relay_update(%s, rate_limit => 0);'
    END, named.arguments) AS remove_rate_command,
    NULL AS options
FROM outbox.known_relay AS r
LEFT JOIN outbox.destination AS d ON r.id = d.id
CROSS JOIN
    LATERAL (
        SELECT
            concat(quote_literal(r.name), ', tenant => ' || quote_literal(nullif(r.tenant, '')))
                AS arguments
    ) AS named;
