-- The tables that the migrations have made. A user may have put others in the schema.
CREATE OR REPLACE FUNCTION outbox.own_tables()
RETURNS name[] LANGUAGE sql IMMUTABLE AS $$
    SELECT '{
        access, alarm, attempt, audit, backfill, cancellation, claim, database_identity, delivery,
        destination, destination_state, diversion, early_report, email_option, endpoint, erasure,
        failed_try, finished, lane, lease, message, message_key, nudge, oauth_client,
        ordering_start, pause, recipient, refusal, relay, report, role, scheduler, setting,
        suppression, sweep, tally
    }'::name[]
$$;
