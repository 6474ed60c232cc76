// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

/// @title Who else acts for an owner, and who may become the owner
/// @notice Part of the hub. Each function acts for `msg.sender`, or through `relay` for whoever signed it. `version` is
/// `Team.version`, which every one of these orders and every stop changes.
interface IOwners {
    /// @notice Someone who may approve held actions in one asset.
    /// @param maxPerTx The most for one approval.
    /// @param maxDaily The most that they approve in one UTC day, over all the owner's agents.
    struct Member {
        address key;
        address asset;
        uint96 maxPerTx;
        uint96 maxDaily;
    }

    /// @param role Numbers this appointment. The member's approvals end with it.
    /// @param approvedToday In the UTC day `day`.
    struct Seat {
        Member member;
        uint32 role;
        uint32 day;
        uint96 approvedToday;
    }

    /// @notice A change of owner. All zeros for none.
    /// @param readyAt When the accounts can be handed over, if the heir has accepted.
    /// @param ownStops How many stops the owner had sent themselves. One more cancels it.
    struct Succession {
        address heir;
        uint40 readyAt;
        uint40 ownStops;
        bool byRecovery;
        bool accepted;
    }

    /// @param isSafe Whether the owner has enrolled as a Safe.
    /// @param handedOver How many of the owner's list have gone to an heir.
    struct Team {
        uint40 version;
        bool isSafe;
        address recovery;
        uint16 handedOver;
        Succession succession;
        Seat[] seats;
    }

    event SafeEnrolled(address indexed owner, bool isSafe);
    event MemberSet(address indexed owner, Member member);
    event MemberRemoved(address indexed owner, address indexed key);
    event RecoverySet(address indexed owner, address indexed recovery);
    event HeirNamed(address indexed owner, address indexed heir, uint40 readyAt, bool byRecovery);
    event HeirAccepted(address indexed owner, address indexed heir);
    event SuccessionCancelled(address indexed owner);

    error BeyondRole(address member);
    error InvalidHeir(address heir);
    error InvalidMember(address key);
    error NoSuccession(address owner);
    error NotRecovery(address owner, address caller);
    error SuccessionNotReady(address owner);
    error TooManyMembers();

    /// @notice Lets the caller's co-signers give its orders as statements, or ends that. It has no statement itself.
    /// @dev A statement bypasses a Safe's guard and any delay, so the Safe must ask for this.
    function enrollSafe(bool isSafe) external;

    /// @notice Appoints a member, or appoints them anew, which ends their open approvals. No agent key can be one.
    function setMember(uint40 version, Member calldata member) external;

    function removeMember(address key) external;

    /// @notice Names the address that may ask for a new owner, or zero for none. It cancels what the last one asked for.
    function setRecovery(uint40 version, address recovery) external;

    /// @notice Names a new owner, who can take over after 2 days.
    function nameHeir(uint40 version, address heir) external;

    /// @notice As the owner's recovery address, names a new owner, who can take over after 14 days.
    function recover(address owner, address heir) external;

    /// @notice As the heir, agrees to take over.
    function acceptOwnership(address owner) external;

    /// @notice Vetoes a change of owner. So does a stop that the owner sends themselves.
    function cancelSuccession() external;

    /// @notice Once the heir has accepted and the delay is over, hands up to `count` more accounts to them, frozen.
    /// Anyone may call it.
    function handOver(address owner, uint256 count) external;

    function teamOf(address owner) external view returns (Team memory);
    function hasRole(address owner, uint32 role) external view returns (bool);

    /// @notice The change of owner that still stands, or zeros.
    function successionOf(address owner) external view returns (Succession memory);
}
