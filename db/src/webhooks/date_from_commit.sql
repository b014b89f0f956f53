-- Claims see an endpoint as it was until a change to it commits, and results are judged by whether
-- their claim came before that change. So this moves the time of the change up to its commit.
CREATE OR REPLACE FUNCTION outbox.date_from_commit()
RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
SET enable_seqscan = off SET jit = off AS $$
BEGIN
    IF TG_TABLE_SCHEMA <> 'outbox' THEN -- as in outbox.await_claims
        RAISE insufficient_privilege;
    END IF;
    UPDATE outbox.endpoint
    SET enabled_at = CASE WHEN NEW.enabled_at > OLD.enabled_at
            THEN clock_timestamp() ELSE enabled_at END,
        secrets_replaced_at = CASE WHEN NEW.secrets_replaced_at IS DISTINCT FROM
            OLD.secrets_replaced_at THEN clock_timestamp() ELSE secrets_replaced_at END
    WHERE id = NEW.id;
    RETURN NULL;
END
$$;
