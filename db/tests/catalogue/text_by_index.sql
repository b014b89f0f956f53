-- Text that a caller gives is looked up by index, also within one large tenant.
BEGIN;
\ir ../helpers.psql
SELECT plan(7);

CREATE FUNCTION pg_temp.rows_read(call text)
RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    total CONSTANT text := $sql$
        SELECT sum(pg_stat_get_xact_tuples_returned(oid)) FROM pg_class
        WHERE relnamespace = 'outbox'::regnamespace$sql$;
    before bigint;
    after bigint;
BEGIN
    EXECUTE total INTO before;
    EXECUTE 'SELECT count(*) FROM ' || call;
    EXECUTE total INTO after;
    RETURN after - before;
END
$$;

SELECT
    count(email_enqueue(n || '@example.com', 's', idempotency_key => n::text, reference => n::text))
    + count(email_suppress(n || '@gone.example', 'bounce'))
FROM generate_series(1, 500) AS n;

SELECT cmp_ok(pg_temp.rows_read(call), '<', 100::bigint, split_part(call, E'\n', 1))
FROM unnest(ARRAY[
    $$email_enqueue('a@example.com', 's', idempotency_key => '99')$$,
    $$outbox_cancel_reference('98')$$,
    $$email_unsuppress('97@gone.example')$$,
    $$email_find('96@example.com')$$,
    format($$email_report(%L, '1@example.com', 'bounced')$$, (
        SELECT message_id FROM email_find('1@example.com')
    )),
    $$email_report_from('sendgrid', '{"event": "bounce", "email": "9@example.com"}')$$,
    $$email_report_from('resend', '{"type": "email.bounced",
        "data": {"email_id": "x", "to": ["95@example.com"]}}')$$
]) AS call;

SELECT finish();
ROLLBACK;
