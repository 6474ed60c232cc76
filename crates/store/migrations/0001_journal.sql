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
    network     TEXT NOT NULL,
    owner       TEXT NOT NULL REFERENCES owners (address),
    account     TEXT NOT NULL,
    signer      TEXT NOT NULL,
    -- Whether the agent brought its own key, which the app then never had.
    own_key     INTEGER NOT NULL,
    route       TEXT NOT NULL,
    gateway_url TEXT NOT NULL,
    created_at  TEXT NOT NULL,
    -- Both are null until the account has been seen on the chain.
    read_at     TEXT,
    summary     TEXT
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
    -- JSON: a call, or a handoff to sign.
    intent   TEXT NOT NULL,
    -- A signed transaction or a signature. Written once, before it leaves the computer.
    signed   BLOB,
    done_at  TEXT,
    PRIMARY KEY (order_id, position)
) STRICT;

CREATE TABLE attempts (
    order_id TEXT NOT NULL,
    position INTEGER NOT NULL,
    sent_at  TEXT NOT NULL,
    error    TEXT,
    FOREIGN KEY (order_id, position) REFERENCES steps (order_id, position)
) STRICT;

CREATE TABLE handoffs (
    runtime_key_sha256 TEXT PRIMARY KEY,
    agent_id           TEXT NOT NULL REFERENCES agents (id),
    path               TEXT NOT NULL,
    saved_at           TEXT NOT NULL
) STRICT;

CREATE TABLE holds (
    id       TEXT PRIMARY KEY,
    agent_id TEXT NOT NULL REFERENCES agents (id),
    -- As the account itself decoded the agent's request.
    asset    TEXT NOT NULL,
    amount   TEXT NOT NULL,
    party    TEXT NOT NULL,
    state    TEXT NOT NULL CHECK (state IN ('waiting', 'approved', 'rejected')),
    filed_at TEXT NOT NULL
) STRICT;

CREATE TABLE draft (
    id      INTEGER PRIMARY KEY CHECK (id = 1),
    answers TEXT NOT NULL
) STRICT;
