-- What agents say that their actions are for. It is their own text, and may arrive before the action is read.
CREATE TABLE memos (
    agent_id TEXT NOT NULL REFERENCES agents (id) ON DELETE CASCADE,
    hash     TEXT NOT NULL,
    -- Among the agent's actions in that transaction, from zero.
    position INTEGER NOT NULL,
    text     TEXT NOT NULL,
    PRIMARY KEY (agent_id, hash, position)
) STRICT;

ALTER TABLE holds ADD COLUMN memo TEXT;
-- Whether it asks for its party to be made a recipient, and not for one action. Its amount is then zero.
ALTER TABLE holds ADD COLUMN adds_payee INTEGER NOT NULL DEFAULT 0;
