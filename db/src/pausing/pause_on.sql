-- A row if this one tenant or destination is paused now.
CREATE OR REPLACE FUNCTION outbox.pause_on(channel outbox.channel, of_scope text, of_subject text)
RETURNS TABLE (paused_at timestamptz) LANGUAGE sql STABLE AS $$
    SELECT p.paused_at FROM outbox.pause AS p
    WHERE (p.role, p.scope, p.subject) = (channel::text, of_scope, of_subject)
        AND p.paused_at IS NOT NULL
    OFFSET 0
$$;
