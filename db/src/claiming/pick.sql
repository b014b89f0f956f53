-- Walks the line of destinations, and each one's lanes in turn, and locks what they may send.
--   ids, places, lane_ids   the deliveries to claim
--   unsendable              those for outbox.finish_unsendable instead
--   visits                  one for each lane, and for each destination that had to pass
CREATE OR REPLACE FUNCTION outbox.pick(
    s outbox.scheduler, t timestamptz, max_rows integer, max_bytes bigint, load float8,
    crowding text[], suspect uuid, claimer outbox.claimer,
    OUT ids uuid[], OUT places tid[], OUT lane_ids uuid[], OUT unsendable uuid[],
    OUT visits outbox.visit[]
)
LANGUAGE plpgsql AS $$
#variable_conflict use_variable
BEGIN
    WITH offered AS MATERIALIZED (
        SELECT * FROM (
            SELECT o.*,
                sum(o.size) OVER (ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS bytes_before
            FROM (
                SELECT g.destination_id, g.free, g.wakes_at, g.spacing, found.*,
                       (g.is_closed AND NOT outbox.may_probe(g.destination_id, found.id))
                       OR (found.expires_at <= t) IS TRUE OR (
                           EXISTS (SELECT FROM outbox.cancellation) AND EXISTS (
                               SELECT FROM outbox.cancellation AS c WHERE c.delivery_id = found.id
                               OFFSET 0)) AS must_end
                FROM (
                    SELECT g.id AS destination_id, g.lane_turns, a.*
                    FROM outbox.destination_state AS g
                    CROSS JOIN LATERAL outbox.allowance(g, t, load, s.roomy_at, claimer) AS a
                    WHERE g.role = s.role AND g.in_line
                        AND g.turn >= s.turn - 1 AND g.turn < outbox.end_of_line(s.turn, load)
                    ORDER BY g.turn OFFSET 0
                ) AS g
                LEFT JOIN LATERAL (
                    SELECT l.id AS lane_id, l.place AS lane_place, l.is_held, d.*
                    FROM (
                        SELECT l.*, NOT g.is_closed AND (l.tenant = ANY (crowding) OR EXISTS (
                            SELECT FROM outbox.pause_on(s.role, 'tenant', l.tenant))) AS is_held
                        FROM outbox.lanes_of(g.destination_id, g.lane_turns) AS l OFFSET 0
                    ) AS l
                    LEFT JOIN LATERAL (
                        -- An open transaction can have any number locked, so look only so far.
                        SELECT d.* FROM (
                            SELECT * FROM outbox.unclaimed_in(l.id, l.seqs)
                            LIMIT CASE WHEN l.is_held THEN 0 ELSE g.sends + outbox.step_size() END
                        ) AS next, LATERAL (
                            SELECT d.ctid AS place, d.id, d.size, d.expires_at
                            FROM outbox.delivery AS d WHERE d.ctid = next.place
                            FOR UPDATE SKIP LOCKED
                        ) AS d
                        WHERE NOT outbox.is_suspect(next.crashes) OR next.id = suspect
                    ) AS d ON TRUE
                    LIMIT g.sends
                ) AS found ON TRUE
                LIMIT max_rows
            ) AS o
        ) AS o
        WHERE coalesce(o.bytes_before, 0) < max_bytes
    )
    SELECT
        array_agg(o.id) FILTER (WHERE NOT o.must_end),
        array_agg(o.place) FILTER (WHERE NOT o.must_end),
        array_agg(o.lane_id) FILTER (WHERE NOT o.must_end),
        array_agg(o.id) FILTER (WHERE o.must_end),
        ARRAY(
            SELECT ROW(
                o.destination_id, o.free, o.wakes_at, o.spacing, o.lane_id, o.lane_place,
                -- A lane with nothing but locked rows or suspects steps aside, or it would take
                -- turns from the others.
                CASE WHEN o.is_held THEN 'infinity'
                     WHEN count(o.id) = 0 THEN t + interval '50 ms' END,
                count(o.id) FILTER (WHERE NOT o.must_end)
            )::outbox.visit
            FROM offered AS o
            GROUP BY o.destination_id, o.lane_id, o.lane_place, o.is_held, o.free, o.wakes_at,
                o.spacing)
    INTO ids, places, lane_ids, unsendable, visits
    FROM offered AS o WHERE o.id IS NOT NULL;
END
$$;
