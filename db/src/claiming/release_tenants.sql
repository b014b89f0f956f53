-- Releases a step of the lanes of tenants that are no longer paused, and crowd nobody now.
CREATE OR REPLACE FUNCTION outbox.release_tenants(
    INOUT s outbox.scheduler, crowding text[], t timestamptz
)
LANGUAGE plpgsql AS $$
DECLARE
    most CONSTANT integer := 100;
    first text[] := ARRAY(
        SELECT name FROM unnest(s.held_tenants) AS name WHERE name <> ALL (crowding) LIMIT most);
    -- One that has been paused since is forgotten. Its unpause will bring it back.
    tenants text[] := ARRAY(
        SELECT name FROM unnest(first) AS name
        WHERE NOT EXISTS (SELECT FROM outbox.pause_on(s.role, 'tenant', name)));
    places tid[] := ARRAY(
        SELECT l.ctid FROM unnest(tenants) AS name, LATERAL (
            SELECT l.ctid FROM outbox.lane AS l
            WHERE l.role = s.role AND l.held_until = 'infinity' AND l.tenant = name
            LIMIT most / cardinality(tenants)
        ) AS l);
BEGIN
    PERFORM outbox.release_lanes(s, places, t);
    -- Those with more go to the back.
    s.held_tenants := ARRAY(
        SELECT name FROM unnest(s.held_tenants) AS name WHERE name <> ALL (first)
    ) || ARRAY(
        SELECT name FROM unnest(tenants) AS name WHERE EXISTS (
            SELECT FROM outbox.lane AS l
            WHERE l.role = s.role AND l.held_until = 'infinity' AND l.tenant = name OFFSET 0));
END
$$;
