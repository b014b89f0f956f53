-- After a claim has visited some destinations and lanes, sends them to the back.
--
-- A lane that is empty is dropped, and one that gave nothing is held. A destination goes further
-- back the more it was given, and behind its tenant's others. It leaves the line if it is empty,
-- must wait, or has used its share; a result or its time brings it back.
--
-- On a crowded dispatcher the back can be minutes away. So one that came from the front, and has
-- only a few deliveries left, stays there.
CREATE OR REPLACE FUNCTION outbox.end_turns(
    INOUT s outbox.scheduler, visits outbox.visit[], t timestamptz, is_crowded boolean
)
LANGUAGE plpgsql AS $$
BEGIN
    WITH lanes AS MATERIALIZED (
        SELECT v.*, l.turn,
               outbox.lane_turn(CASE WHEN v.held_until IS NULL THEN l.priority END, FALSE, t)
                   AS new_turn,
               -- Looked up, not worked out from what was taken: a locked row may have been skipped.
               (SELECT d.seq FROM outbox.unclaimed_in(l.id, l.seqs) AS d LIMIT 1) AS next_seq,
               is_crowded AND v.sends > 0 AND outbox.has_few(l.id, l.seqs) AS has_few
        FROM unnest(visits) AS v
        LEFT JOIN LATERAL (SELECT * FROM outbox.lane AS l WHERE l.ctid = v.lane_place OFFSET 0) AS l
            ON TRUE
    ),
    emptied AS (
        DELETE FROM outbox.lane AS l USING lanes AS v
        WHERE l.ctid = v.lane_place AND v.next_seq IS NULL
    ),
    lanes_moved AS (
        UPDATE outbox.lane AS l
        SET turn = v.new_turn, held_until = v.held_until,
            seqs = l.seqs * multirange(outbox.onward(v.next_seq))
        FROM lanes AS v WHERE l.ctid = v.lane_place AND v.next_seq IS NOT NULL
    ),
    destinations AS (
        SELECT v.*, g.place, (g.state).tenant, (g.state).turn, v.new_turns + (
            -- The first lane of each class, among those that were not visited.
            SELECT coalesce(range_agg(outbox.rest_of_class(l.turn)), '{}')
            FROM unnest((g.state).lane_turns) AS class, LATERAL (
                SELECT l.turn FROM outbox.lane AS l
                WHERE l.destination_id = v.destination_id AND l.held_until IS NULL
                    AND l.turn >= lower(class) AND l.turn < upper(class)
                    AND l.id <> ALL (v.lane_ids)
                ORDER BY l.turn LIMIT 1
            ) AS l
            WHERE v.destination_id <> ALL (v.lane_ids) -- a lane with that id is its only one
        ) AS lane_turns
        FROM (
            SELECT v.destination_id, v.free, v.wakes_at, v.spacing, sum(v.sends)::integer AS sends,
                   array_remove(array_agg(v.lane_id), NULL) AS lane_ids,
                   bool_and(v.has_few) AS has_few,
                   min(v.held_until) FILTER (WHERE v.next_seq IS NOT NULL) AS held_until,
                   coalesce(range_agg(outbox.rest_of_class(v.new_turn))
                       FILTER (WHERE v.next_seq IS NOT NULL AND v.held_until IS NULL), '{}')
                       AS new_turns
            FROM lanes AS v GROUP BY v.destination_id, v.free, v.wakes_at, v.spacing
        ) AS v
        CROSS JOIN LATERAL outbox.state_of(v.destination_id) AS g
        OFFSET 0
    ),
    moved AS (
        UPDATE outbox.destination_state AS g
        SET version = g.version + 1, in_flight = g.in_flight + v.sends, lane_turns = v.lane_turns,
            turn = CASE WHEN v.has_few AND v.turn < s.turn THEN v.turn ELSE v.new_turn END,
            wakes_at = v.wakes_at,
            in_line = v.lane_turns <> '{}' AND v.wakes_at IS NULL AND v.sends < v.free,
            paced_at = CASE WHEN v.sends = 0 THEN g.paced_at
                ELSE outbox.pace_from(g.paced_at, v.spacing, t)
                    + coalesce(v.spacing, 0) * (v.sends - 1) * interval '1 second' END
        FROM (
            SELECT v.*, greatest(s.turn, v.turn, sibling.turn)
                + sum(greatest(v.sends, 1)) OVER (PARTITION BY v.tenant ORDER BY v.turn, v.place)
                AS new_turn
            FROM destinations AS v
            LEFT JOIN LATERAL outbox.last_turn(s.role, v.tenant, s.turn) AS sibling ON TRUE
        ) AS v
        WHERE g.ctid = v.place
        RETURNING v.turn, least(v.wakes_at, v.held_until) AS wakes_at
    )
    SELECT greatest(s.turn, max(m.turn)), least(s.wakes_at, min(m.wakes_at))
    INTO s.turn, s.wakes_at FROM moved AS m;
END
$$;
