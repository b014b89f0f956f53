-- How long a producer's transaction may last, and still be seen by a backfill that it overlaps.
CREATE OR REPLACE FUNCTION outbox.backfill_margin()
RETURNS interval LANGUAGE sql IMMUTABLE AS $$
    SELECT interval '1 minute'
$$;
