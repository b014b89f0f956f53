-- The most sends that a destination is given beyond its limit; see outbox.allowance.
CREATE OR REPLACE FUNCTION outbox.most_ahead()
RETURNS integer LANGUAGE sql IMMUTABLE AS 'SELECT 100';
