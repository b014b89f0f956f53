BEGIN;
\ir ../helpers.psql
SELECT plan(38);

CREATE FUNCTION pg_temp.raw(message text, reference text DEFAULT NULL)
RETURNS uuid LANGUAGE sql AS $$
    SELECT email_enqueue_raw(convert_to(message, 'UTF8'), '{ann@example.com}',
        reference => reference)
$$;
CREATE FUNCTION pg_temp.subject(header text)
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    id uuid := pg_temp.raw(E'From: s@example.com\nsubject: ' || header || E'\n\nSubject: no');
BEGIN
    RETURN (SELECT subject FROM email_outbox WHERE message_id = id);
END
$$;
CREATE FUNCTION pg_temp.sender(header text)
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    made uuid := pg_temp.raw('From: ' || header);
BEGIN
    RETURN (SELECT body::json ->> 'envelope_from' FROM outbox.message WHERE id = made);
END
$$;

SELECT is(pg_temp.subject(header), shown, replace(header, E'\n', '\n'))
FROM (
    VALUES
    ('Grüße', 'Grüße'),
    (E'two\n lines = 1', 'two lines = 1'),
    ('Re: =?UTF-8?Q?Gr=C3=BC=C3=9Fe_aus?= Wien', 'Re: Grüße aus Wien'),
    (E'=?utf-8?b?5pel5g==?=\n =?utf-8?B?nKw?=', '日本'),
    ('=?iso-8859-1?q?caf=E9?= =?windows-1252?q?=80?=', 'café€'),
    ('=?koi8-r?b?5ME=?=', 'Да'),
    ('=?ISO-2022-JP?B?GyRCRnxLXBsoQiE=?=', '日本!'),
    ('=?ISO-2022-JP?B?JDEbJEJGfBsoQiQyGyRCS1wbKEI=?=', '$1日$2本'),
    ('=?utf-8?q?a=0D=0Ab?=', 'a b'),
    ('=?utf-8?q?a=00?=', '=?utf-8?q?a=00?='),
    ('=?martian?q?a?=', '=?martian?q?a?='),
    ('=?utf-8?b?!!?=', '=?utf-8?b?!!?=')
) AS cases (header, shown);

SELECT is(pg_temp.sender(header), 's@example.com', replace(header, E'\n', '\n'))
FROM unnest(ARRAY[
    's@example.com (Shop, Inc.)', '"<boss@example.com>, Inc." <s@example.com>',
    E'=?utf-8?q?Z=C3=B6?=\n <s@example.com>', 's@example.com, t@example.com'
]) AS header;

SELECT is(
    (email_content(pg_temp.raw(
        E'BCC: a@example.com,\n b@example.com\rDate: x\r\nMessage-Id: <1@x>\nFrom: s@example.com'
        || E'\n\nBcc: stays\r.\nend'
    ))).raw,
    E'Date: x\r\nMessage-Id: <1@x>\r\nFrom: s@example.com\r\n\r\nBcc: stays\r\n.\r\nend\r\n',
    'Bcc goes, line ends become CRLF, and nothing else changes'
);
SELECT matches(
    (email_content(pg_temp.raw('From: s@example.com'))).raw,
    '^Date: \w{3}, .* \+0000\r\nMessage-ID: <[0-9a-f-]{36}@example.com>\r\nFrom: s@example.com\r\n',
    'a missing Date and Message-ID are added'
);

SELECT pg_temp.refuses(format('SELECT email_enqueue_raw(%s)', arguments), code, words, arguments)
FROM (
    VALUES
    ($$NULL, '{a@example.com}'$$, 'OB220', 'empty'),
    ($$'Dear Ann, hello', '{a@example.com}'$$, 'OB220', 'other than a header'),
    ($$'\012From: s@example.com', '{a@example.com}'$$, 'OB220', 'other than a header'),
    ($$'From: s@example.com\012\012\000.', '{a@example.com}'$$, 'OB220', 'NUL'),
    ($$repeat('x', 26214401)::bytea, '{a@example.com}'$$, 'OB204', '26214401'),
    ($$'Subject: s', '{a@example.com}'$$, 'OB205', 'From'),
    ($$'From: nobody', '{a@example.com}'$$, 'OB201', 'From'),
    ($$'From: s@example.com', '{}'$$, 'OB201', 'recipients'),
    ($$'From: s@example.com', '{ann@gmail}'$$, 'OB201', 'without a dot'),
    ($$'From: s@example.com', ARRAY[E'a@example.com>\r\nRSET']$$, 'OB201', 'recipients'),
    ($$'From: s@example.com', '{a@example.com}', E's@example.com\nRSET'$$, 'OB201', 'envelope'),
    ($$'From: s@example.com', array_fill('a@example.com'::text, '{51}')$$, 'OB203', '51'),
    ($$'From: s@example.com', '{a@example.com}', relay => 'typo'$$, 'OB210', 'typo')
) AS cases (arguments, code, words);

SELECT outbox_reset(TRUE);
SELECT is(
    email_enqueue_raw('Subject: Hi', '{Ann@example.com}', on_error => 'skip'), NULL, 'skip goes on'
);
SELECT results_eq(
    $$SELECT subject, status FROM email_find('ann@example.com')$$, $$VALUES ('Hi', 'dead')$$,
    'and leaves a dead letter'
);
SELECT
    is(count(DISTINCT email_enqueue_raw(
        'From: s@example.com', '{b@example.com, "B <B@example.com>", c@example.com}',
        idempotency_key => 'k', reference => 'once'
    )), 1::bigint, 'a key gives one email')
FROM generate_series(1, 2);
SELECT email_suppress('c@example.com', 'asked');
SELECT pg_temp.claim('email_outbox') FROM generate_series(1, 2);
SELECT results_eq(
    'SELECT recipients FROM claimed', $$VALUES ('{b@example.com}'::text[])$$,
    'each address gets one copy, unless it is suppressed'
);
SELECT is(pg_temp.ack(), 1, 'it is delivered');
SELECT is(body, NULL, 'and erased') FROM outbox.message
WHERE reference = 'once';
SELECT lives_ok($$SELECT pg_temp.raw('From: root@localhost')$$, 'localhost needs no dot');

SELECT finish();
ROLLBACK;
