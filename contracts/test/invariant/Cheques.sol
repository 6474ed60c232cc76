// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {FixedPointMathLib as Math} from "solady/utils/FixedPointMathLib.sol";
import {LibBytes} from "solady/utils/LibBytes.sol";
import {Call} from "../../src/Types.sol";
import {ICheques} from "../../src/interfaces/IMeter.sol";
import {Draws} from "./Draws.sol";
import {Flow} from "./mocks/Witness.sol";

/// @title The agent writes cheques, and the thief takes them to the real USDC
/// @dev The books count a chequebook as paid when it is written, and then hold each settlement to it.
abstract contract Cheques is Draws {
    /// @dev What the agent asked for, whether or not it was allowed.
    struct Draft {
        address payee;
        uint256 amount;
        uint256 count;
        uint256 validBefore;
        bytes32 secret;
    }

    // Longer than any book, so that the thief has links to spare.
    uint256 private constant LINKS = 6;

    Draft private _asked;
    Draft private _written;

    /// @dev Now and then on the hostile token, which goes by USDC's name, or for too long.
    function _draftCheques(uint256 total) internal returns (Call memory) {
        uint256 count = 1 + _below(LINKS - 2);
        uint256 validBefore = block.timestamp + (_chance(90) ? 1 hours : 3 hours);
        _asked = Draft(_anyPayee(), total / count, count, validBefore, bytes32(_below(type(uint256).max)));
        bytes32 anchor = _link(_asked.secret, 0);
        bytes memory data =
            abi.encodeCall(ICheques.writeCheques, (_asked.payee, _asked.amount, count, validBefore, anchor));
        return Call(_chance(88) ? usdc : odd, 0, data);
    }

    /// @dev For a call that the account has accepted.
    function _noteCheques(Call memory call) internal {
        if (bytes4(call.data) != ICheques.writeCheques.selector || !_isListed(call.target)) return;
        (address payee, uint256 amount, uint256 count,, bytes32 anchor) =
            abi.decode(LibBytes.slice(call.data, 4), (address, uint256, uint256, uint256, bytes32));
        _tab().chequebooks[anchor] = Chequebook(call.target, payee, amount, count, block.timestamp, _tab().era, 0);
        // More than any cap, and little enough to add up.
        uint256 total = Math.min(Math.saturatingMul(amount, count), type(uint128).max);
        if (total != 0) _tab().moves.push(Move(Flow.Paid, call.target, payee, total));
        if (anchor == _link(_asked.secret, 0)) _written = _asked;
    }

    /// @dev As it was written, or with another payee, amount, date or number.
    function _cashCheque() internal returns (bool settled) {
        Draft memory it = _chance(85) ? _written : _asked;
        uint256 number = 1 + _below(it.count + 1);
        uint256 roll = _below(16);
        if (roll == 0) it.payee = thief;
        if (roll == 1) it.amount += 1;
        if (roll == 2) it.validBefore += 1 days;
        if (roll == 3) it.validBefore = block.timestamp + 1;
        uint256 before = _balanceOf(usdc, address(account));
        _send(thief, usdc, _authorisation(it, number));
        uint256 paid = before - _balanceOf(usdc, address(account));

        Chequebook storage book = _tab().chequebooks[_link(it.secret, 0)];
        if (paid == 0) {
            if (book.count != 0 && book.era != _tab().era) _saw("tried a cheque after a freeze");
            return false;
        }
        _keep(book.token == usdc && number <= book.count, "cheques: one was settled that was never billed");
        _keep(book.payee == it.payee && book.amount == paid, "cheques: one was settled on other terms");
        _keep(book.cashed >> number & 1 == 0, "cheques: one was settled twice");
        _keep(block.timestamp <= book.writtenAt + 1 hours, "cheques: one was settled after more than an hour");
        _keep(book.era == _tab().era && _isLive() && _isWithinHours(), "cheques: a stopped agent's was settled");
        book.cashed |= 1 << number;
        _saw("settled a cheque");
        return true;
    }

    function _authorisation(Draft memory it, uint256 number) private view returns (bytes memory) {
        bytes32 nonce = keccak256(abi.encode(_link(it.secret, 0), number));
        bytes memory signature = abi.encodePacked(_link(it.secret, number), number, uint8(27));
        bytes4 selector =
            bytes4(keccak256("transferWithAuthorization(address,address,uint256,uint256,uint256,bytes32,bytes)"));
        return abi.encodeWithSelector(selector, account, it.payee, it.amount, 0, it.validBefore, nonce, signature);
    }

    /// @dev Link zero is the anchor.
    function _link(bytes32 secret, uint256 number) private pure returns (bytes32) {
        for (uint256 i = number; i < LINKS; ++i) {
            secret = keccak256(abi.encode(secret));
        }
        return secret;
    }
}
