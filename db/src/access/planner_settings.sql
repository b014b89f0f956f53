-- A queue swings between empty and huge faster than its statistics, and a plan cached while it
-- was empty would scan it when full. So the functions that work on it are `pinned`: left one way
-- to run each query, nested loops over indexes, planned once. The helpers they call inherit this.
-- Those that are `indexed` only look up a few rows, by the one index that fits.
--
-- Two idioms in the queries serve the same end. A LATERAL subquery with LIMIT or OFFSET fixes the
-- join order. `x.id = ANY (ARRAY[y.id])` does so in an UPDATE or DELETE, where a plain equality
-- would let the planner walk the whole of x's index. ANY is safe only on an index's first column.
-- test_cached_plans.py checks the outcome. A third only saves time: an unnest that runs for each
-- row stands in a select list, since in FROM it would set up a store of rows each time.
CREATE OR REPLACE FUNCTION outbox.planner_settings(plans text)
RETURNS text LANGUAGE sql IMMUTABLE AS $$
    SELECT 'SET jit = off ' || CASE plans
        WHEN 'pinned' THEN
            'SET plan_cache_mode = force_generic_plan SET enable_seqscan = off '
            'SET enable_bitmapscan = off SET enable_sort = off SET enable_hashjoin = off '
            'SET enable_mergejoin = off SET enable_memoize = off '
            'SET max_parallel_workers_per_gather = 0'
        WHEN 'indexed' THEN 'SET enable_seqscan = off'
        ELSE ''
    END
$$;
