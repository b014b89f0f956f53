-- Suppresses an address and tells of it. Returns false if it was suppressed already.
CREATE OR REPLACE FUNCTION outbox.add_suppression(
    address text, reason text, tenant text, category text, bounce_id uuid DEFAULT NULL
)
RETURNS boolean LANGUAGE plpgsql AS $$
#variable_conflict use_variable
BEGIN
    address := outbox.address_key(address);
    reason := outbox.checked_reason('reason', reason);
    tenant := outbox.checked_label('tenant', tenant);
    category := outbox.checked_category(category);
    IF bounce_id IS NULL THEN -- it has another ground now, so outbox.undo_bounce must leave it
        UPDATE outbox.suppression AS s SET bounce_id = NULL
        WHERE (s.address, s.tenant, s.category)
                = (address, coalesce(tenant, ''), coalesce(category, ''))
            AND s.bounce_id IS NOT NULL;
    END IF;
    INSERT INTO outbox.suppression (address, tenant, reason, created_at, category, bounce_id)
    VALUES (
        address, coalesce(tenant, ''), reason, clock_timestamp(), coalesce(category, ''), bounce_id)
    ON CONFLICT DO NOTHING;
    IF NOT FOUND THEN
        RETURN FALSE;
    END IF;
    PERFORM outbox.audit('email_suppress', address, NULL, reason,
        jsonb_build_object('tenant', tenant, 'category', category));
    PERFORM outbox.announce('outbox.address_suppressed',
        jsonb_build_object('address', address, 'reason', reason, 'tenant', tenant)
            || jsonb_strip_nulls(jsonb_build_object('category', category)));
    RETURN TRUE;
END
$$;
