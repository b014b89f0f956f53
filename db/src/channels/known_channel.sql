-- A row for each channel:
--   role             the role that sends it
--   withholds        whether outbox.channel_withhold has a rule to apply just now
--   start_command    what starts a dispatcher for it
--   unconfigured_*   how to say that a dispatcher runs without the settings for it, if it needs any
--   steers           whether outbox.channel_steer has anything to do just now
--   divides          whether a limit counts idle connections, so that leaders must divide it
SELECT outbox.unite_views('channel');

-- The Unix time until which a role's dispatcher wants NOTIFY. A sequence is the one thing that
-- every transaction reads fresh, whatever its isolation level, with no row to conflict on.
DO $$
DECLARE
    role text;
BEGIN
    FOR role IN SELECT enumlabel FROM pg_enum WHERE enumtypid = 'outbox.channel'::regtype LOOP
        EXECUTE format('CREATE SEQUENCE IF NOT EXISTS outbox.%I MINVALUE 0',
            role || '_listening_until');
    END LOOP;
END
$$;
