// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

/// @notice A hub's first creation is its `Stops`.
function stopsOf(address hub) pure returns (IStops stops) {
    assembly ("memory-safe") {
        // The RLP of the hub's address and the nonce 1.
        mstore(0, or(shl(168, 0xd694), or(shr(88, shl(96, hub)), 1)))
        stops := shr(96, shl(96, keccak256(9, 23)))
    }
}

/// @title One stop for all of an owner's agents, whatever their number and version
/// @notice A plain transfer of zero to it is `stop` for the sender.
interface IStops {
    /// @param count Of all stops. An account acts only at the count that it was created or last unfrozen at.
    /// @param epoch Changes with each stop, unforeseeably. Orders that widen anything name it.
    /// @param ownCount Of the stops that the owner sent themselves, which also cancel a change of owner.
    /// @param hasAccounts Of this version or a later one.
    struct Record {
        uint40 count;
        uint40 epoch;
        uint40 ownCount;
        uint40 guardiansVersion;
        bool hasAccounts;
    }

    event Stopped(address indexed owner, address indexed by, uint40 epoch);
    /// @notice A stop didn't reach the owner's version 1 agents, as the old hub doesn't list this contract as a guardian.
    event OldHubNotReached(address indexed owner);
    /// @notice These are now the owner's only guardians.
    event GuardiansSet(address indexed owner, address[] guardians);

    error NoAccounts(address owner);
    error NotGuardian(address owner, address caller);
    error OnlyOldAccounts(address owner);
    error StaleVersion(uint40 named, uint40 current);
    error TooManyGuardians();
    error Unauthorized(address caller);
    error ValueRefused();

    /// @notice Stops every agent of the owner's on this network. For the owner and their guardians. It reverts if that
    /// would stop none.
    function stop(address owner) external;

    /// @notice Replaces the owner's guardians, if the list is still at `version`. For the owner, and the hub.
    function setGuardians(address owner, uint40 version, address[] calldata guardians) external;

    /// @notice Notes that the owner has an account. For the hub; and, for the sake of later hubs, for the owner and
    /// their guardians.
    function mark(address owner) external returns (Record memory);

    // The hub alone.

    /// @notice `stop`, sent by `by`, that leaves version 1 alone.
    function stopFor(address owner, address by) external;
    function addGuardian(address owner, address guardian) external;

    // Views.

    function recordOf(address owner) external view returns (Record memory);
    function stopsAndEpoch(address owner) external view returns (uint40 count, uint40 epoch);
    function guardiansOf(address owner) external view returns (address[] memory);

    /// @notice Reverts unless `by` is the owner or one of their guardians.
    function requireGuardian(address owner, address by) external view;
}
