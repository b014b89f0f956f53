-- A record of refusals that starts at the relay's last success.
CREATE OR REPLACE FUNCTION outbox.new_refusal(
    g outbox.destination_state, wording text, is_relays boolean
)
RETURNS outbox.refusal LANGUAGE plpgsql AS $$
DECLARE
    c outbox.refusal;
BEGIN
    SELECT g.id, wording, g.tenant = '', is_relays, 'counting', 0, 200,
           coalesce(g.failing_since, g.answered_at), '{}', '{}', '{}', '{}', '{}'
    INTO c.relay_id, c.wording, c.is_shared, c.is_relays, c.state, c.refusals, c.most_own,
        c.since, c.unrelated, c.blamed_ids, c.refunded_ids, c.refused_ids, c.seen;
    RETURN c;
END
$$;
