-- How far the watch has followed each agent, and what it has had to tell.

CREATE TABLE watch_cursors (
    agent_id TEXT PRIMARY KEY REFERENCES agents (id) ON DELETE CASCADE,
    -- JSON: its counters, its key's nonce, and the alarms whose freeze isn't confirmed.
    cursor   TEXT NOT NULL
) STRICT;

CREATE TABLE alarms (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    agent_id TEXT NOT NULL REFERENCES agents (id) ON DELETE CASCADE,
    -- In seconds.
    at       INTEGER NOT NULL,
    tripwire TEXT NOT NULL,
    -- What the agent did, and in a sentence what became of it. A slow freeze adds a second row.
    what     TEXT NOT NULL,
    outcome  TEXT NOT NULL,
    frozen   INTEGER NOT NULL,
    told     INTEGER NOT NULL DEFAULT 0
) STRICT;

CREATE INDEX alarms_by_time ON alarms (at);
