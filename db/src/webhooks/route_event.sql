-- Fans an event out to its tenant's endpoints, unless outbox.store_message found it a duplicate.
-- Returns the message id.
CREATE OR REPLACE FUNCTION outbox.route_event(m outbox.message)
RETURNS uuid LANGUAGE plpgsql AS $$
DECLARE
    subscribed uuid[];
    enabled uuid[];
    missed uuid[];
BEGIN
    IF m.seq IS NULL THEN
        RETURN m.id;
    END IF;
    -- Mostly all are enabled, and then no aggregate need be set up.
    subscribed := ARRAY(
        SELECT CASE WHEN s.enabled THEN s.id END FROM outbox.subscribers(m.tenant, m.title) AS s);
    IF subscribed <> '{}' AND array_position(subscribed, NULL) IS NULL THEN
        RETURN outbox.add_deliveries(m, subscribed, is_shared => FALSE);
    ELSIF subscribed <> '{}' THEN
        SELECT array_agg(s.id) FILTER (WHERE s.enabled),
               array_agg(s.id) FILTER (WHERE NOT s.enabled)
        INTO enabled, missed FROM outbox.subscribers(m.tenant, m.title) AS s;
    END IF;

    -- A disabled endpoint gets a row of its own, for a backfill to send or a cancel to end.
    IF enabled IS NULL OR missed IS NOT NULL THEN
        INSERT INTO outbox.finished (id, message_id, destination_id, finished_at, role, status)
        SELECT outbox.new_id(m.created_at), m.id, unnest(coalesce(missed, '{NULL}')), m.created_at,
               m.role, 'unrouted';
        IF enabled IS NULL THEN
            PERFORM outbox.warn_of_other_tenant(
                'has no endpoint', m.tenant, outbox.tenant_in_other_case(m.tenant));
            RETURN m.id;
        END IF;
    END IF;
    RETURN outbox.add_deliveries(m, enabled, is_shared => FALSE);
END
$$;
