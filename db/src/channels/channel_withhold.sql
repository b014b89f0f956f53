-- Lets a channel that `withholds` end, change or keep back deliveries that are about to be claimed.
-- Returns those it did.
CREATE OR REPLACE FUNCTION outbox.channel_withhold(
    channel outbox.channel, ids uuid[], OUT withheld uuid[]
)
LANGUAGE plpgsql STRICT AS $$
BEGIN
    EXECUTE outbox.channel_call(channel, 'withhold($1)') INTO withheld USING ids;
END
$$;
