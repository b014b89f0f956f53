BEGIN;
\ir ../helpers.psql
SELECT plan(9);

CREATE FUNCTION pg_temp.mail(VARIADIC names text[])
RETURNS bigint LANGUAGE sql AS $$
    SELECT count(email_enqueue(name || '@' || name || '.example', 'Hi', 'Hi', reference => name))
    FROM unnest(names) AS name
$$;

CREATE FUNCTION pg_temp.bounce(pattern text)
RETURNS integer LANGUAGE sql AS $$
    SELECT pg_temp.nack(pattern, '{"stage": "rcpt", "code": 550, "response": "5.1.1 No such user"}')
$$;

-- Three in a row, which puts the relay under suspicion.
CREATE FUNCTION pg_temp.bounce_three()
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    FOR n IN 1 .. 3 LOOP
        PERFORM pg_temp.mail('next' || n);
        PERFORM pg_temp.claim('email_outbox', 1);
        PERFORM pg_temp.bounce('next%');
    END LOOP;
END
$$;

CREATE FUNCTION pg_temp.suppressed()
RETURNS text LANGUAGE sql AS $$
    SELECT string_agg(split_part(address, '@', 1), ' ' ORDER BY address) FROM email_suppressions
$$;

-- A bad address. Then two emails are under way as the account is suspended, and the one that passed
-- is reported last.
SELECT pg_temp.mail('bad');
SELECT pg_temp.claim('email_outbox');
SELECT pg_temp.bounce('bad');
SELECT pg_temp.mail('slow', 'first');
SELECT pg_temp.claim('email_outbox');
SELECT pg_temp.bounce('first');
SELECT pg_temp.ack('slow', '{"stage": "dot", "code": 250}');
SELECT is(pg_temp.status('first'), 'dead', 'one refusal is taken to be the email''s own');

SELECT pg_temp.bounce_three();
SELECT is(pg_temp.status('first'), 'pending', 'it comes back, though a success was recorded since');
SELECT is(pg_temp.status('bad'), 'dead', 'one that was refused before that success began does not');
SELECT is(pg_temp.suppressed(), 'bad', 'and only its address stays suppressed');

-- Someone else suppresses an address whose bounce turns out to be the relay's fault.
SELECT outbox_cancel(delivery_id) FROM email_outbox
WHERE status = 'pending';
DELETE FROM outbox.refusal;
SELECT pg_temp.make_due();
SELECT pg_temp.mail('asked', 'asked');
SELECT pg_temp.claim('email_outbox', 1);
SELECT pg_temp.bounce('asked');
SELECT is(pg_temp.suppressed(), 'asked bad', 'a bounce suppresses the address');
SELECT is(email_suppress('asked@asked.example', 'wants no mail'), FALSE, 'so this adds no row');
SELECT pg_temp.claim('email_outbox');
SELECT pg_temp.bounce_three();
SELECT is(pg_temp.status('next%') LIKE '%dead%', FALSE, 'the later bounces are undone');
SELECT is(pg_temp.suppressed(), 'asked bad', 'but what was asked for stays');
SELECT pg_temp.make_due();
SELECT is(pg_temp.claim('email_outbox') LIKE '%asked%', FALSE, 'and nothing is sent there');

SELECT finish();
ROLLBACK;
