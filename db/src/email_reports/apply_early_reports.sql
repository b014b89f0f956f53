-- Records the early reports whose sends have been recorded since. Each is tried at growing
-- intervals, and dropped after 15 minutes, which is longer than a relay may take to reply.
CREATE OR REPLACE FUNCTION outbox.apply_early_reports(most integer)
RETURNS void LANGUAGE plpgsql SET lock_timeout = '50ms' AS $$
DECLARE
    t timestamptz := clock_timestamp();
    r record;
    email uuid;
BEGIN
    FOR r IN
        SELECT e.ctid AS place, e.* FROM outbox.early_report AS e WHERE e.check_at <= t
        ORDER BY e.check_at LIMIT most FOR UPDATE SKIP LOCKED
    LOOP
        email := outbox.reported_email(r.ids, r.address, r.tenant);
        IF email IS NULL AND r.received_at > t - interval '15 minutes' THEN
            UPDATE outbox.early_report SET check_at = t + (t - received_at) / 4
            WHERE ctid = r.place;
        ELSE
            PERFORM outbox.record_report(email, r.address, r.kind, r.detail, r.tenant);
            DELETE FROM outbox.early_report WHERE ctid = r.place;
        END IF;
    END LOOP;
EXCEPTION WHEN lock_not_available THEN
    NULL; -- an open transaction is deciding about the same address; the next call tries again
END
$$;
