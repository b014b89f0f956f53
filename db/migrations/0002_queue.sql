-- Producers wait while this runs, so nothing here reads a large table.

-- The first claim finds every pending delivery, and makes the lanes again.
DROP FUNCTION IF EXISTS outbox.heed_nudges, outbox.notice_arrivals, outbox.open_lanes,
outbox.prepare_claim, outbox.rotate_lanes, outbox.wake_due, outbox.note_failure;
DROP TABLE outbox.old_pause, outbox.gate, outbox.lane, outbox.scheduler;
DROP TABLE outbox.nudge;
DROP SEQUENCE outbox.webhook_bell, outbox.email_bell;

-- Tools that copy sequences to a new cluster find them through their columns.
ALTER SEQUENCE outbox.message_seq OWNED BY outbox.message.seq;

ALTER TABLE outbox.delivery RENAME gate_id TO destination_id;
ALTER TABLE outbox.delivery RENAME chain TO ordering_group;
ALTER INDEX outbox.delivery_by_chain RENAME TO delivery_by_ordering_group;
DROP INDEX outbox.delivery_by_arrival;
ALTER TABLE outbox.delivery
ADD COLUMN home_id uuid, -- its own destination, while it is lent to another
ADD CONSTRAINT claimed_is_ready CHECK (claim_id IS NULL OR state = 'ready') NOT VALID,
ADD CONSTRAINT behind_has_group CHECK (state <> 'behind' OR ordering_group IS NOT NULL) NOT VALID;

ALTER TABLE outbox.finished RENAME gate_id TO destination_id;
ALTER TABLE outbox.finished ADD COLUMN home_id uuid; -- as in delivery
ALTER INDEX outbox.dead_by_gate RENAME TO dead_by_destination;

-- A replica's sequence lags behind rows that still come from the old primary.
ALTER TABLE outbox.tally
DROP COLUMN id,
ADD COLUMN id uuid NOT NULL DEFAULT gen_random_uuid(),
ADD PRIMARY KEY (at, id);
-- A row with no status counts a failed attempt.
ALTER TABLE outbox.tally
ALTER COLUMN status DROP NOT NULL,
ADD COLUMN outcome text, -- of that attempt
ADD COLUMN bucket smallint, -- how long since the enqueue; see outbox.delay_buckets
ADD COLUMN seconds float8; -- the sum of those times
CREATE INDEX tally_of_dead ON outbox.tally (role, at) WHERE status = 'dead' AND seconds IS NOT NULL;
ALTER TABLE outbox.cancellation
DROP COLUMN id,
ADD COLUMN noted_at timestamptz NOT NULL DEFAULT clock_timestamp(),
ADD COLUMN id uuid NOT NULL DEFAULT gen_random_uuid(),
ADD PRIMARY KEY (noted_at, id);

DROP TRIGGER IF EXISTS await_claims ON outbox.endpoint;
DROP INDEX outbox.endpoint_by_namesake;
ALTER TABLE outbox.endpoint
DROP COLUMN max_in_flight,
DROP COLUMN rate_limit,
DROP COLUMN paused_at,
DROP COLUMN paused_by,
DROP COLUMN pause_reason,
ALTER COLUMN url DROP NOT NULL; -- a deleted endpoint's is pruned
CREATE INDEX endpoint_to_prune ON outbox.endpoint (deleted_at)
WHERE deleted_at IS NOT NULL AND url IS NOT NULL;
CREATE INDEX deleted_endpoint_by_tenant ON outbox.endpoint (tenant) WHERE deleted_at IS NOT NULL;

-- pg_restore --clean locks both tables to drop a foreign key, and can deadlock with a dispatcher.
ALTER TABLE outbox.lease ADD COLUMN environment text, DROP CONSTRAINT lease_role_fkey;

-- Ready deliveries that go in the order of enqueue: one tenant's, of one priority, to one
-- destination. The row exists only while there are some.
CREATE TABLE outbox.lane (
    id uuid,
    turn bigint, -- see outbox.lane_turn
    destination_id uuid NOT NULL,
    role outbox.channel NOT NULL,
    priority outbox.priority NOT NULL,
    held_until timestamptz, -- infinity while its tenant is paused or crowds a dispatcher
    tenant text NOT NULL,
    seqs int8multirange NOT NULL, -- where to look for its deliveries
    PRIMARY KEY (id, turn)
);
CREATE INDEX lane_by_turn ON outbox.lane (destination_id, turn) WHERE held_until IS NULL;
CREATE INDEX lane_held ON outbox.lane (role, held_until, tenant) WHERE held_until IS NOT NULL;

-- How a destination gets OAuth tokens. `id` is new whenever an operator changes any of it.
CREATE TABLE outbox.oauth_client (
    destination_id uuid PRIMARY KEY,
    id uuid NOT NULL UNIQUE DEFAULT gen_random_uuid(),
    token_url text NOT NULL,
    client_id text NOT NULL,
    client_secret text NOT NULL,
    scope text,
    refresh_token text
);

