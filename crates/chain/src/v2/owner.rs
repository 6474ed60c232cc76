//! What version 2 keeps of an owner, apart from their accounts.

use alloy::eips::BlockId;
use alloy::primitives::{Address, U256};
use jiff::Timestamp;

use super::{Pins, UnknownCode};
use crate::abi::v2::Hub;
use crate::terms::timestamp;
use crate::{Contracts, Error, Rpc};

/// The default is an owner that the hub has never seen.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct OwnerState {
    /// With no replaced keys.
    pub pins: Pins,
    pub guardians: Vec<Address>,
    /// What orders about members, recovery and heirs must name.
    pub team_version: u64,
    pub is_safe: bool,
    pub recovery: Option<Address>,
    pub succession: Option<Succession>,
    /// How many of their accounts have gone to an heir.
    pub handed_over: u16,
    pub seats: Vec<Seat>,
}

/// Someone who may approve held actions in one asset.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub struct Member {
    pub key: Address,
    pub asset: Address,
    pub per_approval: U256,
    pub daily: U256,
}

impl Member {
    pub fn new(key: Address, asset: Address, per_approval: U256, daily: U256) -> Self {
        Self { key, asset, per_approval, daily }
    }

    pub(super) fn of(member: &Hub::Member) -> Self {
        Self::new(member.key, member.asset, U256::from(member.maxPerTx), U256::from(member.maxDaily))
    }
}

#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Seat {
    pub member: Member,
    /// On the UTC day `day`, counted from 1970.
    pub approved: U256,
    pub day: u32,
}

/// A change of owner that hasn't been cancelled.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub struct Succession {
    pub heir: Address,
    pub ready_at: Timestamp,
    pub by_recovery: bool,
    pub accepted: bool,
}

impl Contracts {
    /// The hub must be of version 2, and deployed.
    pub async fn owner_state(&self, rpc: &Rpc, owner: Address) -> Result<OwnerState, Error> {
        let state = rpc.view(self.hub.address, &Hub::ownerStateCall { owner }, BlockId::latest()).await?;
        let (stops, team, change) = (&state.stops, &state.team, &state.team.succession);
        let seat = |seat: &Hub::Seat| Seat {
            member: Member::of(&seat.member),
            approved: U256::from(seat.approvedToday),
            day: seat.day,
        };
        Ok(OwnerState {
            pins: Pins {
                epoch: stops.epoch.to(),
                guardians: stops.guardiansVersion.to(),
                replaced: Vec::new(),
            },
            team_version: team.version.to(),
            is_safe: team.isSafe,
            recovery: Some(team.recovery).filter(|address| !address.is_zero()),
            succession: (!change.heir.is_zero()).then(|| Succession {
                heir: change.heir,
                ready_at: timestamp(U256::from(change.readyAt)),
                by_recovery: change.byRecovery,
                accepted: change.accepted,
            }),
            handed_over: team.handedOver,
            seats: team.seats.iter().map(seat).collect(),
            guardians: state.guardians,
        })
    }

    /// From when the owner's permissions may rest on it. `None` if they haven't trusted it since their last stop.
    pub async fn trusted_from(
        &self,
        rpc: &Rpc,
        owner: Address,
        code: &UnknownCode,
    ) -> Result<Option<Timestamp>, Error> {
        let call = Hub::trustedFromCall { owner, code: code.0.clone() };
        let from = rpc.view(self.hub.address, &call, BlockId::latest()).await?;
        Ok((!from.is_zero()).then(|| timestamp(U256::from(from))))
    }
}
