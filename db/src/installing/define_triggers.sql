-- Makes the triggers as they are listed here, in PostgreSQL's own wording. One that is right is
-- left alone, since replacing it would lock its table against producers.
CREATE OR REPLACE FUNCTION outbox.define_triggers()
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    wanted text[] := ARRAY[
        'CREATE TRIGGER count_inserted AFTER INSERT ON outbox.finished '
        'REFERENCING NEW TABLE AS new_rows '
        'FOR EACH STATEMENT EXECUTE FUNCTION outbox.count_finished()',

        'CREATE TRIGGER count_updated AFTER UPDATE ON outbox.finished '
        'REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows '
        'FOR EACH STATEMENT EXECUTE FUNCTION outbox.count_finished()',

        'CREATE TRIGGER count_deleted AFTER DELETE ON outbox.finished '
        'REFERENCING OLD TABLE AS old_rows '
        'FOR EACH STATEMENT EXECUTE FUNCTION outbox.count_finished()',

        'CREATE CONSTRAINT TRIGGER complete_audit AFTER INSERT ON outbox.audit '
        'DEFERRABLE INITIALLY DEFERRED FOR EACH ROW '
        'WHEN ((new.detail = ''{"deliveries": 1}''::jsonb)) '
        'EXECUTE FUNCTION outbox.complete_audit()',

        'CREATE CONSTRAINT TRIGGER complete_erasure AFTER INSERT ON outbox.erasure '
        'DEFERRABLE INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION outbox.complete_erasure()',

        'CREATE CONSTRAINT TRIGGER date_from_commit AFTER UPDATE OF url, headers, disabled_at '
        'ON outbox.endpoint DEFERRABLE INITIALLY DEFERRED FOR EACH ROW '
        'WHEN (((new.enabled_at <> old.enabled_at) '
        'OR (new.secrets_replaced_at IS DISTINCT FROM old.secrets_replaced_at))) '
        'EXECUTE FUNCTION outbox.date_from_commit()',

        'CREATE TRIGGER forget_emails AFTER DELETE ON outbox.message '
        'REFERENCING OLD TABLE AS old_rows '
        'FOR EACH STATEMENT EXECUTE FUNCTION outbox.forget_emails()',

        'CREATE CONSTRAINT TRIGGER await_claims AFTER INSERT OR UPDATE ON outbox.pause '
        'DEFERRABLE INITIALLY DEFERRED FOR EACH ROW WHEN ((new.paused_at IS NOT NULL)) '
        'EXECUTE FUNCTION outbox.await_claims()',

        'CREATE CONSTRAINT TRIGGER await_claims AFTER UPDATE OF closed_status '
        'ON outbox.destination DEFERRABLE INITIALLY DEFERRED FOR EACH ROW '
        'WHEN ((new.closed_status IS NOT NULL)) EXECUTE FUNCTION outbox.await_claims()'
    ];
    found record;
    definition text;
BEGIN
    FOR found IN
        SELECT t.tgname, t.tgrelid::regclass, t.tgenabled, pg_get_triggerdef(t.oid) AS definition
        FROM pg_trigger AS t
        JOIN pg_proc AS p ON p.oid = t.tgfoid AND p.pronamespace = 'outbox'::regnamespace
        JOIN pg_class AS c ON c.oid = t.tgrelid AND c.relnamespace = 'outbox'::regnamespace
    LOOP
        IF found.definition = ANY (wanted) AND found.tgenabled = 'O' THEN
            wanted := array_remove(wanted, found.definition);
        ELSE
            EXECUTE format('DROP TRIGGER %I ON %s', found.tgname, found.tgrelid);
        END IF;
    END LOOP;
    FOREACH definition IN ARRAY wanted LOOP
        EXECUTE definition;
    END LOOP;
END
$$;
