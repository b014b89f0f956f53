BEGIN;
\ir ../helpers.psql
SELECT plan(4);

CREATE FUNCTION pg_temp.disabled(tenant text)
RETURNS uuid LANGUAGE plpgsql AS $$
DECLARE
    id uuid := pg_temp.endpoint(tenant);
BEGIN
    PERFORM pg_temp.event('gone', tenant);
    PERFORM pg_temp.claim();
    PERFORM pg_temp.nack('gone', '{"code": 410}');
    PERFORM outbox_cancel_reference('gone', tenant);
    RETURN id;
END
$$;

-- Recovers every endpoint, as if what they missed had been committed meanwhile.
CREATE TEMP TABLE unseen (LIKE outbox.finished);
CREATE FUNCTION pg_temp.recover_unseeing()
RETURNS void LANGUAGE sql AS $$
    WITH hidden AS (DELETE FROM outbox.finished WHERE status = 'unrouted' RETURNING *)
    INSERT INTO unseen SELECT * FROM hidden;
    SELECT webhook_endpoint_recover(endpoint_id) FROM webhook_endpoints;
    WITH shown AS (DELETE FROM unseen RETURNING *) INSERT INTO outbox.finished SELECT * FROM shown;
$$;

-- The references that match, in the order in which they are sent.
CREATE FUNCTION pg_temp.sent(pattern text)
RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM claimed;
    FOR n IN 1 .. 30 LOOP
        PERFORM pg_temp.claim();
        PERFORM pg_temp.ack();
    END LOOP;
    RETURN (SELECT string_agg(reference, ' ' ORDER BY claim) FROM claimed WHERE reference ~ pattern);
END
$$;

SELECT pg_temp.disabled('one');
SELECT count(pg_temp.event('other', 'one')) FROM generate_series(1, 250);
SELECT pg_temp.event('late', 'one', 'key');
SELECT pg_temp.recover_unseeing();
SELECT pg_temp.event('new', 'one', 'key');
SELECT is(pg_temp.sent('late|new'), 'late new', 'order holds when there is too much for one step');

SELECT outbox_reset();
SELECT count(pg_temp.disabled('t' || n)) FROM generate_series(1, 12) AS n;
SELECT count(pg_temp.event('late', 't' || n, 'key')) FROM generate_series(1, 12) AS n;
SELECT pg_temp.recover_unseeing();
SELECT count(pg_temp.event('new', 't' || n, 'key')) FROM generate_series(1, 12) AS n;
SELECT pg_temp.claim() || pg_temp.claim() || pg_temp.claim();
SELECT is(pg_temp.status('new'), trim(repeat('pending ', 12)), 'and with too many endpoints');
SELECT is(pg_temp.status('late'), trim(repeat('sending ', 12)), 'of which each gets its late one');

-- Neither another endpoint's history nor what `since` leaves out is read.
SELECT outbox_reset(discard_undelivered => TRUE);
SELECT pg_temp.disabled('ours') AS ours \gset
SELECT pg_temp.disabled('theirs');
SELECT count(pg_temp.event('old', 'ours')) FROM generate_series(1, 500);
SELECT webhook_endpoint_recover(:'ours', since => clock_timestamp());
SELECT count(pg_temp.event('other', 'theirs')) FROM generate_series(1, 5000);
ANALYZE outbox.finished;
SELECT pg_temp.claim();
CREATE TEMP VIEW rows_read AS
SELECT sum(pg_stat_get_xact_tuples_returned(indexrelid)) AS total FROM pg_index
WHERE indrelid = 'outbox.finished'::regclass;
UPDATE outbox.backfill SET next_at = '-infinity';
SELECT total AS earlier FROM rows_read \gset
SELECT pg_temp.claim();
SELECT cmp_ok(total - :earlier, '<', 100.0, 'a claim that looks again reads little') FROM rows_read;

SELECT finish();
ROLLBACK;
