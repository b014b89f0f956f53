-- Adds one refusal to the record, and moves it to the state that follows; see outbox.weigh_refusal.
CREATE OR REPLACE FUNCTION outbox.add_refusal(
    INOUT c outbox.refusal, d outbox.delivery, r outbox.result, traits text[], t timestamptz
)
LANGUAGE plpgsql AS $$
DECLARE
    is_hinted boolean := outbox.hints_at_account(outbox.smtp_words(r.response));
    -- One email counts once, and so do the same recipients at RCPT. Bounces count once for the same
    -- domains, since a relay that knows a domain's users may well turn away many in a row.
    keys text[] := array_remove(ARRAY[d.message_id::text, CASE
        WHEN outbox.smtp_verdict(r.stage, r.code, r.response) = 'bounced' THEN traits[5]
        WHEN r.stage = 'rcpt' THEN traits[4] END], NULL);
BEGIN
    c.last_at := t;
    c.seen := c.seen || outbox.new_traits(traits, c.seen);
    c.common := ARRAY(SELECT unnest(coalesce(c.common, traits)) INTERSECT SELECT unnest(traits));

    IF c.state = 'counting' THEN
        -- A send that was claimed before the last success has not been refused since.
        IF d.claim_id > outbox.micros(greatest(c.since, 'epoch')) AND NOT keys && c.unrelated THEN
            c.unrelated := c.unrelated || keys;
            c.refusals := c.refusals + 1;
        END IF;
        IF c.refusals < 3 AND NOT (is_hinted OR c.is_relays) THEN
            c.blamed_ids := (d.id || c.blamed_ids)[:200];
            RETURN;
        END IF;
        c.state := CASE WHEN is_hinted THEN 'down' ELSE 'testing' END;
        c.since := t;
    ELSIF c.other_passed_at < t - interval '1.5 seconds' AND d.id = ANY (c.refused_ids) THEN
        c.state := 'own';
        c.refusals := 0;
        IF is_hinted OR c.is_relays THEN -- it may be the account: do not end similar emails
            c.common := NULL;
        END IF;
    ELSIF c.other_passed_at IS NULL AND c.since < t - interval '1 second' THEN
        c.state := 'down';
    END IF;

    c.refusals := c.refusals + 1;
    IF d.id <> ALL (c.refused_ids) THEN -- the first ten, and the last ten
        c.refused_ids := c.refused_ids[:10]
            || c.refused_ids[greatest(11, cardinality(c.refused_ids) - 8):] || d.id;
    END IF;
END
$$;