-- An email destination. The relay `default` has a row only once it has been changed.
CREATE TABLE outbox.relay (
    id uuid PRIMARY KEY,
    name text NOT NULL, -- lower case
    tenant text NOT NULL, -- '' if all tenants share it
    url text, -- without its login; NULL if the dispatcher's environment has it
    username text,
    password text,
    fallback_id uuid,
    login_changed_at timestamptz, -- or its URL
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    deleted_at timestamptz, -- the row stays, for history and for producers that commit late
    CONSTRAINT tenants_relay_has_url CHECK (tenant = '' OR num_nonnulls(url, deleted_at) > 0)
);
CREATE UNIQUE INDEX relay_by_name ON outbox.relay (name, tenant) WHERE deleted_at IS NULL;
CREATE INDEX relay_by_tenant ON outbox.relay (tenant, created_at) WHERE deleted_at IS NULL;
CREATE INDEX relay_by_fallback ON outbox.relay (fallback_id) WHERE fallback_id IS NOT NULL;

ALTER TABLE outbox.destination
ADD COLUMN has_many_lanes boolean NOT NULL DEFAULT FALSE, -- as every shared one has
ADD COLUMN successor_id uuid; -- where a replay goes, once it is closed for good

-- A relay that is down and has a fallback, with the deliveries that it has lent.
CREATE TABLE outbox.diversion (
    relay_id uuid PRIMARY KEY,
    is_shared boolean NOT NULL,
    delivery_ids uuid[] NOT NULL DEFAULT '{}'
);
CREATE INDEX diversion_of_shared ON outbox.diversion (relay_id) WHERE is_shared;

-- A relay's recent refusals in one wording; see outbox.weigh_refusal.
CREATE TABLE outbox.refusal (
    relay_id uuid,
    wording text,
    state text NOT NULL,
    is_shared boolean NOT NULL,
    is_relays boolean NOT NULL, -- an email that was refused so has passed later
    refusals integer NOT NULL, -- in the state `own`, since it began
    most_own integer NOT NULL, -- how many that state may end before the relay is tested again
    since timestamptz NOT NULL, -- the last success, or the start of the testing
    last_at timestamptz NOT NULL,
    probe_at timestamptz, -- when the next round of probes is to be lined up
    other_id uuid, -- the second probe of this round
    other_passed_at timestamptz,
    unrelated text[] NOT NULL, -- the messages and addresses that have been counted
    blamed_ids uuid[] NOT NULL, -- those that spent an attempt while it was counting
    refunded_ids uuid[] NOT NULL, -- those of them that another wording has brought back
    refused_ids uuid[] NOT NULL, -- some of those that were put back
    seen text[] NOT NULL, -- traits that any of them had
    common text[], -- traits that all of them had
    PRIMARY KEY (relay_id, wording),
    CONSTRAINT state_is_known CHECK (state IN ('counting', 'testing', 'down', 'own'))
);
CREATE INDEX refusal_by_probe ON outbox.refusal (probe_at) WHERE probe_at IS NOT NULL;
CREATE INDEX refusal_by_age ON outbox.refusal (last_at);
CREATE INDEX refusal_with_blamed ON outbox.refusal (relay_id, last_at) WHERE blamed_ids <> '{}';

-- A relay that failed when a dispatcher tried it with no email. It changes no schedule.
CREATE TABLE outbox.failed_try (
    relay_id uuid PRIMARY KEY,
    tried_at timestamptz NOT NULL,
    error text NOT NULL
);

-- A stretch of the index delivery_by_transaction.
CREATE TYPE outbox.span AS (
    from_xid xid8, from_lane uuid, from_state outbox.state, from_seq bigint, upto_xid xid8
);

-- Deliveries for outbox.open_lanes to put in a lane.
CREATE TYPE outbox.arrival AS (
    lane_id uuid,
    destination_id uuid,
    tenant text,
    priority outbox.priority,
    seqs int8multirange,
    is_small boolean
);

-- The leader that is claiming. `sending_to` has a destination for each of its sends, and is NULL
-- unless it divides their limits with other leaders.
CREATE TYPE outbox.claimer AS (ahead boolean, leaders integer, rank integer, sending_to uuid []);

-- A claim's visit to a lane, or to a destination that could send nothing.
CREATE TYPE outbox.visit AS (
    destination_id uuid,
    free integer,
    wakes_at timestamptz,
    spacing float8,
    lane_id uuid,
    lane_place tid,
    held_until timestamptz,
    sends integer
);

