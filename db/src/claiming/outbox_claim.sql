CREATE OR REPLACE FUNCTION outbox.outbox_claim(
    role text, token bigint, max_rows integer DEFAULT 100, max_bytes bigint DEFAULT 33554432,
    load float8 DEFAULT 0, tenant_loads jsonb DEFAULT NULL, ahead boolean DEFAULT FALSE
)
RETURNS TABLE (
    delivery_id uuid, message_id uuid, claim bigint, size integer, tenant text, url text,
    secrets text, headers text, recipients text[], body varchar, options text
)
LANGUAGE plpgsql AS $$
#variable_conflict use_variable
DECLARE
    channel outbox.channel := outbox.checked_channel(role);
    t timestamptz;
    prepared record;
    s outbox.scheduler;
    crowding text[] := '{}';
    noticed record;
    picked record;
    places tid[];
    walks boolean;
    withheld uuid[];
    first_turn bigint;
    turn_before bigint;
BEGIN
    IF (max_rows BETWEEN 0 AND 1000 AND max_bytes >= 0 AND load BETWEEN 0 AND 1) IS NOT TRUE THEN
        PERFORM outbox.fail('OB304',
            format('cannot claim %L rows and %L bytes at load %L', max_rows, max_bytes, load),
            'Give 0 to 1000 rows, 0 or more bytes, and a load from 0 to 1.');
    END IF;
    PERFORM outbox.lock_role(channel);
    t := clock_timestamp();
    prepared := outbox.prepare_claim(channel, token);
    IF prepared.holder IS NULL THEN
        RETURN;
    ELSIF outbox.is_crowded(load) THEN
        crowding := outbox.crowding_tenants(tenant_loads, load);
        -- In small steps, so that a tenant is seen to crowd before it is too late.
        max_rows := least(max_rows, 1 + max_rows * 2 * (1 - load));
    ELSIF max_rows > 100 THEN
        -- Whole shares must not go far past the half: the rest is for one send each, if many hang.
        max_rows := least(max_rows, 100 + max_rows * 5 * (1 - 2 * load));
    END IF;

    noticed := outbox.notice_arrivals(prepared.s, t, max_rows, max_bytes, may_claim => NOT (
        outbox.is_crowded(load) OR prepared.withholds OR prepared.steers OR prepared.divides));
    s := noticed.s;
    IF NOT s.held_tenants <@ crowding THEN
        s := outbox.release_tenants(s, crowding, t);
    END IF;
    IF prepared.steers THEN
        s := outbox.channel_steer(s, t);
    END IF;

    -- Merely starting the walk would be most of an idle claim's cost.
    turn_before := s.turn;
    first_turn := outbox.first_turn(channel, turn_before);
    walks := first_turn < outbox.end_of_line(turn_before, load) AND noticed.max_rows > 0;
    IF walks THEN
        picked := outbox.pick(s, t, noticed.max_rows, noticed.max_bytes, load, crowding,
            CASE WHEN prepared.has_suspects THEN outbox.next_suspect(s, t) END,
            CASE WHEN prepared.divides
                THEN outbox.claimer_of(channel, token, prepared.holder, ahead) END);
        IF picked.unsendable IS NOT NULL THEN
            PERFORM outbox.finish_unsendable(picked.unsendable, t);
        END IF;
        IF prepared.withholds THEN
            withheld := outbox.channel_withhold(channel, picked.ids);
        END IF;
        IF withheld IS NOT NULL THEN
            SELECT * INTO picked.places, picked.visits FROM outbox.without_withheld(
                withheld, picked.ids, picked.lane_ids, picked.places, picked.visits);
        END IF;
        places := picked.places;
    END IF;

    IF places IS NOT NULL OR noticed.at_once IS NOT NULL THEN
        RETURN QUERY
        SELECT * FROM outbox.hand_out(channel, prepared.holder, places, noticed.at_once, t);
        s.roomy_at := CASE WHEN outbox.is_crowded(load) THEN s.roomy_at ELSE t END;
    END IF;

    IF walks THEN
        s := outbox.end_turns(s, picked.visits, t, outbox.is_crowded(load));
        IF outbox.is_crowded(load) THEN
            s := outbox.hold_crowding(s, picked.visits, turn_before, t, crowding);
        END IF;
        -- The scheduler's turn moves on past those that have been served, so that no later walk
        -- reads their dead rows. A walk starts one before it, where newcomers join: hence the 2.
        first_turn := outbox.first_turn(channel, turn_before);
        s.turn := greatest(turn_before, least(s.turn + 2, first_turn));
    END IF;

    s.has_more := s.backlog <> '{}' OR s.nudges_from IS NOT NULL OR NOT s.held_tenants <@ crowding
        OR (first_turn < outbox.end_of_line(s.turn, load)) IS TRUE;
    IF s IS DISTINCT FROM prepared.saved THEN
        PERFORM outbox.save_scheduler(s);
    END IF;
END
$$;

COMMENT ON FUNCTION outbox.outbox_claim IS
'Hands the leader deliveries to send now, fairly and within every limit. Returns one row for each.

A claim lasts as long as its holder''s lease. A stale token is an error; a paused role gives no
rows. A NULL body comes from outbox_bodies.

role: One from outbox_status.
token: From leader_acquire.
max_rows: How many sends you can start now, up to 1,000.
max_bytes: The claim stops with the body that reaches this many bytes.
load: How full you are, from 0 to 1. Above a half, each destination''s share shrinks.
tenant_loads: An object of how much of that each tenant holds, so that none can take it all.
ahead: You can hold a row until a send ends. A quick destination then gets more than its limit.

Example: SELECT c.* FROM outbox_status, outbox_claim(role, leader_acquire(role, ''me'')) AS c;';
