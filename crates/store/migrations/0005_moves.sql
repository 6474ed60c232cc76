-- The account that an agent had before it moved to newer contracts. Its rows stay in activity, where the source of each
-- of the new account's logs ends in " successor".

CREATE TABLE moves (
    agent_id      TEXT PRIMARY KEY REFERENCES agents (id) ON DELETE CASCADE,
    account       TEXT NOT NULL,
    deployment    TEXT NOT NULL,
    noted_at      TEXT NOT NULL,
    -- As in agents and histories, for that account.
    indexed_to    TEXT,
    created_block INTEGER,
    coverage      TEXT
) STRICT;
