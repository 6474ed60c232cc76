-- How much of each account's history is in activity. An agent from before this table has only indexed_to.

CREATE TABLE histories (
    agent_id      TEXT PRIMARY KEY REFERENCES agents (id) ON DELETE CASCADE,
    -- The block that created its account.
    created_block INTEGER,
    -- JSON: the account's counters at the latest look, and the blocks that they don't confirm. Every other block
    -- up to that look is read, or proven empty.
    coverage      TEXT
) STRICT;

CREATE INDEX order_agents_by_agent ON order_agents (agent_id);
