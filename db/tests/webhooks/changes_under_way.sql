BEGIN;
\ir ../helpers.psql
SELECT plan(10);

-- A reply can quote a secret that the outbox no longer has.
CREATE FUNCTION pg_temp.logged(name text, change text)
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    id uuid := pg_temp.endpoint(name);
BEGIN
    PERFORM webhook_endpoint_update(id, headers => '{"X-Token": "the-old-token"}');
    PERFORM pg_temp.event(name, name);
    PERFORM pg_temp.claim();
    EXECUTE change USING id;
    PERFORM pg_temp.nack(name, '{"code": 401, "response": "bad the-old-token"}');
    RETURN (SELECT response FROM outbox.attempt WHERE delivery_id = pg_temp.delivery(name));
END
$$;
SELECT is(
    pg_temp.logged('a', $$SELECT webhook_endpoint_update($1, headers => '{"X-Token": "2"}')$$),
    '[redacted]', 'a reply is dropped if a header was replaced meanwhile'
);
SELECT is(
    pg_temp.logged('b', 'SELECT webhook_endpoint_delete($1)'),
    '[redacted]', 'or if the endpoint was deleted'
);
SELECT is(
    pg_temp.logged('c', $$SELECT webhook_endpoint_update($1, merge_headers => '{"A": "1"}')$$),
    'bad [redacted]', 'but not if one was only added'
);
SELECT pg_temp.event('later', 'a');
SELECT pg_temp.claim();
SELECT pg_temp.nack('later', '{"code": 401, "response": "no such token"}');
SELECT alike(last_error, '%no such token', 'nor for a request that began after the change')
FROM webhook_outbox
WHERE reference = 'later';

-- What a backfill could not see. Here that is a missed event, hidden from it for the moment.
SELECT outbox_reset(discard_undelivered => TRUE);
SELECT pg_temp.endpoint('d') AS d \gset
SELECT pg_temp.event('gone', 'd');
SELECT pg_temp.claim();
SELECT pg_temp.nack('gone', '{"code": 410}');
SELECT pg_temp.event('old', 'd');
SELECT clock_timestamp() AS since \gset
SELECT pg_temp.event('late', 'd', 'key');
CREATE TEMP TABLE unseen (LIKE outbox.finished);
WITH hidden AS (
    DELETE FROM outbox.finished
    WHERE id = (SELECT pg_temp.delivery('late')) RETURNING *
)

INSERT INTO unseen SELECT * FROM hidden;
SELECT is(webhook_endpoint_recover(:'d', :'since'), 0, 'the recovery finds nothing');
INSERT INTO outbox.finished SELECT * FROM unseen;
SELECT pg_temp.event('new', 'd', 'key');
SELECT is(pg_temp.claim() || pg_temp.claim(), 'late', 'claims send it, ahead of a newer event');
SELECT pg_temp.ack();
SELECT is(pg_temp.claim(), 'new', 'which follows');
SELECT is(pg_temp.status('old'), 'unrouted', 'they keep to its `since`');

SELECT isnt_empty('SELECT FROM outbox.backfill', 'they go on looking');
UPDATE outbox.backfill SET noticed_at = noticed_at - interval '61 seconds', next_at = '-infinity';
SELECT pg_temp.claim();
SELECT is_empty('SELECT FROM outbox.backfill', 'for a minute');

SELECT finish();
ROLLBACK;
