-- Which of our contracts made each agent: their version, and the hub's salt. Null for an agent on another system.

ALTER TABLE agents ADD COLUMN deployment TEXT;

UPDATE agents
SET deployment = iif(
    network = 'practice',
    'v1-0x814c0158a76cf1cdbc8277781f872ffda58839f00ede8ed1173dfe666fd0e0ff',
    'v1-0x0000000000000000000000000000000000000000000000000000000000000000'
)
WHERE elsewhere IS NULL;
