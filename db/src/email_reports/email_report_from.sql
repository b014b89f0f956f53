CREATE OR REPLACE FUNCTION outbox.email_report_from(provider text, payload jsonb)
RETURNS integer LANGUAGE plpgsql AS $$
DECLARE
    r record;
    is_on_its_way boolean;
    email uuid;
    recorded integer := 0;
BEGIN
    provider := outbox.checked_choice('provider', provider,
        '{ses,postmark,sendgrid,mailgun,resend}');
    IF coalesce(jsonb_typeof(payload), 'null') NOT IN ('object', 'array') THEN
        PERFORM outbox.fail('OB221',
            format('payload is %s', coalesce('a JSON ' || jsonb_typeof(payload), 'NULL')),
            'Give the callback''s body as it came, without encoding it as JSON again.');
    END IF;

    FOR r IN SELECT * FROM outbox.provider_reports(provider, payload) LOOP
        -- Asked first, so that a send recorded between the two questions is seen by one of them.
        is_on_its_way := EXISTS (
            SELECT FROM (
                SELECT recent.message_id FROM outbox.recipient AS recent
                WHERE recent.address = r.address ORDER BY recent.message_id DESC LIMIT 100
            ) AS recent
            WHERE EXISTS (
                SELECT FROM outbox.delivery AS d WHERE d.message_id = recent.message_id OFFSET 0));
        email := outbox.reported_email(r.ids, r.address, outbox.current_tenant());
        IF email IS NULL AND is_on_its_way THEN
            INSERT INTO outbox.early_report
            VALUES (r.address, r.ids, r.kind, clock_timestamp(), clock_timestamp(),
                    outbox.current_tenant(), left(r.detail, 500))
            ON CONFLICT DO NOTHING;
        ELSIF outbox.record_report(email, r.address, r.kind, r.detail, outbox.current_tenant()) THEN
            recorded := recorded + 1;
        END IF;
    END LOOP;
    RETURN recorded;
END
$$;

COMMENT ON FUNCTION outbox.email_report_from IS
'Records the reports in a provider''s callback, as email_report does. Returns how many were new.

Check the callback''s signature first. Other events, such as opens, are ignored. A report that comes
before its send is recorded counts as 0, and is applied a moment after the send is.

provider: ses (inside SNS or not), postmark, sendgrid, mailgun or resend.
payload: The callback''s JSON, as it came.

Example: SELECT email_report_from(''resend'', ''{"type": "email.opened"}'');';
