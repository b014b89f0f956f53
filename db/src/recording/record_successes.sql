-- Moves the deliveries of these results to history, in one statement. Returns their messages.
CREATE OR REPLACE FUNCTION outbox.record_successes(channel outbox.channel, results outbox.result[])
RETURNS uuid[] LANGUAGE plpgsql AS $$
DECLARE
    t timestamptz := clock_timestamp();
    message_ids uuid[];
    groups uuid[];
    seqs bigint[];
    recovered uuid[];
BEGIN
    IF results = '{}' THEN
        RETURN '{}';
    END IF;
    WITH gone AS (
        DELETE FROM outbox.delivery AS d
        USING unnest(results) AS r
        WHERE d.id = ANY (ARRAY[r.delivery_id]) AND d.claim_id = r.claim
            AND d.role IS NOT DISTINCT FROM channel
        RETURNING d.id, d.message_id, d.destination_id, d.attempts, d.ordering_group, d.seq,
            d.recipients, r.claim, r.code, r.ms, r.response
    ),
    kept AS (
        INSERT INTO outbox.finished (
            id, message_id, destination_id, finished_at, role, status, attempts, code, ms,
            recipients, response
        )
        SELECT g.id, g.message_id, g.destination_id, t, channel, 'delivered', g.attempts + 1,
               g.code, g.ms, g.recipients, outbox.clipped(g.response)
        FROM gone AS g
    ),
    -- The claim has raised `version`. Left as it is, this can be a heap-only update.
    credited AS (
        UPDATE outbox.destination_state AS g
        SET in_flight = greatest(0, g.in_flight - done.sends),
            share = least(g.share + done.sends, outbox.most_in_flight()), answered_at = t,
            streak = least(g.streak + done.sends, outbox.most_ahead()), answer_ms = done.ms,
            passed_claim = greatest(g.passed_claim, done.claim),
            strikes = 0, backoff = NULL, failing_since = NULL, last_error = NULL,
            local_error = NULL, in_line = g.lane_turns <> '{}' AND g.wakes_at IS NULL,
            turn = CASE WHEN g.in_line THEN g.turn
                ELSE greatest(g.turn, (SELECT s.turn - 1 FROM outbox.scheduler_of(channel) AS s))
            END
        FROM (
            SELECT destination_id, count(*) AS sends, sum(ms) / count(ms) AS ms, max(claim) AS claim
            FROM gone GROUP BY destination_id
        ) AS done
        WHERE g.ctid = (SELECT place FROM outbox.state_of(done.destination_id))
    )
    SELECT array_agg(g.message_id),
           array_agg(g.ordering_group) FILTER (WHERE g.ordering_group IS NOT NULL),
           array_agg(g.seq) FILTER (WHERE g.ordering_group IS NOT NULL),
           (SELECT array_agg(a.subject) FROM outbox.alarm AS a
            WHERE a.subject = ANY (ARRAY(SELECT destination_id FROM gone)))
    INTO message_ids, groups, seqs, recovered
    FROM gone AS g;

    IF recovered IS NOT NULL THEN
        PERFORM outbox.warn_of_recovery(channel, recovered);
    END IF;
    IF groups IS NOT NULL THEN
        PERFORM outbox.release_next_in_order(
            (SELECT s FROM outbox.scheduler_of(channel) AS s), groups, seqs);
    END IF;
    RETURN coalesce(message_ids, '{}');
END
$$;
