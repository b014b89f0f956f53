-- Stores a checked email and puts it on its way. `document` is what docs/protocol.md describes.
-- Returns its id, or that of the first email with this idempotency key.
CREATE OR REPLACE FUNCTION outbox.queue_email(
    id uuid, t timestamptz, subject text, document text, envelope text[], priority text,
    tenant text, relay text, category text, keep_body boolean, header_id text,
    idempotency_key text DEFAULT NULL, send_at timestamptz DEFAULT NULL,
    expires_at timestamptz DEFAULT NULL, reference text DEFAULT NULL,
    ordering_key text DEFAULT NULL, headers jsonb DEFAULT NULL
)
RETURNS uuid LANGUAGE plpgsql AS $$
#variable_conflict use_variable
DECLARE
    m outbox.message := outbox.store_message(id, t, 'email_outbox', outbox.checked_tenant(tenant),
        subject, document, outbox.trace_header(headers),
        outbox.checked_choice('priority', coalesce(priority, 'normal'), '{high,normal,low}')
            ::outbox.priority,
        idempotency_key, send_at, expires_at, reference, ordering_key);
BEGIN
    IF m.seq IS NULL THEN
        RETURN m.id;
    END IF;
    INSERT INTO outbox.recipient SELECT id, outbox.lowercased(a) FROM unnest(envelope) AS a;
    IF keep_body OR num_nonnulls(category, relay, header_id) > 0 THEN
        INSERT INTO outbox.email_option
        VALUES (id, keep_body IS TRUE, outbox.checked_category(category), relay, header_id);
    END IF;
    RETURN outbox.add_deliveries(m, ARRAY[outbox.relay_for(relay, m.tenant)], TRUE, envelope);
END
$$;
