-- The one reason that a pending delivery is not moving, and what would move it.
CREATE OR REPLACE FUNCTION outbox.why_pending(
    d outbox.delivery, of_tenant text, OUT reason text, OUT detail text, OUT command text
)
LANGUAGE sql AS $$
    WITH g AS (
        SELECT known.*, limits.max_in_flight, limits.rate_limit, (s.state).in_flight,
               (s.state).backoff, (s.state).blocked_until, (s.state).last_error
        FROM outbox.known_destination AS known
        LEFT JOIN outbox.destination AS limits ON limits.id = d.destination_id
        LEFT JOIN outbox.state_of(d.destination_id) AS s ON TRUE
        WHERE known.id = d.destination_id
    ),
    head AS (
        SELECT first.* FROM unnest('{f, t}'::boolean[]) AS is_behind,
            outbox.first_in_group(d.ordering_group, is_behind, 0) AS first
        LIMIT 1
    ),
    retry_now AS (SELECT format('SELECT outbox_retry_now(%L);', d.id) AS command),
    reasons (rank, reason, detail, command) AS (
        SELECT CASE p.scope WHEN 'role' THEN 1 ELSE 2 END, p.finding, p.detail, p.remedy
        FROM (VALUES ('role', ''), ('tenant', of_tenant)) AS wanted (scope, subject), LATERAL (
            SELECT * FROM outbox.pause_finding AS p
            WHERE (p.role, p.scope, p.subject) = (d.role::text, wanted.scope, wanted.subject)
            OFFSET 0
        ) AS p
        UNION ALL
        SELECT 3, g.noun || ' paused',
               concat_ws(': ',
                   format('by %s at %s', p.paused_by, outbox.described_time(p.paused_at)),
                         p.reason),
               g.unpause_command
        FROM g, outbox.pauses_of(d.role, NULL, d.destination_id) AS p
        WHERE p.scope = 'destination' AND p.paused_at IS NOT NULL
        UNION ALL
        SELECT 4, l.finding, l.detail, l.remedy
        FROM outbox.leader_finding AS l WHERE l.role = d.role::text
        UNION ALL
        SELECT 5, 'behind its ordering key', format('message %s goes first', head.message_id),
               format('SELECT outbox_retry_now(%L);', head.id)
        FROM head WHERE d.state = 'behind' AND head.id <> d.id
        UNION ALL
        SELECT 6, 'not yet due', 'its send_at is ' || outbox.described_time(d.due_at),
               retry_now.command
        FROM retry_now WHERE d.due_at > clock_timestamp() AND d.last_error IS NULL
        UNION ALL
        SELECT 7, g.noun || ' backing off',
               format('the next try is at %s%s',
                      outbox.described_time(greatest(g.blocked_until, d.due_at, clock_timestamp())),
                      '; the last got ' || coalesce(g.last_error, d.last_error)),
               retry_now.command
        FROM g, retry_now WHERE g.backoff IS NOT NULL OR g.blocked_until > clock_timestamp()
        UNION ALL
        SELECT 8, 'not yet due',
               format('its retry is at %s; the last try got %s', outbox.described_time(d.due_at),
                      d.last_error),
               retry_now.command
        FROM retry_now WHERE d.due_at > clock_timestamp()
        UNION ALL
        SELECT 9, 'in-flight limit',
               format('%s sends are under way to its destination', g.in_flight),
               g.raise_limit_command
        FROM g WHERE g.in_flight >= g.max_in_flight
        UNION ALL
        SELECT 10, 'rate limit', format('its destination takes %s a minute', g.rate_limit),
               g.remove_rate_command
        FROM g WHERE g.rate_limit IS NOT NULL
        UNION ALL
        SELECT 11, 'waiting its turn',
               format('nothing holds it; %s sends are under way to its destination', g.in_flight),
               NULL
        FROM g
    )
    SELECT r.reason, r.detail, r.command FROM reasons AS r ORDER BY r.rank, r.reason LIMIT 1
$$;
