use alloy_primitives::{Address, B256};

use super::{Journal, Result, parsed};

#[derive(Clone, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub struct SafeRecord {
    pub network: String,
    pub address: Address,
    /// The wallet that signs for it on this computer.
    pub cosigner: Address,
}

impl Journal {
    /// Oldest first.
    pub async fn safes(&self) -> Result<Vec<SafeRecord>> {
        let rows = sqlx::query("SELECT * FROM safes ORDER BY rowid").try_map(|row| {
            Ok(SafeRecord {
                network: parsed(&row, "network")?,
                address: parsed(&row, "address")?,
                cosigner: parsed(&row, "cosigner")?,
            })
        });
        Ok(rows.fetch_all(&self.pool).await?)
    }

    pub async fn note_safe(&self, network: &str, address: Address, cosigner: Address) -> Result<()> {
        sqlx::query("REPLACE INTO safes (network, address, cosigner) VALUES (?, ?, ?)")
            .bind(network)
            .bind(address.to_string())
            .bind(cosigner.to_string())
            .execute(&self.pool)
            .await?;
        Ok(())
    }

    pub async fn cosignatures(&self, message: B256) -> Result<Vec<Vec<u8>>> {
        let query = sqlx::query_scalar("SELECT signature FROM cosignatures WHERE message = ?");
        Ok(query.bind(message.to_string()).fetch_all(&self.pool).await?)
    }

    /// Each with the hash of its message. All are kept, or none.
    pub async fn note_cosignatures(&self, signatures: &[(B256, [u8; 65])]) -> Result<()> {
        let mut transaction = self.pool.begin().await?;
        for (message, signature) in signatures {
            sqlx::query("INSERT OR IGNORE INTO cosignatures (message, signature) VALUES (?, ?)")
                .bind(message.to_string())
                .bind(signature.as_slice())
                .execute(&mut *transaction)
                .await?;
        }
        Ok(transaction.commit().await?)
    }
}
