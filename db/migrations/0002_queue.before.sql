-- The new tables, and the rows that take time to copy. Producers still write while this runs.
-- docs/architecture.md explains each table.
--
-- No table needs a row to begin with, so a schema-only load or a truncate leaves a working outbox.

LOCK outbox.endpoint, outbox.gate, outbox.pause, outbox.setting IN EXCLUSIVE MODE;

ALTER TYPE outbox.kind RENAME TO channel;
ALTER VIEW IF EXISTS outbox.destination RENAME TO old_destination;

-- Whoever is calling. PostgreSQL checks a value as the caller makes it, so none can be forged.
CREATE DOMAIN outbox.caller AS name CONSTRAINT is_current_user CHECK (value = current_user);

-- Where messages go, with its limits. Operators write it.
CREATE TABLE outbox.destination (
    id uuid PRIMARY KEY,
    role outbox.channel NOT NULL,
    tenant text NOT NULL, -- '' if all tenants share it
    max_in_flight integer NOT NULL,
    rate_limit integer, -- sends a minute
    max_backoff interval NOT NULL,
    -- While it is closed, its deliveries end with this status, cause and error.
    closed_status outbox.ending,
    closed_cause text,
    closed_error text,
    probe_ids uuid[], -- deliveries that may go while it is closed; see outbox.may_probe
    CONSTRAINT limits_are_positive CHECK (max_in_flight > 0 AND rate_limit > 0),
    CONSTRAINT closed_with_a_cause CHECK ((closed_status IS NULL) = (closed_cause IS NULL))
);

INSERT INTO outbox.destination
SELECT
    e.id,
    'webhook_outbox',
    e.tenant,
    e.max_in_flight,
    e.rate_limit,
    '10 minutes',
    closed.*
FROM outbox.endpoint AS e
LEFT JOIN LATERAL (
    SELECT
        'cancelled'::outbox.ending,
        'endpoint_deleted',
        'the endpoint was deleted'
    WHERE e.deleted_at IS NOT NULL
    UNION ALL
    SELECT
        'dead',
        'endpoint_disabled',
        'the endpoint was disabled: ' || e.disabled_reason
    WHERE e.deleted_at IS NULL AND e.disabled_at IS NOT NULL
) AS closed ON TRUE;

INSERT INTO outbox.destination (id, role, tenant, max_in_flight, rate_limit, max_backoff)
SELECT
    g.id,
    'email_outbox',
    '',
    connections.value::integer,
    rate.value::integer,
    '30 seconds'
FROM outbox.gate AS g, outbox.setting AS connections, outbox.setting AS rate
WHERE
    g.id = '00000000-0000-0000-0000-000000000000'
    AND connections.name = 'email.connections'
    AND rate.name = 'email.rate_limit';

-- A destination's health and its place in the line. Dispatchers write it, under the role's lock.
CREATE TABLE outbox.destination_state (
    id uuid,
    version bigint DEFAULT 0, -- see outbox.state_of
    role outbox.channel NOT NULL,
    share integer NOT NULL DEFAULT 2, -- sends it may have in flight, if its limit allows
    in_flight integer NOT NULL DEFAULT 0,
    strikes integer NOT NULL DEFAULT 0, -- signs of overload since its last ordinary reply
    streak integer NOT NULL DEFAULT 0, -- successes in a row, up to outbox.most_ahead
    answer_ms integer, -- the mean time of the latest
    passed_claim bigint NOT NULL DEFAULT 0, -- the newest claim that has had a success
    turn bigint NOT NULL DEFAULT 0, -- the lowest in the line goes next
    wakes_at timestamptz, -- set while a back-off, the rate limit or a pause keeps it out of line
    blocked_until timestamptz NOT NULL DEFAULT '-infinity',
    paced_at timestamptz NOT NULL DEFAULT '-infinity', -- its latest send, for the rate limit
    answered_at timestamptz NOT NULL DEFAULT '-infinity',
    failing_since timestamptz,
    failed_at timestamptz,
    local_error_at timestamptz, -- when a dispatcher last could not even try
    backoff interval, -- set while it counts as down
    in_line boolean NOT NULL DEFAULT FALSE,
    lane_turns int8multirange NOT NULL DEFAULT '{}', -- where to look for its lanes
    tenant text NOT NULL,
    last_error text,
    local_error text,
    PRIMARY KEY (id, version),
    CONSTRAINT in_line_has_work CHECK (NOT in_line OR (wakes_at IS NULL AND lane_turns <> '{}'))
);

