BEGIN;
\ir ../helpers.psql
SELECT plan(14);

CREATE FUNCTION pg_temp.lanes_made()
RETURNS bigint LANGUAGE sql AS $$
    SELECT pg_stat_get_xact_tuples_inserted('outbox.lane'::regclass)
$$;

-- Ends all that is queued, so that the next claim finds nobody in the line.
CREATE FUNCTION pg_temp.settle()
RETURNS void LANGUAGE sql AS $$
    SELECT pg_temp.ack();
    SELECT outbox_cancel(delivery_id) FROM deliveries WHERE status = 'pending';
    SELECT pg_temp.claim() FROM generate_series(1, 3);
$$;

CREATE TEMP TABLE endpoints AS
SELECT
    tenant,
    pg_temp.endpoint(tenant) AS id
FROM unnest('{a,b,c,narrow,paused,held,closed}'::text[]) AS tenant;
SELECT pg_temp.endpoint('paced', rate_limit => 1);
SELECT pg_temp.settle();

SELECT pg_temp.lanes_made() AS lanes \gset
SELECT pg_temp.event(name, left(name, 1)) FROM unnest('{a1,a2,b1}'::text[]) AS name;
SELECT is(pg_temp.claim(), 'a1 a2 b1', 'with nobody waiting, what arrives is claimed');
SELECT is(pg_temp.lanes_made(), :lanes::bigint, 'and gets no lane');
SELECT pg_temp.event(name, left(name, 1)) FROM unnest('{a3,b2}'::text[]) AS name;
SELECT is(pg_temp.claim(), 'b2', 'those sends count against their shares');
SELECT pg_temp.ack('a1');
SELECT is(pg_temp.claim(), 'a3', 'and what had to wait goes when there is room');
SELECT pg_temp.settle();

SELECT pg_temp.event('narrow' || n, 'narrow') FROM generate_series(1, 3) AS n;
SELECT pg_temp.event('c1', 'c');
SELECT is(pg_temp.claim(), 'c1 narrow1 narrow2', 'one claim serves both ways');
SELECT is(
    (
        SELECT count(DISTINCT claim) FROM claimed
        WHERE reference ~ '^(c1|narrow)'
    ), 1::bigint,
    'under one id'
);
SELECT pg_temp.expire_lease();
SELECT pg_temp.lead(holder => 'heir');
SELECT is(pg_temp.status('c1'), 'pending', 'a dead holder''s are taken back');
SELECT pg_temp.expire_lease();
SELECT pg_temp.settle();
SELECT pg_temp.settle();

SELECT pg_temp.event(tenant, tenant) FROM unnest('{a,b,c}'::text[]) AS tenant;
SELECT matches(pg_temp.claim(max_rows => 2), '^\w \w$', 'max_rows holds');
SELECT pg_temp.settle();

SELECT pg_temp.event(tenant, tenant) FROM unnest('{a,b,c}'::text[]) AS tenant;
SELECT matches(pg_temp.claim(max_bytes => 1), '^\w$', 'max_bytes holds');
SELECT pg_temp.settle();

SELECT pg_temp.event('first', 'paced');
SELECT is(pg_temp.claim(), 'first', 'a rate limit lets the first go');
SELECT pg_temp.ack();
SELECT pg_temp.event('second', 'paced');
SELECT is(pg_temp.claim(), '', 'and counts it');
SELECT pg_temp.settle();

SELECT webhook_endpoint_pause(id, 'ops', 'test') FROM endpoints
WHERE tenant = 'paused';
SELECT outbox_pause_tenant('held', 'ops', 'test');
SELECT pg_temp.settle();
SELECT pg_temp.event(tenant, tenant) FROM unnest('{a,paused,held}'::text[]) AS tenant;
SELECT pg_temp.event('late', 'b', expires_at => clock_timestamp());
SELECT pg_temp.event('later', 'c', send_at => now() + interval '1 hour');
SELECT is(pg_temp.claim(), 'a', 'nothing goes that is paused, expired or not yet due');
SELECT pg_temp.settle();

-- As if its producer had begun before the endpoint was deleted, and committed after.
SELECT webhook_endpoint_delete(id) FROM endpoints
WHERE tenant = 'closed';
SELECT pg_temp.settle();
SELECT pg_temp.event('closed', 'a');
UPDATE outbox.delivery SET destination_id = e.id, lane_id = e.id
FROM endpoints AS e
WHERE e.tenant = 'closed';
SELECT is(pg_temp.claim(), '', 'nor anything to a deleted endpoint');
SELECT pg_temp.settle();

SELECT pg_temp.event('suspect', tenant) FROM unnest('{a,b}'::text[]) AS tenant;
UPDATE outbox.delivery SET crashes = 3;
SELECT is(pg_temp.claim(), 'suspect', 'suspects still go one at a time');

SELECT finish();
ROLLBACK;
