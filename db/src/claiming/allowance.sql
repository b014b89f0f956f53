-- What a destination can take at time t, from a dispatcher that is `load` full (0 to 1).
--   free       its share less its sends in flight
--   sends      how many may start now
--   wakes_at   when the next may start, if it has to wait
--
-- On a crowded dispatcher, shares shrink and probes come a quarter as often. A destination then
-- keeps a share only while it answers: since `roomy_at`, and in the last second. So however many
-- start to hang at once, each gets one more send, and none gets another while that one hangs.
-- One that all tenants share keeps its share: it is what the room is kept for.
--
-- A dispatcher that claims `ahead` also gets what the destination, at its latest speed, will take
-- in the next 50 ms: up to 19 more for each send, and one for each success of its streak, which
-- is counted up to outbox.most_ahead.
-- Leaders that divide its limit get no more than their part each.
CREATE OR REPLACE FUNCTION outbox.allowance(
    g outbox.destination_state, t timestamptz, load float8, roomy_at timestamptz,
    claimer outbox.claimer
)
RETURNS TABLE (free integer, sends integer, wakes_at timestamptz, spacing float8, is_closed boolean)
LANGUAGE sql STABLE AS $$
    SELECT
        CASE WHEN d.closed_status IS NULL THEN room.free ELSE 1 END,
        CASE
            WHEN d.closed_status IS NOT NULL THEN 100 -- these end, and none is sent
            WHEN room.opens_at > t THEN 0
            WHEN outbox.is_nearly_full(load) AND d.tenant <> ''
                AND g.answered_at < t - interval '10 seconds' THEN 0
            ELSE greatest(0, least(room.free, (
                (d.max_in_flight + claimer.leaders - claimer.rank) / claimer.leaders
                - cardinality(array_positions(claimer.sending_to, d.id))
            ), 1 + floor(
                date_part('epoch', t - outbox.pace_from(g.paced_at, room.spacing, t)) / room.spacing
            )))::integer
        END,
        CASE WHEN room.opens_at > t AND d.closed_status IS NULL THEN room.opens_at END,
        room.spacing,
        d.closed_status IS NOT NULL
    FROM outbox.destination AS d
    CROSS JOIN LATERAL (
        SELECT
            CASE
                WHEN NOT outbox.is_crowded(load) THEN least(g.share, d.max_in_flight) + CASE
                    WHEN claimer.ahead AND g.answer_ms >= 0 AND d.rate_limit IS NULL
                        AND g.answered_at > t - interval '1 second' AND g.share >= d.max_in_flight
                    THEN least(g.streak, d.max_in_flight * least(19, 50 / greatest(g.answer_ms, 1)))
                    ELSE 0 END
                WHEN d.tenant = '' THEN least(g.share, d.max_in_flight)
                WHEN g.answered_at < greatest(roomy_at, t - interval '1 second') THEN 1
                ELSE greatest(1, least(g.share, d.max_in_flight) * 2 * (1 - load))::integer
            END - g.in_flight AS free,
            CASE
                WHEN EXISTS (SELECT FROM outbox.pause_on(d.role, 'destination', d.id::text))
                    THEN 'infinity'
                WHEN outbox.is_crowded(load) AND g.blocked_until + g.backoff * 3 > t
                    THEN least(t + interval '2 seconds', g.blocked_until + g.backoff * 3)
                ELSE greatest(
                    g.blocked_until,
                    g.paced_at + outbox.spacing(d.rate_limit) * interval '1 second')
            END AS opens_at,
            outbox.spacing(d.rate_limit) AS spacing
        OFFSET 0
    ) AS room
    WHERE d.id = g.id
    LIMIT 1
$$;