INSERT INTO outbox.destination_state (
    id, role, tenant, share, in_flight, strikes, backoff, blocked_until, paced_at, failing_since,
    failed_at, last_error
)
SELECT
    d.id,
    d.role,
    d.tenant,
    g.share,
    g.in_flight,
    g.strikes,
    g.backoff,
    g.blocked_until,
    g.paced_at,
    g.failing_since,
    g.failing_since,
    g.last_error
FROM outbox.destination AS d
INNER JOIN outbox.gate AS g ON d.id = g.id;

CREATE INDEX destination_by_turn ON outbox.destination_state (role, turn) WHERE in_line;
CREATE INDEX destination_by_tenant_turn ON outbox.destination_state (tenant, role, turn)
WHERE lane_turns <> '{}';
CREATE INDEX destination_by_waking ON outbox.destination_state (role, wakes_at)
WHERE wakes_at IS NOT NULL;

-- Every pause: of a role, of a tenant in it, or of a destination. The row stays when it ends.
ALTER TABLE outbox.pause RENAME TO old_pause;
ALTER INDEX outbox.pause_pkey RENAME TO old_pause_pkey;
CREATE TABLE outbox.pause (
    role text,
    scope text,
    subject text, -- '', the tenant, or the destination's id
    paused_at timestamptz,
    paused_by text,
    reason text,
    paused_in xid8, -- see outbox.await_claims
    resumed_at timestamptz,
    by_tenant boolean NOT NULL DEFAULT FALSE, -- made while outbox.tenant was set
    PRIMARY KEY (role, scope, subject),
    CONSTRAINT scope_is_known CHECK (scope IN ('role', 'tenant', 'destination')),
    CONSTRAINT subject_fits_scope CHECK ((scope = 'role') = (subject = '')),
    CONSTRAINT paused_or_resumed CHECK ((paused_at IS NULL) <> (resumed_at IS NULL))
);
CREATE INDEX pause_by_transaction ON outbox.pause (paused_in, role) WHERE paused_in IS NOT NULL;

INSERT INTO outbox.pause (role, scope, subject, paused_at, paused_by, reason)
SELECT
    role,
    CASE tenant WHEN '' THEN 'role' ELSE 'tenant' END,
    tenant,
    paused_at,
    paused_by,
    reason
FROM outbox.old_pause
UNION ALL
SELECT
    'webhook_outbox',
    'destination',
    id::text,
    paused_at,
    paused_by,
    pause_reason
FROM outbox.endpoint
WHERE paused_at IS NOT NULL AND deleted_at IS NULL;

-- Version 1 kept the end of a pause in the audit log alone.
INSERT INTO outbox.pause (role, scope, subject, resumed_at)
SELECT
    coalesce(detail ->> 'role', subject),
    CASE action WHEN 'leader_unpause' THEN 'role' ELSE 'tenant' END,
    CASE action WHEN 'leader_unpause' THEN '' ELSE subject END,
    max(at)
FROM outbox.audit
WHERE action IN ('leader_unpause', 'outbox_unpause_tenant')
GROUP BY 1, 2, 3
ON CONFLICT DO NOTHING;

INSERT INTO outbox.pause (role, scope, subject, resumed_at)
SELECT
    name,
    'role',
    '',
    '-infinity'
FROM outbox.role
WHERE slots IS NOT NULL
ON CONFLICT DO NOTHING;

-- The database in which a role was led; see the view outbox.held_copy. A restore loads tables in
-- the order of their names, so this one is there before any delivery is.
CREATE TABLE outbox.database_identity (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    role outbox.channel NOT NULL,
    database_oid oid NOT NULL,
    table_oid oid NOT NULL,
    written_in xid,
    written_at timestamptz NOT NULL DEFAULT clock_timestamp()
);
INSERT INTO outbox.database_identity (role, database_oid, table_oid)
SELECT
    r.name::outbox.channel,
    d.oid,
    'outbox.database_identity'::regclass
FROM outbox.role AS r, pg_database AS d
WHERE r.slots IS NULL AND d.datname = current_database() AND EXISTS (
    SELECT 1 FROM outbox.role AS led
    WHERE led.slots IS NULL AND led.last_token > 0
);
UPDATE outbox.database_identity SET written_in = xmin;

-- An ordering group has no delivery before from_seq, by its newest row here. This is only a
-- short cut past dead rows, and is forgotten after a minute.
CREATE TABLE outbox.ordering_start (
    ordering_group uuid,
    noted_at timestamptz,
    from_seq bigint NOT NULL,
    PRIMARY KEY (ordering_group, noted_at)
);
-- Every row is in it, but only a query that says so can use it. A look-up by group would otherwise
-- walk it for the order.
CREATE INDEX ordering_start_by_age ON outbox.ordering_start (noted_at) WHERE from_seq > 0;

