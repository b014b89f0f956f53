-- The ready email that is least like those a relay has refused: the first, the last or a random
-- one of each of its next lanes. `novelty` counts its new traits. Among equals, it is as likely the
-- last as any other, since what follows a bad batch is the likeliest to differ.
CREATE OR REPLACE FUNCTION outbox.least_alike_email(
    c outbox.refusal, OUT id uuid, OUT novelty integer
)
LANGUAGE plpgsql AS $$
BEGIN
    SELECT candidate.id, cardinality(outbox.new_traits(outbox.traits_of(candidate.id), c.seen))
    INTO id, novelty
    FROM outbox.next_lanes(c.relay_id) AS l
    CROSS JOIN LATERAL (
        SELECT d.seq FROM outbox.delivery AS d
        WHERE d.lane_id = l.id AND d.state = 'ready' AND d.seq >= lower(l.seqs)
        ORDER BY d.seq DESC LIMIT 1
    ) AS last
    CROSS JOIN LATERAL (VALUES
        (lower(l.seqs), 0),
        (lower(l.seqs) + ((last.seq - lower(l.seqs)) * random())::bigint, 1),
        (last.seq, 2 - 2 * (c.refusals / 2 % 2))
    ) AS start (seq, preference)
    CROSS JOIN LATERAL (
        SELECT d.id
        FROM outbox.unclaimed_in(l.id, l.seqs * multirange(outbox.onward(start.seq))) AS d
        WHERE d.id <> ALL (c.refused_ids) LIMIT 1
    ) AS candidate
    ORDER BY 2 DESC, start.preference DESC, l.turn LIMIT 1;
END
$$;
