-- A 2xx is a success. Those go in one statement; failures are judged one by one.
CREATE OR REPLACE FUNCTION outbox.webhook_judge(results outbox.result[])
RETURNS integer LANGUAGE plpgsql AS $$
DECLARE
    recorded integer;
    r outbox.result;
    d outbox.delivery;
BEGIN
    recorded := cardinality(outbox.record_successes('webhook_outbox', ARRAY(
        SELECT CASE
            WHEN coalesce(octet_length(x.response), 0) >= outbox.shortest_secret()
                AND EXISTS (SELECT FROM outbox.secrets_sent(x.delivery_id))
                THEN outbox.redacted_result(x)
            ELSE x
        END
        FROM unnest(results) AS x WHERE x.code / 100 = 2)));
    IF recorded < cardinality(results) THEN
        FOREACH r IN ARRAY results LOOP
            SELECT * INTO d FROM outbox.claimed_delivery('webhook_outbox', r);
            CONTINUE WHEN NOT FOUND;
            PERFORM outbox.judge_failed_webhook(d, r);
            recorded := recorded + 1;
        END LOOP;
    END IF;
    RETURN recorded;
END
$$;
