CREATE OR REPLACE FUNCTION outbox.webhook_endpoint_update(
    endpoint_id uuid,
    url text DEFAULT NULL,
    event_types text[] DEFAULT NULL,
    headers jsonb DEFAULT NULL,
    max_in_flight bigint DEFAULT NULL,
    rate_limit bigint DEFAULT NULL,
    notify_email text DEFAULT NULL,
    why text DEFAULT NULL,
    description text DEFAULT NULL,
    signing text DEFAULT NULL,
    signature_header text DEFAULT NULL,
    client_cert text DEFAULT NULL,
    ca_cert text DEFAULT NULL,
    oauth jsonb DEFAULT NULL,
    merge_headers jsonb DEFAULT NULL
)
RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    before outbox.endpoint := outbox.locked_endpoint(endpoint_id);
    e outbox.endpoint := outbox.revised_endpoint(
        before, url, event_types,
        coalesce(outbox.merged_headers(
            coalesce(outbox.checked_webhook_headers(headers), before.headers), merge_headers
        ), headers),
        nullif(outbox.trimmed(notify_email), ''));
    has_new_oauth boolean := oauth IS NOT NULL
        AND outbox.checked_oauth(oauth) IS DISTINCT FROM outbox.oauth_of(endpoint_id) - 'id';
    d outbox.destination := (SELECT d FROM outbox.destination AS d WHERE d.id = endpoint_id);
    has_new_limits boolean := outbox.set_limits(endpoint_id,
        outbox.checked_count(
            'max_in_flight', coalesce(max_in_flight, d.max_in_flight), outbox.most_in_flight()),
        outbox.checked_count(
            'rate_limit', nullif(coalesce(rate_limit, d.rate_limit), 0), outbox.highest_rate()));
BEGIN
    e.notify_email := CASE WHEN outbox.trimmed(notify_email) = '' THEN NULL ELSE e.notify_email END;
    e.description := outbox.checked_description(coalesce(description, e.description));
    e := outbox.with_signing(e, signing, signature_header);
    PERFORM outbox.refuse_moved_oauth(
        e.id, outbox.host_of(before.url), outbox.host_of(e.url), oauth);
    e := outbox.with_credentials(e, client_cert, ca_cert, oauth);
    PERFORM outbox.check_subscription(e);
    IF e IS NOT DISTINCT FROM before AND NOT has_new_limits AND NOT has_new_oauth THEN
        RETURN FALSE;
    ELSIF has_new_oauth THEN
        PERFORM outbox.set_oauth(e.id, oauth);
    END IF;

    UPDATE outbox.endpoint
    SET url = e.url, credentials = e.credentials, event_types = e.event_types,
        patterns = e.patterns, headers = e.headers, notify_email = e.notify_email,
        description = e.description, signing = e.signing, signature_header = e.signature_header,
        old_secret = e.old_secret, client_cert = e.client_cert, ca_cert = e.ca_cert,
        has_oauth = e.has_oauth,
        secrets_replaced_at = outbox.secrets_replaced_at(before, e.credentials, e.headers),
        -- The old URL's failures do not count towards webhook.disable_after.
        enabled_at = CASE WHEN e.url = before.url THEN e.enabled_at ELSE clock_timestamp() END
    WHERE id = e.id;
    PERFORM outbox.nudge_destination(e.id);
    PERFORM outbox.audit('webhook_endpoint_update', e.id::text, NULL, why,
        jsonb_strip_nulls(jsonb_build_object(
            'host', CASE WHEN url IS NOT NULL THEN outbox.host_of(e.url) END,
            'event_types', event_types,
            'headers', jsonb_path_query_array(
                nullif(coalesce(merge_headers, headers), 'null'), '$.keyvalue().key'),
            'max_in_flight', max_in_flight, 'rate_limit', rate_limit,
            'notify_email', notify_email,
            'signing', nullif(e.signing, before.signing), 'signature_header', signature_header,
            -- Of these, only whether it now has one.
            'description', description <> '', 'client_cert', client_cert <> '',
            'ca_cert', ca_cert <> '', 'oauth', CASE WHEN has_new_oauth THEN e.has_oauth END)));
    RETURN TRUE;
END
$$;

COMMENT ON FUNCTION outbox.webhook_endpoint_update IS
'Changes an endpoint, for the messages already queued too. Returns false if nothing changed.

An argument left out stays as it is.

endpoint_id: From webhook_endpoints.
url: Replaces the URL, with any user and password in it.
event_types: Applies to events enqueued from now on. ARRAY[''*''] means every event.
headers: Replaces all custom headers; an empty object removes them.
max_in_flight: The most requests at once.
rate_limit: The most requests a minute; 0 removes the limit.
notify_email: An empty string removes it.
why: For outbox_audit.
description: An empty string removes it.
signing: The secret stays. standard and svix need one that begins with whsec_.
signature_header: An empty string, or another signing, brings back the usual name.
client_cert: An empty string removes it. It stays when url changes, since no host learns its key.
ca_cert: An empty string removes it.
oauth: Replaces all of it; an empty object removes it. Another host or port in url needs it again.
merge_headers: Sets these headers and keeps the others. A null value removes its header.

Example: SELECT webhook_endpoint_update(endpoint_id, rate_limit => 600) FROM webhook_endpoints;';
