-- Holds a step of the lanes of tenants that crowd the dispatcher, ahead of their turns, so that
-- thousands of them are out of the line within a few claims. outbox.release_tenants lets them go.
CREATE OR REPLACE FUNCTION outbox.hold_crowding(
    INOUT s outbox.scheduler, visits outbox.visit[], from_turn bigint, t timestamptz,
    crowding text[]
)
LANGUAGE plpgsql AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM unnest(visits) AS v WHERE v.held_until = 'infinity') THEN
        RETURN; -- the walk met none of them
    END IF;
    s := outbox.end_turns(s, ARRAY(
        SELECT ROW(g.id, 1, NULL, NULL, l.id, l.place, 'infinity', 0)::outbox.visit
        FROM unnest(crowding) AS name, LATERAL (
            SELECT g.id, g.lane_turns, g.in_line FROM outbox.destination_state AS g
            WHERE g.tenant = name AND g.role = s.role AND g.lane_turns <> '{}'
                AND g.turn >= from_turn - 1
            ORDER BY g.turn OFFSET 0
        ) AS g, outbox.lanes_of(g.id, g.lane_turns) AS l
        WHERE g.in_line LIMIT outbox.step_size() / 2), t, TRUE);
    s.held_tenants := s.held_tenants
        || ARRAY(SELECT name FROM unnest(crowding) AS name WHERE name <> ALL (s.held_tenants));
END
$$;
