-- That column of an endpoint, once it has these credentials and headers.
CREATE OR REPLACE FUNCTION outbox.secrets_replaced_at(
    e outbox.endpoint, credentials text, headers jsonb
)
RETURNS timestamptz LANGUAGE sql AS $$
    SELECT CASE WHEN e.credentials <> coalesce(credentials, '') OR NOT headers @> e.headers
        THEN clock_timestamp() ELSE e.secrets_replaced_at END
$$;
