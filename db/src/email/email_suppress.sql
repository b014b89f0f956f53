CREATE OR REPLACE FUNCTION outbox.email_suppress(
    address text, reason text, tenant text DEFAULT NULL, category text DEFAULT NULL
)
RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    RETURN outbox.add_suppression(address, reason, tenant, category);
END
$$;

COMMENT ON FUNCTION outbox.email_suppress IS
'Stops email to an address, what is queued included. Returns false if it was suppressed already.

address: One mailbox, in any letter case.
reason: Such as a provider''s bounce or complaint text.
tenant: Only this tenant''s email. Left out, every tenant''s.
category: Only email of this category, in any letter case. Left out, all email.

Example: SELECT email_suppress(''gone@example.com'', ''complaint'');';
