-- Lifts the suppression that this dead letter's bounce made, unless someone has asked for it since.
-- One that an operator's open transaction holds is left to it.
CREATE OR REPLACE FUNCTION outbox.undo_bounce(f outbox.finished)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    bounced text := outbox.lowercased(f.recipients[1]);
    of_tenant text := (SELECT g.tenant FROM outbox.destination AS g WHERE g.id = f.destination_id);
BEGIN
    DELETE FROM outbox.suppression WHERE ctid = (
        SELECT s.ctid FROM outbox.suppression AS s
        WHERE (s.address, s.tenant, s.category, s.bounce_id) = (bounced, of_tenant, '', f.id)
        FOR UPDATE SKIP LOCKED);
    IF FOUND THEN
        PERFORM outbox.audit('email_unsuppress', bounced, NULL, 'the relay was refusing all email',
            jsonb_build_object('tenant', nullif(of_tenant, ''), 'category', NULL));
    END IF;
END
$$;
