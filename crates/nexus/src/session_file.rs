//! The file from which an agent spends.

use aegis_chain::Endpoint;
use alloy::primitives::{Address, B256, Selector};
use alloy::signers::local::PrivateKeySigner;
use jiff::Timestamp;
use secrecy::{ExposeSecret, SecretString};
use serde::Serialize;

use crate::operation::nonce_key;
use crate::{Contract, ENTRY_POINT, Error, Grant, Module, Target, TokenCap};

pub(crate) const SESSION_FILE_SCHEMA: &str = "aegis.smart-session.v1";

const HOW_TO_SPEND: &str = "Send a v0.7 UserOperation from account, with no paymaster. Its nonce is the \
    EntryPoint's getNonce(account, nonceKey), and its callData is ERC-7579's execute. Sign its hash with the \
    session's key, raw and not as a message. Its signature is 0x00, then permissionId, then those 65 bytes. \
    Amounts are in each asset's smallest unit. The selector 0xffffffff is a payment with no data.";

#[derive(Clone, Copy, Debug)]
pub struct SessionFile<'a> {
    pub chain_id: u64,
    pub account: Address,
    pub module: Module,
    pub grant: &'a Grant,
    /// Written whole, with any credential in it.
    pub rpc: Option<&'a Endpoint>,
    pub bundler: Option<&'a Endpoint>,
    /// In hex. Without it the agent brings its own.
    pub private_key: Option<&'a SecretString>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Contents<'a> {
    schema: &'static str,
    chain_id: u64,
    account: Address,
    entry_point: Address,
    module: Address,
    permission_id: B256,
    nonce_key: String,
    session_validator: Address,
    session_key: Address,
    salt: B256,
    until: Timestamp,
    uses: Option<u32>,
    token_caps: Vec<Cap>,
    native_cap: String,
    targets: &'a [Target],
    how_to_spend: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    rpc_url: Option<&'a Endpoint>,
    #[serde(skip_serializing_if = "Option::is_none")]
    bundler_url: Option<&'a Endpoint>,
    #[serde(skip_serializing_if = "Option::is_none")]
    private_key: Option<&'a str>,
}

#[derive(Serialize)]
struct Cap {
    token: Address,
    selector: Selector,
    cap: String,
}

impl SessionFile<'_> {
    pub fn to_json(&self) -> Result<SecretString, Error> {
        let grant = self.grant;
        let private_key = self.private_key.map(|key| checked(key, grant.key)).transpose()?;
        let permission_id = grant.permission_id();
        // Sessions in one lane would take each other's nonces.
        let [a, b, c, ..] = permission_id.0;
        let cap = |cap: &TokenCap| Cap {
            token: cap.token,
            selector: cap.spending.selector(),
            cap: cap.units.to_string(),
        };
        let contents = Contents {
            schema: SESSION_FILE_SCHEMA,
            chain_id: self.chain_id,
            account: self.account,
            entry_point: ENTRY_POINT,
            module: self.module.address(),
            permission_id,
            nonce_key: format!("{:#050x}", nonce_key([a, b, c], self.module.address())),
            session_validator: Contract::OwnableValidator.address(),
            session_key: grant.key,
            salt: grant.salt,
            until: grant.until,
            uses: grant.uses,
            token_caps: grant.caps.iter().map(cap).collect(),
            native_cap: grant.native_cap.unwrap_or_default().to_string(),
            targets: &grant.targets,
            how_to_spend: HOW_TO_SPEND,
            rpc_url: self.rpc,
            bundler_url: self.bundler,
            private_key: private_key.as_ref().map(ExposeSecret::expose_secret),
        };
        Ok((serde_json::to_string_pretty(&contents)? + "\n").into())
    }
}

/// In the form that Ethereum's libraries all take.
fn checked(key: &SecretString, address: Address) -> Result<SecretString, Error> {
    let signer = key.expose_secret().trim().parse::<PrivateKeySigner>().ok();
    let signer = signer.filter(|signer| signer.address() == address).ok_or(Error::WrongKey)?;
    Ok(signer.to_bytes().to_string().into())
}
