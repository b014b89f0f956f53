-- Suppresses an address and tells of it. Returns false if it was suppressed already.
CREATE OR REPLACE FUNCTION outbox.add_suppression(
    address text, reason text, tenant text, category text, bounce_id uuid DEFAULT NULL
)
RETURNS boolean LANGUAGE plpgsql AS $$
#variable_conflict use_variable
DECLARE
    new outbox.suppression;
BEGIN
    address := outbox.address_key(address);
    reason := outbox.checked_reason('reason', reason);
    tenant := outbox.checked_label('tenant', tenant);
    category := outbox.checked_category(category);
    new := ROW(address, coalesce(tenant, ''), reason, clock_timestamp(), coalesce(category, ''),
        bounce_id);

    -- It goes round again only if a bounce comes or goes between two of these statements.
    LOOP
        INSERT INTO outbox.suppression VALUES (new.*) ON CONFLICT DO NOTHING;
        EXIT WHEN FOUND;
        -- It has another ground now, so outbox.undo_bounce must leave it.
        UPDATE outbox.suppression AS s SET bounce_id = NULL
        WHERE (s.address, s.tenant, s.category) = (new.address, new.tenant, new.category)
            AND s.bounce_id IS NOT NULL AND new.bounce_id IS NULL;
        IF new.bounce_id IS NOT NULL OR EXISTS (
            SELECT FROM outbox.suppression AS s
            WHERE (s.address, s.tenant, s.category) = (new.address, new.tenant, new.category)
                AND s.bounce_id IS NULL)
        THEN
            RETURN FALSE;
        END IF;
    END LOOP;
    PERFORM outbox.audit('email_suppress', address, NULL, reason,
        jsonb_build_object('tenant', tenant, 'category', category));
    PERFORM outbox.announce('outbox.address_suppressed',
        jsonb_build_object('address', address, 'reason', reason, 'tenant', tenant)
            || jsonb_strip_nulls(jsonb_build_object('category', category)));
    RETURN TRUE;
END
$$;
