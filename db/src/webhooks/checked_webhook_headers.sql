-- Lower-case names, so that an endpoint's header replaces a message's of the same name.
CREATE OR REPLACE FUNCTION outbox.checked_webhook_headers(headers jsonb)
RETURNS jsonb LANGUAGE sql AS $$
    SELECT outbox.checked_headers(headers,
        '^(webhook-.*|proxy-.*|host|content-(length|encoding)|transfer-encoding|connection'
        '|keep-alive|upgrade|expect|te|trailer)$', in_lower_case => TRUE)
$$;
