-- For a claim that finds nobody waiting, on a dispatcher with room: there are no turns to take. So
-- if all that these transactions added fits, it is marked as claimed here, and never gets a lane.
--
-- That is so for each destination whose arrivals are all plain, and which is idle and may send them
-- all now. Others are left as they were, for outbox.read_arrivals. `is_all` says that none was.
CREATE OR REPLACE FUNCTION outbox.claim_at_once(
    channel outbox.channel, xids int8multirange, t timestamptz, max_rows integer, max_bytes bigint,
    OUT places tid[], OUT bytes bigint, OUT is_all boolean
)
LANGUAGE plpgsql AS $$
#variable_conflict use_variable
BEGIN
    WITH arrived AS MATERIALIZED (
        SELECT d.place, d.destination_id, d.size,
               d.state = 'ready' AND NOT outbox.is_suspect(d.crashes)
               AND d.lane_id = d.destination_id -- so it is the destination's only lane
               AND (d.expires_at <= t) IS NOT TRUE AS is_plain
        FROM outbox.unclaimed_arrivals(channel, xids) AS d LIMIT max_rows + 1
    ),
    total AS MATERIALIZED (SELECT count(*) AS rows, sum(a.size) AS bytes FROM arrived AS a),
    claimed AS (
        UPDATE outbox.delivery AS d SET claim_id = outbox.micros(t)
        FROM (
            SELECT a.destination_id, array_agg(a.place) AS places FROM arrived AS a
            GROUP BY a.destination_id HAVING bool_and(a.is_plain)
        ) AS a
        CROSS JOIN LATERAL outbox.state_of(a.destination_id) AS g
        CROSS JOIN LATERAL outbox.allowance(g.state, t, load => 0, roomy_at => t, claimer => NULL)
            AS room
        CROSS JOIN LATERAL (
            SELECT d.ctid FROM outbox.delivery AS d WHERE d.ctid = ANY (a.places)
            FOR UPDATE SKIP LOCKED
        ) AS locked
        WHERE d.ctid = locked.ctid
            AND (SELECT n.rows <= max_rows AND n.bytes <= max_bytes FROM total AS n)
            AND (g.state).lane_turns = '{}' AND room.sends >= cardinality(a.places)
            AND room.spacing IS NULL AND NOT room.is_closed
            AND NOT EXISTS (SELECT FROM outbox.pause_on(channel, 'tenant', (g.state).tenant))
            AND NOT EXISTS (SELECT FROM outbox.cancellation) -- seldom any; outbox.pick applies them
        RETURNING d.ctid AS place, d.size, g.place AS state_place
    ),
    counted AS (
        UPDATE outbox.destination_state AS g
        SET version = g.version + 1, in_flight = g.in_flight + c.sends
        FROM (SELECT c.state_place, count(*) AS sends FROM claimed AS c GROUP BY c.state_place) AS c
        WHERE g.ctid = c.state_place
    )
    SELECT array_agg(c.place), coalesce(sum(c.size), 0), count(*) = (SELECT n.rows FROM total AS n)
    INTO places, bytes, is_all FROM claimed AS c;
END
$$;
