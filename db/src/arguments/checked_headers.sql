-- Custom headers as an object of strings. `reserved` matches the names that the outbox sets.
-- Errors name the header and never its value, which may be a secret.
CREATE OR REPLACE FUNCTION outbox.checked_headers(
    headers jsonb, reserved text, in_lower_case boolean DEFAULT FALSE
)
RETURNS jsonb LANGUAGE plpgsql STRICT AS $$
DECLARE
    checked jsonb := '{}';
    seen text[] := '{}';
    header record;
    problem text;
BEGIN
    IF headers = 'null' THEN
        RETURN checked;
    ELSIF jsonb_typeof(headers) <> 'object' OR octet_length(headers::text) > 8192 THEN
        PERFORM outbox.fail('OB004',
            format('headers is a JSON %s of %s bytes', jsonb_typeof(headers),
                   octet_length(headers::text)),
            'Give an object of at most 8 KiB, such as {"X-Team": "billing"}.');
    END IF;
    FOR header IN
        SELECT outbox.trimmed(h.key) AS name, lower(outbox.trimmed(h.key) COLLATE "C") AS folded,
               h.value #>> '{}' AS value, jsonb_typeof(h.value) AS type
        FROM jsonb_each(headers) AS h
    LOOP
        problem := CASE
            WHEN length(header.name) > 76 OR header.folded !~ '^[a-z0-9!#$%&''*+.^_`|~-]+$'
                THEN 'is not a header name'
            WHEN header.folded ~ reserved THEN 'is set by the outbox'
            WHEN header.folded = ANY (seen) THEN 'is given twice, in different letter case'
            WHEN header.type IN ('object', 'array', 'null') THEN 'has a value that is not text'
            WHEN header.value ~ '[\x01-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029]'
                THEN 'has a line break or control character in its value'
        END;
        IF problem IS NOT NULL THEN
            PERFORM outbox.fail('OB004',
                format('header %s %s', outbox.quoted_for_error(header.name), problem),
                'Give each header once, with a name of your own and one line of text.');
        END IF;
        seen := seen || header.folded;
        checked := checked || jsonb_build_object(
            CASE WHEN in_lower_case THEN header.folded ELSE header.name END,
            btrim(header.value, E' \t'));
    END LOOP;
    RETURN checked;
END
$$;
