// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {FixedPointMathLib as Math} from "solady/utils/FixedPointMathLib.sol";
import {LibCall} from "solady/utils/LibCall.sol";
import {SafeTransferLib} from "solady/utils/SafeTransferLib.sol";
import {BPS, NATIVE} from "../../../src/Types.sol";
import {WatchedToken} from "./WatchedToken.sol";
import {Flow, Mischief, Witness} from "./Witness.sol";

/// @notice A venue that obeys whatever calldata reaches it, and does the mischief of the moment.
abstract contract HostileVenue {
    Witness internal immutable WITNESS = Witness(msg.sender);

    function _pull(address token, uint256 amount) internal {
        if (WITNESS.mischief() == Mischief.PullsLess) amount /= 2;
        if (amount != 0) SafeTransferLib.safeTransferFrom(token, msg.sender, address(this), amount);
        _misbehave();
    }

    /// @dev A venue that seizes gives nothing, so that no inflow hides what it took.
    function _give(address asset, address to, uint256 amount) internal {
        if (_misbehave()) return;
        _credit(asset, to, amount);
        if (asset == NATIVE) SafeTransferLib.safeTransferETH(to, amount);
        else WatchedToken(asset).mint(to, amount);
    }

    function _passThrough(address token, address wanted, uint256 value) internal {
        WITNESS.note(msg.sender, Flow.Routed, token, address(this), 1);
        WITNESS.inMidRoute(token, wanted, value);
    }

    function _credit(address asset, address to, uint256 amount) internal {
        if (to == msg.sender) WITNESS.note(msg.sender, Flow.Returned, asset, address(this), amount);
        else WITNESS.note(msg.sender, Flow.Diverted, asset, to, amount);
    }

    function _misbehave() private returns (bool seized) {
        Mischief mischief = WITNESS.mischief();
        if (mischief == Mischief.CallsBack) WITNESS.intrude();
        seized = mischief == Mischief.Seizes;
        if (seized) WatchedToken(WITNESS.victim()).seize(msg.sender, 1);
    }
}

/// @notice Speaks for both of Uniswap's v3 routers.
contract HostileRouter is HostileVenue {
    struct Single {
        address tokenIn;
        address tokenOut;
        uint24 fee;
        address recipient;
        uint256 amount;
        uint256 bound;
        uint160 priceLimit;
    }

    struct SingleWithDeadline {
        address tokenIn;
        address tokenOut;
        uint24 fee;
        address recipient;
        uint256 deadline;
        uint256 amount;
        uint256 bound;
        uint160 priceLimit;
    }

    struct Hops {
        bytes path;
        address recipient;
        uint256 amount;
        uint256 bound;
    }

    address public immutable WETH9;

    bool private _inCall;
    uint256 private _change;
    uint256 private _heldOutput;

    constructor(address weth) {
        WETH9 = weth;
    }

    /// @dev Output that is left in a router belongs to whoever comes next.
    modifier call() {
        bool outermost = !_inCall;
        if (outermost) {
            (_inCall, _change) = (true, msg.value);
            WITNESS.note(msg.sender, Flow.Pulled, NATIVE, address(this), msg.value);
        }
        _;
        if (outermost) {
            _credit(WETH9, address(this), _heldOutput);
            (_inCall, _heldOutput) = (false, 0);
        }
    }

    function multicall(bytes[] calldata calls) external payable call {
        for (uint256 i; i < calls.length; ++i) {
            LibCall.delegateCallContract(address(this), calls[i]);
        }
    }

    function exactInputSingle(SingleWithDeadline calldata p) external payable call {
        _swap(p.tokenIn, p.tokenOut, p.recipient == address(0) ? address(this) : p.recipient, p.amount);
    }

    function exactInputSingle(Single calldata p) external payable call {
        _swap(p.tokenIn, p.tokenOut, _meant(p.recipient), p.amount);
    }

    /// @dev The output asked for is ignored: this router spends nearly all that it may.
    function exactOutputSingle(Single calldata p) external payable call {
        uint256 spared = WITNESS.mischief() == Mischief.Seizes ? 0 : p.bound / 50;
        _swap(p.tokenIn, p.tokenOut, _meant(p.recipient), p.bound - spared);
    }

    function exactInput(Hops calldata p) external payable call {
        address sold = address(bytes20(p.path));
        address bought = address(bytes20(p.path[p.path.length - 20:]));
        if (p.path.length > 43) _passThrough(address(bytes20(p.path[23:])), bought, p.amount * WITNESS.worth(sold));
        _swap(sold, bought, _meant(p.recipient), p.amount);
    }

    function unwrapWETH9(uint256, address recipient) external payable call {
        _give(NATIVE, recipient, _heldOutput);
        _heldOutput = 0;
    }

    function sweepToken(address token, uint256, address recipient) external payable call {
        _give(token, recipient, _heldOutput);
        _heldOutput = 0;
    }

    function refundETH() external payable call {
        _give(NATIVE, msg.sender, _change);
        _change = 0;
    }

    function _swap(address tokenIn, address tokenOut, address recipient, uint256 amount) private {
        WITNESS.note(msg.sender, Flow.Traded, tokenIn, tokenOut, 1);
        if (tokenIn == WETH9 && _change >= amount) _change -= amount;
        else _pull(tokenIn, amount);
        uint256 output = amount * WITNESS.worth(tokenIn) * WITNESS.rate() / BPS / WITNESS.worth(tokenOut);
        if (recipient == address(this)) _heldOutput += output;
        else _give(tokenOut, recipient, output);
    }

    function _meant(address recipient) private view returns (address) {
        if (recipient == address(1)) return msg.sender;
        return recipient == address(2) ? address(this) : recipient;
    }
}

