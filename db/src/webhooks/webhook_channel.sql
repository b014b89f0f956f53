CREATE OR REPLACE VIEW outbox.webhook_channel AS
SELECT
    'webhook_outbox' AS role,
    due.has_any AS withholds,
    'pg-outbox run' AS start_command,
    NULL AS unconfigured_finding,
    NULL AS unconfigured_detail,
    due.has_any AS steers,
    FALSE AS divides
FROM (
    SELECT
        exists(
            SELECT 1 FROM outbox.backfill
            WHERE next_at <= statement_timestamp()
        ) AS has_any
    LIMIT 1
) AS due;
