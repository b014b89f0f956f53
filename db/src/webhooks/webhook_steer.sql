-- Completes backfills. Until an enable commits, producers and results still find the endpoint
-- disabled, and the backfill in that transaction cannot see what they leave. So the first claim
-- after it looks again, and later ones at growing intervals, until outbox.backfill_margin is over.
CREATE OR REPLACE FUNCTION outbox.webhook_steer(INOUT s outbox.scheduler, t timestamptz)
LANGUAGE plpgsql AS $$
DECLARE
    margin interval := outbox.backfill_margin();
    most integer := outbox.step_size() / 10;
    b outbox.backfill;
    is_enabled boolean;
    ids uuid[];
BEGIN
    FOR b IN SELECT * FROM outbox.backfill WHERE next_at <= t ORDER BY next_at LIMIT 10 LOOP
        is_enabled := EXISTS (
            SELECT FROM outbox.endpoint AS e
            WHERE e.id = b.endpoint_id AND num_nonnulls(e.disabled_at, e.deleted_at) = 0);
        ids := ARRAY(
            SELECT f.id FROM outbox.missed_by(
                b.endpoint_id, b.since, recent => greatest(b.since, b.began_at - margin)) AS missed
            CROSS JOIN LATERAL (
                SELECT f.id FROM outbox.finished AS f WHERE f.id = missed FOR UPDATE SKIP LOCKED
            ) AS f
            WHERE is_enabled LIMIT most);
        PERFORM outbox.queue_missed(id) FROM unnest(ids) AS id;

        -- A later event with the same ordering key may have been let go just now. It waits again.
        UPDATE outbox.delivery SET state = 'behind' WHERE id = ANY (ARRAY(
            SELECT later.id FROM outbox.delivery AS d
            CROSS JOIN LATERAL outbox.first_in_group(d.ordering_group, FALSE, d.seq) AS next
            CROSS JOIN LATERAL (
                SELECT later.id FROM outbox.delivery AS later
                WHERE later.id = next.id AND later.claim_id IS NULL FOR UPDATE SKIP LOCKED
            ) AS later
            WHERE d.id = ANY (ids)));

        IF NOT is_enabled OR (b.noticed_at < t - margin AND ids = '{}') THEN
            DELETE FROM outbox.backfill WHERE (endpoint_id, id) = (b.endpoint_id, b.id);
        ELSE
            b.noticed_at := coalesce(b.noticed_at, t);
            UPDATE outbox.backfill
            SET noticed_at = b.noticed_at, next_at = CASE WHEN cardinality(ids) = most THEN next_at
                ELSE t + greatest('20 ms', (t - b.noticed_at) / 2) END
            WHERE (endpoint_id, id) = (b.endpoint_id, b.id);
        END IF;
    END LOOP;
END
$$;
