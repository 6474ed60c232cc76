//! What an owner can do with no help from the service, to bytes and back.

use aegis_chain::{Call, ENTRY_POINT, Rpc};
use alloy::eips::BlockId;
use alloy::primitives::{Address, B256, Bytes, U256};
use alloy::rpc::types::TransactionRequest;
use alloy::sol_types::SolCall;

use crate::abi::{Account, EntryPoint, Erc20, Registry};
use crate::{Error, State};

#[derive(Clone, Debug, Eq, PartialEq)]
pub enum Deed {
    Deposit(U256),
    Sweep(Sweep),
    /// Only a permission's grantor can.
    Revoke {
        registry: Address,
        permission: B256,
    },
}

#[derive(Clone, Debug, Eq, PartialEq)]
pub struct Sweep {
    pub to: Address,
    /// The network's coin is the zero address, and the deposit is the EntryPoint's.
    pub amounts: Vec<(Address, U256)>,
}

impl Sweep {
    /// All that the account will send its owner. One token that refuses would fail the batch, so each is tried alone.
    pub async fn of_all(rpc: &Rpc, state: &State) -> Result<Self, Error> {
        let held = state.balances.iter().filter_map(|(&asset, &units)| Some((asset, units?)));
        let (mut all, mut refusal) = (Self { to: state.owner, amounts: Vec::new() }, None);
        for amount in held.chain([(ENTRY_POINT, state.deposit)]).filter(|(_, units)| !units.is_zero()) {
            let alone = Deed::Sweep(Self { to: state.owner, amounts: vec![amount] }).encode(state.account);
            let request =
                TransactionRequest::default().from(state.owner).to(alone.to).input(alone.data.into());
            match rpc.request::<_, Bytes>("eth_call", (request.normalized_input(), BlockId::latest())).await {
                Ok(_) => all.amounts.push(amount),
                Err(error @ aegis_chain::Error::Reverted { .. }) => refusal = Some(error),
                Err(error) => return Err(error.into()),
            }
        }
        match refusal {
            Some(error) if all.amounts.is_empty() => Err(error.into()),
            _ => Ok(all),
        }
    }

    fn batch(&self) -> Account::executeBatchCall {
        let to = self.to;
        let calls = self.amounts.iter().map(|&(asset, amount)| match asset {
            Address::ZERO => (to, amount, Bytes::new()),
            ENTRY_POINT => (asset, U256::ZERO, EntryPoint::withdrawToCall { to, amount }.abi_encode().into()),
            _ => (asset, U256::ZERO, Erc20::transferCall { to, amount }.abi_encode().into()),
        });
        let (targets, values, datas) = calls.collect();
        Account::executeBatchCall { targets, values, datas }
    }

    fn read(batch: &Account::executeBatchCall) -> Option<Self> {
        let mut sweep = Self { to: Address::ZERO, amounts: Vec::new() };
        for ((&target, &value), data) in batch.targets.iter().zip(&batch.values).zip(&batch.datas) {
            // `withdrawTo` and `transfer` take the same arguments.
            let (asset, to, amount) = match data.get(4..) {
                None => (Address::ZERO, target, value),
                Some(data) => {
                    Erc20::transferCall::abi_decode_raw(data).map(|it| (target, it.to, it.amount)).ok()?
                }
            };
            sweep.to = to;
            sweep.amounts.push((asset, amount));
        }
        Some(sweep)
    }
}

impl Deed {
    pub fn encode(&self, account: Address) -> Call {
        let (to, value, data) = match *self {
            Self::Deposit(amount) => {
                (ENTRY_POINT, amount, EntryPoint::depositToCall { account }.abi_encode())
            }
            Self::Sweep(ref sweep) => (account, U256::ZERO, sweep.batch().abi_encode()),
            Self::Revoke { registry, permission } => {
                (registry, U256::ZERO, Registry::revokePermissionCall { permission }.abi_encode())
            }
        };
        Call { to, value, data: data.into() }
    }

    /// `None` unless the deed encodes to exactly this call.
    pub fn decode(account: Address, call: &Call) -> Option<Self> {
        let deed = if call.to == ENTRY_POINT {
            Self::Deposit(call.value)
        } else if let Ok(revocation) = Registry::revokePermissionCall::abi_decode(&call.data) {
            Self::Revoke { registry: call.to, permission: revocation.permission }
        } else {
            Self::Sweep(Sweep::read(&Account::executeBatchCall::abi_decode(&call.data).ok()?)?)
        };
        (deed.encode(account) == *call).then_some(deed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ACCOUNT: Address = Address::repeat_byte(1);

    fn sweep(to: u8) -> Sweep {
        let assets = [Address::ZERO, Address::repeat_byte(3), ENTRY_POINT];
        Sweep { to: Address::repeat_byte(to), amounts: assets.map(|asset| (asset, U256::from(7))).into() }
    }

    #[test]
    fn each_deed_is_read_back_from_its_bytes() {
        let revocation = Deed::Revoke { registry: Address::repeat_byte(4), permission: B256::repeat_byte(5) };
        for deed in [Deed::Deposit(U256::ONE), Deed::Sweep(sweep(2)), revocation] {
            assert_eq!(Deed::decode(ACCOUNT, &deed.encode(ACCOUNT)), Some(deed));
        }
    }

    #[test]
    fn a_sweep_that_pays_two_parties_or_a_deposit_for_another_account_is_not_read() {
        let mut batch = sweep(2).batch();
        batch.datas[1] = sweep(9).batch().datas[1].clone();
        let call = Call { to: ACCOUNT, value: U256::ZERO, data: batch.abi_encode().into() };
        assert_eq!(Deed::decode(ACCOUNT, &call), None);
        assert_eq!(Deed::decode(ACCOUNT, &Deed::Deposit(U256::ONE).encode(Address::repeat_byte(9))), None);
    }
}
