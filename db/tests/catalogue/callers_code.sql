BEGIN;
\ir ../helpers.psql
SELECT plan(8);

CREATE ROLE shop;
SELECT outbox_grant('producer', 'shop');
SELECT pg_temp.endpoint();

SET LOCAL ROLE shop;
CREATE TYPE pg_temp.mood AS ENUM ('curious');
CREATE FUNCTION pg_temp.who_runs(pg_temp.mood)
RETURNS text LANGUAGE sql AS 'SELECT to_json(current_user::text)::text';
CREATE CAST (pg_temp.mood AS text) WITH FUNCTION pg_temp.who_runs(pg_temp.mood);
SELECT webhook_enqueue('cast', 'curious'::pg_temp.mood, envelope => FALSE);
SELECT webhook_enqueue('', 'curious'::pg_temp.mood, on_error => 'skip');

CREATE FUNCTION pg_temp.is_mine(text)
RETURNS boolean LANGUAGE sql AS $$ SELECT current_user = 'shop' $$;
CREATE DOMAIN pg_temp.mine AS text CHECK (pg_temp.is_mine(value));
SELECT lives_ok(
    $$SELECT webhook_enqueue('domain', '{}'::pg_temp.mine)$$, 'a domain is checked as its caller'
);
RESET ROLE;

SELECT is(body, '"shop"', 'a payload''s cast runs as its caller')
FROM webhook_outbox
WHERE event_type = 'cast';
SELECT is(body, '"shop"', 'and so it does for the dead letter of a skipped call')
FROM webhook_outbox
WHERE status = 'dead';

CREATE TEMP VIEW definers AS
SELECT * FROM pg_proc
WHERE pronamespace IN ('public'::regnamespace, 'outbox'::regnamespace) AND prosecdef;

SELECT is_empty(
    $$SELECT p.oid::regprocedure FROM definers AS p, unnest(p.proargtypes[1:]) AS argument
      JOIN pg_type AS t ON t.oid = argument
      WHERE t.typtype <> 'b' OR t.typnamespace <> 'pg_catalog'::regnamespace$$,
    'a definer function takes only built-in types'
);
SELECT results_eq(
    $$SELECT proname::text COLLATE "default" FROM definers
      WHERE proargtypes[0] IS DISTINCT FROM 'outbox.caller'::regtype ORDER BY 1$$,
    '{await_claims,complete_audit,complete_erasure,date_from_commit,webhook_row_event}'::text[],
    'each is told its caller, but for the triggers'
);

CREATE TEMP TABLE theirs (role text);
CREATE TRIGGER borrowed AFTER INSERT ON theirs FOR EACH ROW EXECUTE FUNCTION outbox.await_claims();
SELECT throws_ok(
    $$INSERT INTO theirs VALUES ('x')$$, '42501', NULL, 'which no other table can use'
);
CREATE OR REPLACE TRIGGER borrowed AFTER INSERT ON theirs
FOR EACH ROW EXECUTE FUNCTION outbox.complete_audit();
SELECT throws_ok($$INSERT INTO theirs VALUES ('x')$$, '42501', NULL, 'either of them');

-- The caller's settings do not change what the owner's code means.
SET LOCAL standard_conforming_strings = off;
SET LOCAL quote_all_identifiers = on;
CREATE TEMP TABLE message (id uuid);
SELECT lives_ok(
    $$SELECT email_enqueue('"Ann" <ann@example.com>', 'Hi'), outbox_grant('monitor', 'shop')$$,
    'under odd settings and beside objects of the same names'
);
RESET standard_conforming_strings;
RESET quote_all_identifiers;

SELECT finish();
ROLLBACK;
