BEGIN;
\ir ../helpers.psql
SELECT plan(2);

SELECT count(pg_temp.endpoint('t' || n)) FROM generate_series(1, 500) AS n;
SELECT count(pg_temp.event('x', 't' || n)) FROM generate_series(1, 500) AS n;

SELECT is(
    cardinality(string_to_array(pg_temp.claim(max_rows => 300, load => 0.3), ' ')), 300,
    'a dispatcher with room gets as many as it asks for'
);
SELECT is(
    cardinality(string_to_array(pg_temp.claim(max_rows => 300, load => 0.5), ' ')), 100,
    'one that is half full gets few, so that sends that hang leave it a reserve'
);

SELECT finish();
ROLLBACK;