-- What a role's claims remember from one to the next.
CREATE TABLE outbox.scheduler (
    role outbox.channel,
    version bigint, -- see outbox.scheduler_of
    identity_id uuid NOT NULL, -- transaction ids mean nothing in another database
    turn bigint NOT NULL, -- no destination in the line has a turn below this one less 1
    wakes_at timestamptz NOT NULL, -- nothing that waits is due before this
    nudges_from xid8, -- set while nudges are left over
    next_backlog_at timestamptz NOT NULL,
    roomy_at timestamptz NOT NULL, -- the latest claim by a dispatcher at most half full
    last_arrival_at timestamptz NOT NULL,
    last_overlap_at timestamptz NOT NULL, -- an arrival while other transactions were writing
    has_more boolean NOT NULL, -- another claim at once would have work to do
    unseen int8multirange NOT NULL, -- transactions whose deliveries are still to be noticed
    backlog outbox.span[] NOT NULL, -- arrivals that were too many for one claim
    held_tenants text[] NOT NULL, -- tenants whose held lanes are to be let go
    PRIMARY KEY (role, version)
);

-- Asks the next claim to look again at a destination, a tenant or an ordering group.
CREATE TABLE outbox.nudge (
    role outbox.channel,
    made_in xid8 DEFAULT pg_current_xact_id(),
    id uuid DEFAULT gen_random_uuid(),
    destination_id uuid,
    tenant text,
    ordering_group uuid,
    seq bigint,
    PRIMARY KEY (role, made_in, id),
    CONSTRAINT one_subject CHECK (num_nonnulls(destination_id, tenant, ordering_group) = 1)
);

DO $$
DECLARE
    name text;
BEGIN
    FOREACH name IN ARRAY ARRAY['destination_state', 'lane', 'scheduler', 'nudge', 'ordering_start']
    LOOP
        EXECUTE format(
            'ALTER TABLE outbox.%I SET (vacuum_truncate = off, vacuum_index_cleanup = on,
                autovacuum_vacuum_threshold = 1000, autovacuum_vacuum_scale_factor = 0.02)', name);
    END LOOP;
END
$$;

-- A producer's call that is waiting for this upgrade goes on with version 1's code, and reaches
-- these next. They are dropped with the rest of that code, once such calls have ended.
CREATE OR REPLACE FUNCTION outbox.route(m outbox.message)
RETURNS uuid LANGUAGE plpgsql AS 'BEGIN RETURN outbox.route_event(m); END';

CREATE OR REPLACE FUNCTION outbox.queue(
    m outbox.message, gate uuid, recipients text[] DEFAULT NULL, delivery_id uuid DEFAULT NULL,
    attempts integer DEFAULT 0
)
RETURNS uuid LANGUAGE plpgsql AS $$
BEGIN
    PERFORM outbox.add_deliveries(m, ARRAY[gate], m.role = 'email_outbox', recipients);
    RETURN NULL;
END
$$;

CREATE OR REPLACE FUNCTION outbox.forget_missed(message_ids uuid[])
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM outbox.cancel(ARRAY(
        SELECT d.id FROM outbox.any_delivery AS d
        WHERE d.message_id = ANY (message_ids) AND d.status = 'unrouted' AND d.can_cancel));
END
$$;

ALTER TABLE outbox.endpoint
ADD COLUMN description text,
ADD COLUMN signing text NOT NULL DEFAULT 'standard', -- see the view outbox.signing_scheme
ADD COLUMN signature_header text, -- in place of the scheme's own
ADD COLUMN client_cert text, -- with its key
ADD COLUMN ca_cert text,
ADD COLUMN has_oauth boolean NOT NULL DEFAULT FALSE, -- a row in oauth_client
ADD COLUMN secrets_replaced_at timestamptz; -- its credentials or headers; see outbox.secrets_sent

-- A backfill that has not yet seen the last of what its endpoint missed; see outbox.webhook_steer.
CREATE TABLE outbox.backfill (
    endpoint_id uuid,
    id uuid DEFAULT gen_random_uuid(),
    since timestamptz NOT NULL,
    began_at timestamptz NOT NULL DEFAULT transaction_timestamp(),
    noticed_at timestamptz,
    next_at timestamptz NOT NULL DEFAULT transaction_timestamp(),
    PRIMARY KEY (endpoint_id, id)
);
CREATE INDEX backfill_by_next ON outbox.backfill (next_at);

-- What webhook_row_event reads from a row. `data` is a JSON object.
CREATE TYPE outbox.row_image AS (tenant text, ordering_key text, data text);

-- A call of outbox_erase. The row is deleted as its transaction commits, so nobody else sees it.
CREATE TABLE outbox.erasure (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    tenant text,
    address text,
    destination_ids uuid[] NOT NULL DEFAULT '{}', -- the tenant's own
    busy_ids uuid[] NOT NULL DEFAULT '{}', -- messages that were being sent
    -- The commit searches the outbox's own events and the audit log again, from these on.
    event_id uuid NOT NULL DEFAULT '00000000-0000-0000-0000-000000000000',
    audit_id bigint NOT NULL DEFAULT 0,
    CONSTRAINT one_subject CHECK (num_nonnulls(tenant, address) = 1)
);
