-- Safes that are owners, each with the wallet that signs for it on this computer. The chain says who may.
CREATE TABLE safes (
    network  TEXT NOT NULL,
    address  TEXT NOT NULL,
    cosigner TEXT NOT NULL,
    PRIMARY KEY (network, address)
) STRICT;

-- What other co-signers have signed, by the hash of the words. Words that change leave their signatures behind.
CREATE TABLE cosignatures (
    message   TEXT NOT NULL,
    signature BLOB NOT NULL,
    PRIMARY KEY (message, signature)
) STRICT;
