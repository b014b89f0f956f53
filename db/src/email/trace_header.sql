-- An email's headers are erased with its body. Its traceparent is kept apart, for the views.
CREATE OR REPLACE FUNCTION outbox.trace_header(headers jsonb)
RETURNS jsonb LANGUAGE plpgsql STABLE STRICT AS $$
BEGIN
    RETURN (
        SELECT jsonb_build_object('traceparent', outbox.trimmed(h.value))
        FROM jsonb_each_text(nullif(headers, 'null')) AS h
        WHERE outbox.lowercased(outbox.trimmed(h.key)) = 'traceparent' LIMIT 1);
END
$$;
