-- The chain is the truth. This is a journal, a cache and the owner's labels; it holds no secret.
-- Addresses are checksummed, and times are RFC 3339 in UTC.

CREATE TABLE owners (
    address     TEXT PRIMARY KEY,
    model       TEXT NOT NULL,
    path        TEXT NOT NULL,
    enrolled_at TEXT NOT NULL
) STRICT;

-- Addresses that several agents may pay, as a JSON array.
CREATE TABLE recipient_lists (
    name      TEXT PRIMARY KEY COLLATE NOCASE,
    addresses TEXT NOT NULL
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
    -- JSON: its state, balances and gas at read_at.
    last_known  TEXT,
    -- JSON, or null for none.
    tripwires   TEXT,
    watched_at  TEXT,
    -- Whether our copy of its key stays once the agent has shown that it holds it.
    keep_key    INTEGER NOT NULL,
    on_server   INTEGER NOT NULL,
    -- The latest key that the agent has shown that it holds.
    proven_key  TEXT,
    proven_at   TEXT,
    list        TEXT REFERENCES recipient_lists (name) ON DELETE SET NULL,
    -- JSON: the block up to which its events are in activity.
    indexed_to  TEXT,
    -- JSON, for an agent on another system: its kind, and what only that kind has.
    elsewhere   TEXT
) STRICT;

-- A policy file has no account, and nor has a hosted agent until the service has made it.
CREATE UNIQUE INDEX agents_by_account ON agents (network, account)
    WHERE account != '0x0000000000000000000000000000000000000000';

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
    owner       TEXT NOT NULL,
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
    -- JSON: what to sign, send or save.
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
    amount   TEXT NOT NULL, -- JSON, with its asset
    party    TEXT NOT NULL,
    -- The request itself, while it waits, and in JSON what simulating it showed.
    request  BLOB NOT NULL,
    effects  TEXT NOT NULL,
    state    TEXT NOT NULL CHECK (state IN ('waiting', 'approved', 'rejected')),
    filed_at TEXT NOT NULL,
    -- In seconds.
    settled  INTEGER
) STRICT;

CREATE UNIQUE INDEX holds_waiting ON holds (agent_id, amount, party) WHERE state = 'waiting';

-- Rows from logs have a block, and can be read from the chain again.
CREATE TABLE activity (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    -- The log, step or report that it came from, so that nothing is entered twice.
    source   TEXT NOT NULL,
    network  TEXT NOT NULL,
    agent_id TEXT REFERENCES agents (id) ON DELETE CASCADE,
    -- In seconds.
    at       INTEGER NOT NULL,
    block    INTEGER,
    kind     TEXT NOT NULL CHECK (kind IN ('action', 'order', 'denial')),
    what     TEXT NOT NULL,
    -- Words that lead up to the party.
    text     TEXT NOT NULL,
    party    TEXT,
    -- JSON, each with its asset.
    amounts  TEXT NOT NULL,
    hash     TEXT,
    UNIQUE (source, network)
) STRICT;

CREATE INDEX activity_by_time ON activity (at);
CREATE INDEX activity_by_kind ON activity (kind, at);
CREATE INDEX activity_by_party ON activity (party, at);
CREATE INDEX activity_by_agent ON activity (agent_id, at);
CREATE INDEX activity_by_agent_and_kind ON activity (agent_id, kind, at);

-- The sums of each agent's actions, by UTC day since 1970.
CREATE TABLE spending (
    agent_id TEXT NOT NULL REFERENCES agents (id) ON DELETE CASCADE,
    day      INTEGER NOT NULL,
    asset    TEXT NOT NULL,
    amount   TEXT NOT NULL, -- JSON, with its asset
    PRIMARY KEY (agent_id, day, asset)
) STRICT;

CREATE TABLE settings (
    name  TEXT PRIMARY KEY,
    value TEXT NOT NULL -- JSON
) STRICT;

CREATE TABLE contacts (
    address TEXT PRIMARY KEY,
    label   TEXT NOT NULL
) STRICT;

CREATE TABLE draft (
    id      INTEGER PRIMARY KEY CHECK (id = 1),
    answers TEXT NOT NULL
) STRICT;
