-- The chain is the truth. This is a journal, a cache and the owner's labels; it holds no secret.
-- Addresses are checksummed, and times are RFC 3339 in UTC.

CREATE TABLE owners (
    address     TEXT PRIMARY KEY,
    model       TEXT NOT NULL,
    path        TEXT NOT NULL,
    enrolled_at TEXT NOT NULL
) STRICT;

CREATE TABLE agents (
    id          TEXT PRIMARY KEY,
    name        TEXT NOT NULL UNIQUE COLLATE NOCASE,
    note        TEXT NOT NULL DEFAULT '',
    network     TEXT NOT NULL,
    -- Not enrolled on a computer that only watches.
    owner       TEXT NOT NULL,
    account     TEXT NOT NULL,
    signer      TEXT NOT NULL,
    -- Whether the key is the agent's own, which this computer never had.
    own_key     INTEGER NOT NULL,
    route       TEXT NOT NULL,
    gateway_url TEXT NOT NULL,
    created_at  TEXT NOT NULL,
    -- Both are null until the account has been seen on the chain.
    read_at     TEXT,
    summary     TEXT,
    -- JSON, or null for none.
    tripwires   TEXT,
    watched_at  TEXT,
    UNIQUE (network, account)
) STRICT;

-- Keys that were rotated out, and may still hold gas.
CREATE TABLE old_keys (
    agent_id TEXT NOT NULL REFERENCES agents (id) ON DELETE CASCADE,
    address  TEXT NOT NULL,
    PRIMARY KEY (agent_id, address)
) STRICT;

CREATE TABLE orders (
    id          TEXT PRIMARY KEY,
    kind        TEXT NOT NULL,
    -- A hash of the request, so that asking again resumes instead of repeating.
    fingerprint TEXT NOT NULL,
    title       TEXT NOT NULL,
    network     TEXT NOT NULL,
    owner       TEXT NOT NULL REFERENCES owners (address),
    state       TEXT NOT NULL CHECK (state IN ('open', 'done', 'failed', 'discarded')),
    -- How often steps were made unsigned again. What was signed before may still be out there.
    restarts    INTEGER NOT NULL DEFAULT 0,
    created_at  TEXT NOT NULL
) STRICT;

CREATE INDEX orders_by_state ON orders (state);
CREATE INDEX orders_by_fingerprint ON orders (fingerprint);

CREATE TABLE order_agents (
    order_id TEXT NOT NULL REFERENCES orders (id),
    agent_id TEXT NOT NULL REFERENCES agents (id) ON DELETE CASCADE,
    PRIMARY KEY (order_id, agent_id)
) STRICT;

CREATE TABLE steps (
    order_id TEXT NOT NULL REFERENCES orders (id),
    position INTEGER NOT NULL,
    -- JSON: a call, a statement, or a handoff to sign.
    intent   TEXT NOT NULL,
    -- A signed transaction or a signature, written before it leaves the computer.
    signed   BLOB,
    done_at  TEXT,
    -- Where its transaction was mined, which tells a reorg from a node that lags.
    block    INTEGER,
    PRIMARY KEY (order_id, position)
) STRICT;

CREATE INDEX steps_by_time ON steps (done_at);

-- A step's earlier transactions with the same nonce, any of which may be the one that is mined.
CREATE TABLE replaced (
    order_id TEXT NOT NULL,
    position INTEGER NOT NULL,
    signed   BLOB NOT NULL,
    FOREIGN KEY (order_id, position) REFERENCES steps (order_id, position)
) STRICT;

CREATE TABLE attempts (
    order_id TEXT NOT NULL,
    position INTEGER NOT NULL,
    hash     TEXT NOT NULL,
    sent_at  TEXT NOT NULL,
    error    TEXT,
    FOREIGN KEY (order_id, position) REFERENCES steps (order_id, position)
) STRICT;

-- Freezes, noted afterwards where the database allowed it.
CREATE TABLE stops (
    network  TEXT NOT NULL,
    owner    TEXT NOT NULL,
    hash     TEXT NOT NULL,
    noted_at TEXT NOT NULL
) STRICT;

CREATE TABLE handoffs (
    runtime_key_sha256 TEXT PRIMARY KEY,
    agent_id           TEXT NOT NULL REFERENCES agents (id) ON DELETE CASCADE,
    signer             TEXT NOT NULL,
    path               TEXT NOT NULL,
    saved_at           TEXT NOT NULL
) STRICT;

CREATE TABLE holds (
    id       TEXT PRIMARY KEY,
    agent_id TEXT NOT NULL REFERENCES agents (id) ON DELETE CASCADE,
    -- As the account itself decoded the agent's request.
    asset    TEXT NOT NULL,
    amount   TEXT NOT NULL,
    party    TEXT NOT NULL,
    state    TEXT NOT NULL CHECK (state IN ('waiting', 'approved', 'rejected')),
    filed_at TEXT NOT NULL
) STRICT;

CREATE TABLE contacts (
    address TEXT PRIMARY KEY,
    label   TEXT NOT NULL
) STRICT;

CREATE TABLE draft (
    id      INTEGER PRIMARY KEY CHECK (id = 1),
    answers TEXT NOT NULL
) STRICT;
