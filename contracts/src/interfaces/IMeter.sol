// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {Approval, Step} from "../Types.sol";

/// @notice What the agent sends to a token, through the account, to write a book of cheques. The token is never called.
/// @dev Each cheque is an EIP-3009 authorisation from the account: of `amount` to `payee`, valid after zero and before
/// `validBefore`, with the nonce `keccak256(abi.encode(anchor, number))`. Its signature is `link ‖ number ‖ 27`, where
/// hashing `link` `number` times gives `anchor`. Numbers count from one.
interface ICheques {
    function writeCheques(address payee, uint256 amount, uint256 count, uint256 validBefore, bytes32 anchor) external;
}

uint256 constant MAX_CHEQUES = 1000;
uint256 constant MAX_CHEQUE_LIFE = 1 hours;

/// @title Keeps each account's budgets, approvals and cheques
/// @notice It holds no money and has no admin. Whoever calls it to write is taken for the account.
interface IMeter {
    /// @param role The role of the member who gave it, or zero for the owner.
    struct OpenApproval {
        Approval approval;
        uint32 era;
        uint32 role;
    }

    /// @notice In the asset's base units. The greatest `uint256` is no bound.
    /// @param perTx The least cap on one call or batch.
    /// @param daily The most that the caps let leave in a day.
    /// @param left The least that any budget leaves now.
    /// @param isCapped Whether any budget touches the asset, even one payee's.
    struct Bounds {
        uint256 perTx;
        uint256 daily;
        uint256 left;
        bool isCapped;
    }

    event ApprovalUsed(address indexed account, address indexed asset, address indexed counterparty);

    error TooManyApprovals();

    /// @notice Denies a batch that breaks a budget or lacks an approval. With `record`, also bills it.
    /// @param held Bit i is set if the permission's asset i waits for an approval.
    function bill(address permissionData, Step[] calldata steps, uint256 held, uint32 era, bool record) external;

    function approve(OpenApproval calldata open) external;

    /// @param order The calldata of `ICheques.writeCheques`, which has been judged and billed.
    function openBook(uint256 callIndex, address token, bytes calldata order, uint32 era) external;

    /// @notice Whether `signature` is that of an open cheque of the account's with this digest.
    function honours(address account, uint32 era, bytes32 digest, bytes calldata signature) external view returns (bool);

    /// @notice Those that could be used in this era.
    function approvalsOf(address account, uint32 era, address asset, address counterparty)
        external
        view
        returns (Approval[] memory);

    /// @notice What each of the permission's budgets has been billed in its present period.
    function spentOf(address account, address permissionData) external view returns (uint256[] memory);

    /// @notice What the budgets for `payee`, and those for no payee, mean for one asset. It reverts as `bill` would if it
    /// needs a price and has none.
    function boundsOf(address account, address permissionData, address asset, address payee)
        external
        view
        returns (Bounds memory);
}
