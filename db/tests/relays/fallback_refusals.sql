BEGIN;
\ir ../helpers.psql
SELECT plan(4);

SELECT email_relay_create('spare');
SELECT email_relay_update('default', fallback => 'spare');

\set taken '{"stage": "dot", "code": 250}'
\set refused '{"stage": "dot", "code": 554, "response": "5.7.0 On ice"}'
\set no_login '{"stage": "auth", "code": 535, "response": "5.7.8 No"}'

CREATE FUNCTION pg_temp.mail(VARIADIC names text[])
RETURNS bigint LANGUAGE sql AS $$
    SELECT count(email_enqueue(name || '@' || name || '.example', 'Hi', 'Hi', reference => name))
    FROM unnest(names) AS name
$$;

-- Claims so many times, and has each relay give its one reply.
CREATE FUNCTION pg_temp.run(claims integer, by_default jsonb, by_spare jsonb)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    FOR n IN 1 .. claims LOOP
        DELETE FROM claimed;
        PERFORM pg_temp.claim('email_outbox');
        PERFORM pg_temp.nack(reference, CASE secrets::json ->> 'name'
            WHEN 'default' THEN by_default ELSE by_spare END)
        FROM claimed;
    END LOOP;
END
$$;

-- The fallback refuses what it is lent, and is then found at fault itself.
SELECT pg_temp.mail('a');
SELECT pg_temp.run(2, :'no_login', :'refused');
SELECT is(pg_temp.status(), 'dead', 'a first refusal there is taken to be the email''s own');
SELECT pg_temp.mail('b');
SELECT pg_temp.run(1, :'no_login', :'refused');
SELECT pg_temp.mail('c');
SELECT pg_temp.run(1, :'no_login', :'refused');
SELECT pg_temp.make_due();
SELECT pg_temp.mail('probe');
SELECT pg_temp.run(6, :'taken', :'refused');
SELECT is(pg_temp.status('_'), 'delivered delivered delivered', 'the first relay gets all back');

-- The fallback takes the emails that were testing the first relay.
SELECT outbox_reset(discard_undelivered => TRUE);
SELECT email_relay_create('spare');
SELECT email_relay_update('default', fallback => 'spare');
SELECT
    pg_temp.mail('first' || n),
    pg_temp.run(1, :'refused', :'taken')
FROM generate_series(1, 3) AS n;
SELECT pg_temp.make_due();
SELECT pg_temp.run(4, :'no_login', :'taken');
SELECT is(pg_temp.status(), 'delivered delivered delivered', 'the fallback sends them');
SELECT pg_temp.mail('between');
SELECT pg_temp.make_due();
SELECT pg_temp.run(2, :'taken', :'taken');
SELECT
    pg_temp.mail('second' || n),
    pg_temp.run(1, :'refused', :'taken')
FROM generate_series(1, 3) AS n;
SELECT is(other_passed_at, NULL, 'a success between two suspensions says nothing of the second')
FROM outbox.refusal;

SELECT finish();
ROLLBACK;