-- How far the sweep has come. It has one row at most.
CREATE TABLE outbox.sweep (
    id integer PRIMARY KEY DEFAULT 1 CONSTRAINT has_one_row CHECK (id = 1),
    next_at timestamptz NOT NULL DEFAULT '-infinity',
    after_lane uuid,
    after_delivery uuid,
    after_destination uuid,
    forgotten_upto timestamptz NOT NULL DEFAULT 'epoch',
    repairs bigint NOT NULL DEFAULT 0,
    last_repair_at timestamptz,
    last_repair text
);

-- Trouble that has been logged, and whose end has not.
CREATE TABLE outbox.alarm (
    subject uuid PRIMARY KEY, -- a destination, or the hash of a role for its dead letters
    raised_at timestamptz NOT NULL DEFAULT clock_timestamp()
);

-- What a disabled endpoint missed becomes a delivery that has ended as unrouted.
CREATE TABLE outbox.missed_delivery AS
SELECT
    gap.*,
    m.created_at,
    -- The first half of its message's id, so that it sorts by time as other ids do.
    (left(m.id::text, 19) || right(gen_random_uuid()::text, 17))::uuid AS id
FROM outbox.missed AS gap
INNER JOIN outbox.message AS m ON gap.message_id = m.id;

INSERT INTO outbox.finished (id, message_id, gate_id, finished_at, role, status)
SELECT
    id,
    message_id,
    endpoint_id,
    created_at,
    'webhook_outbox',
    'unrouted'
FROM outbox.missed_delivery;

DELETE FROM outbox.finished AS f
USING outbox.missed_delivery AS gap
WHERE f.message_id = gap.message_id AND f.status = 'unrouted' AND f.gate_id IS NULL;

-- A URL's path and query can hold a token.
UPDATE outbox.audit
SET
    detail = detail - 'url'
    || jsonb_build_object('host', substring(detail ->> 'url', '^https?://([^/?]*)'))
WHERE detail ? 'url';

-- Two more access levels.
ALTER TABLE outbox.access ADD COLUMN tenant boolean, ADD COLUMN support boolean;

-- A suppression with a category stops only email of that category.
ALTER TABLE outbox.suppression
ADD COLUMN category text NOT NULL DEFAULT '', -- '' for every email
ADD COLUMN bounce_id uuid, -- the delivery whose bounce is the only ground for it
DROP CONSTRAINT suppression_pkey,
ADD PRIMARY KEY (address, tenant, category);

-- What an email's enqueue chose. An email that chose none of it has no row.
CREATE TABLE outbox.email_option (
    message_id uuid PRIMARY KEY,
    keep_body boolean NOT NULL,
    category text,
    relay text,
    header_id text -- a raw message's Message-ID, without its brackets
);
CREATE INDEX email_by_header_id ON outbox.email_option (header_id) WHERE header_id IS NOT NULL;

-- What a provider said of an email, once for each recipient and kind.
CREATE TABLE outbox.report (
    message_id uuid,
    recipient text, -- spelled as in the delivery
    kind text,
    reported_at timestamptz NOT NULL,
    detail text,
    PRIMARY KEY (message_id, recipient, kind),
    CONSTRAINT kind_is_known CHECK (kind IN ('deferred', 'delivered', 'bounced', 'complained'))
);

-- A report that may have overtaken the relay's reply, in which the provider's id comes.
CREATE TABLE outbox.early_report (
    address text,
    ids text[],
    kind text,
    received_at timestamptz NOT NULL,
    check_at timestamptz NOT NULL,
    tenant text,
    detail text,
    PRIMARY KEY (address, ids, kind)
);
CREATE INDEX early_report_by_check ON outbox.early_report (check_at);

-- Each address of each email, in lower case, to find the email by.
CREATE TABLE outbox.recipient AS
SELECT DISTINCT
    d.message_id,
    CASE
        WHEN octet_length(address) = length(address) THEN lower(address COLLATE "C")
        ELSE lower(address COLLATE outbox.unicode) COLLATE "C"
    END AS address
FROM (
    SELECT
        message_id,
        recipients
    FROM outbox.delivery
    UNION ALL
    SELECT
        message_id,
        recipients
    FROM outbox.finished
) AS d
CROSS JOIN unnest(d.recipients) AS address
WHERE d.recipients IS NOT NULL AND address IS NOT NULL;
ALTER TABLE outbox.recipient
ALTER COLUMN address TYPE text COLLATE "default",
ADD PRIMARY KEY (message_id, address);
CREATE INDEX recipient_by_address ON outbox.recipient (address, message_id);
CREATE TABLE outbox.recipients_copied AS SELECT now() AS at;