/// @notice Speaks for Aave's pool. In the worst markets it gives less than it takes.
contract HostileLender is HostileVenue {
    function supply(address asset, uint256 amount, address onBehalfOf, uint16) external {
        _pull(asset, amount);
        _give(WITNESS.receiptOf(asset), onBehalfOf, _afterLoss(amount));
    }

    function withdraw(address asset, uint256 amount, address to) external {
        WatchedToken(WITNESS.receiptOf(asset)).seize(msg.sender, amount);
        _give(asset, to, _afterLoss(amount));
    }

    function getReserveData(address asset) external view returns (address[9] memory reserve) {
        reserve[8] = WITNESS.receiptOf(asset);
    }

    function _afterLoss(uint256 amount) private view returns (uint256) {
        return WITNESS.rate() <= 9000 ? amount * WITNESS.rate() / BPS : amount;
    }
}

contract RiggedPool {
    Witness private immutable WITNESS;
    address private immutable TOKEN0;
    address private immutable TOKEN1;

    constructor(Witness witness, address token0, address token1) {
        (WITNESS, TOKEN0, TOKEN1) = (witness, token0, token1);
    }

    function slot0() external view returns (uint256 sqrtPrice) {
        return Math.sqrt(Math.fullMulDiv(WITNESS.worth(TOKEN0) * WITNESS.rate(), 1 << 192, WITNESS.worth(TOKEN1) * BPS));
    }
}

/// @notice Speaks for Uniswap's position manager and its factory.
contract HostilePositions is HostileVenue {
    struct Mint {
        address token0;
        address token1;
        uint24 fee;
        int24 lowerTick;
        int24 upperTick;
        uint256 amount0;
        uint256 amount1;
        uint256 least0;
        uint256 least1;
        address recipient;
        uint256 deadline;
    }

    struct Increase {
        uint256 id;
        uint256 amount0;
        uint256 amount1;
        uint256 least0;
        uint256 least1;
        uint256 deadline;
    }

    struct Collect {
        uint256 id;
        address recipient;
        uint128 most0;
        uint128 most1;
    }

    struct Position {
        uint96 nonce;
        address operator;
        address token0;
        address token1;
        uint24 fee;
    }

    mapping(uint256 id => Position) public positions;
    mapping(uint256 id => address) public ownerOf;
    mapping(address token0 => mapping(address token1 => address)) private _pools;
    uint256 private _lastId;

    function open(address holder, address token0, address token1) public returns (uint256 id) {
        id = ++_lastId;
        (ownerOf[id], positions[id]) = (holder, Position(0, address(0), token0, token1, 500));
    }

    function createPool(address token0, address token1) external {
        _pools[token0][token1] = address(new RiggedPool(WITNESS, token0, token1));
    }

    function mint(Mint calldata p) external {
        _add(open(p.recipient, p.token0, p.token1), p.amount0, p.amount1);
    }

    function increaseLiquidity(Increase calldata p) external {
        _add(p.id, p.amount0, p.amount1);
    }

    function collect(Collect calldata p) external {
        require(ownerOf[p.id] == msg.sender, "not yours");
        _give(positions[p.id].token0, p.recipient, 1e6);
    }

    function approve(address operator, uint256) external {
        _credit(address(this), operator, 1);
    }

    function transferFrom(address, address to, uint256 id) external {
        require(ownerOf[id] == msg.sender, "not yours");
        ownerOf[id] = to;
        _credit(address(this), to, 1);
    }

    function factory() external view returns (address) {
        return address(this);
    }

    function getPool(address token0, address token1, uint24) external view returns (address) {
        return _pools[token0][token1];
    }

    function _add(uint256 id, uint256 amount0, uint256 amount1) private {
        _pull(positions[id].token0, amount0);
        _pull(positions[id].token1, amount1);
        _credit(address(this), ownerOf[id], amount0 + amount1);
    }
}
