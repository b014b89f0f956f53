-- What follows an email that did not go to all its recipients. Those with one fate stay
-- together, except that each refusal at RCPT is a dead letter of its own.
CREATE OR REPLACE FUNCTION outbox.judge_failed_email(d outbox.delivery, r outbox.result)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    whole outbox.result := r;
    usual_lane uuid;
    verdict text;
    weighed outbox.result;
    fate record;
    part outbox.delivery;
BEGIN
    -- A probe has had a lane of its own.
    SELECT outbox.shared_lane(d.destination_id, m.priority, m.tenant) INTO usual_lane
    FROM outbox.message AS m WHERE m.id = d.message_id;
    UPDATE outbox.delivery SET lane_id = usual_lane WHERE id = d.id AND d.lane_id <> usual_lane;

    -- What the old URL or login was told says nothing of the new one, if the email went to nobody.
    IF d.claim_id < (
        SELECT outbox.micros(login_changed_at) FROM outbox.relay WHERE id = d.destination_id
    ) AND outbox.smtp_verdict(r.stage, r.code, r.response) NOT IN ('delivered', 'unknown') THEN
        PERFORM outbox.take_back(d, NULL);
        RETURN;
    END IF;

    -- The relay may be at fault if it refused the message, or every recipient alike. After so many
    -- refusals it may well have hung up.
    IF r.stage = 'rcpt' AND r.code IS NULL THEN
        SELECT min(x.code), min(x.response) INTO whole.code, whole.response
        FROM outbox.replies_by_recipient(d, r) AS x WHERE x.verdict <> 'broke_off'
        HAVING count(DISTINCT outbox.wording_of(x.stage, x.code, x.response)) = 1;
    END IF;
    verdict := outbox.smtp_verdict(whole.stage, whole.code, whole.response);
    IF verdict IN ('retry', 'refused', 'bounced', 'too_large')
        OR (verdict = 'too_many' AND (whole.stage = 'rcpt' OR cardinality(d.recipients) = 1))
    THEN
        IF outbox.weigh_refusal(d, whole) THEN
            RETURN;
        END IF;
        weighed := whole;
    END IF;

    FOR fate IN
        SELECT x.verdict, array_agg(x.address) AS addresses, min(x.code) AS code,
               min(x.stage) AS stage, string_agg(DISTINCT x.response, '; ') AS response
        FROM outbox.replies_by_recipient(d, r) AS x
        GROUP BY x.verdict,
            CASE WHEN x.verdict IN ('bounced', 'refused') AND x.stage = 'rcpt' THEN x.address END
        -- The last keeps the delivery's id, so let it be one that is still on its way.
        ORDER BY x.verdict IN ('retry', 'unknown', 'broke_off', 'relay_down', 'too_many'),
            x.verdict = 'delivered'
    LOOP
        IF fate.verdict = 'too_many' AND fate.stage <> 'rcpt' AND cardinality(fate.addresses) > 1
        THEN -- try it in halves
            part := outbox.split_recipients(d.id, fate.addresses[:cardinality(fate.addresses) / 2]);
            PERFORM outbox.take_back(part, NULL);
            fate.addresses := fate.addresses[cardinality(fate.addresses) / 2 + 1:];
            fate.verdict := 'untried';
        ELSIF fate.verdict = 'too_many' THEN -- the rest go next, if there was room for any
            fate.verdict := CASE WHEN fate.stage = 'rcpt' AND r.stage = 'dot' AND r.code / 100 = 2
                THEN 'untried' ELSE 'retry' END;
        END IF;
        whole.code := fate.code;
        whole.stage := fate.stage;
        whole.response := fate.response;
        part := outbox.split_recipients(d.id, fate.addresses);
        IF part.id <> d.id AND fate.stage = weighed.stage THEN -- it comes back if the rest does
            UPDATE outbox.refusal AS c SET blamed_ids = (part.id || c.blamed_ids)[:200]
            WHERE c.relay_id = d.destination_id AND c.state = 'counting'
                AND c.wording = outbox.wording_of(weighed.stage, weighed.code, weighed.response);
        END IF;
        PERFORM outbox.apply_verdict(part, whole, fate.verdict);
    END LOOP;
END
$$;
