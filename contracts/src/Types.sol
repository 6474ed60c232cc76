// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

// Advances with any change of behaviour or ABI, so that an app knows which contracts it is talking to.
uint256 constant CONTRACTS_VERSION = 2;

// The canonical ERC-4337 v0.6 EntryPoint.
address constant ENTRY_POINT = 0x5FF137D4b0FDCD49DcA30c7CF57E578a026d2789;

// Stands for the network's own coin wherever an asset is named.
address constant NATIVE = address(0);

// Stands for US dollars: as a budget's asset, which then counts millionths, and as the feed of an asset worth just one.
address constant DOLLAR = address(1);

// In a limit, the type's maximum means unlimited (or never ask), and zero means nothing.
uint96 constant UNLIMITED = type(uint96).max;
uint32 constant UNLIMITED_COUNT = type(uint32).max;
uint40 constant NEVER = type(uint40).max;

// The whole, in basis points. As `maxSlippageBps` it turns the price floor off.
uint16 constant BPS = 10_000;

uint256 constant MAX_ASSETS = 16;
uint256 constant MAX_RECIPIENTS = 200;
uint256 constant MAX_VENUES = 16;
uint256 constant MAX_BUDGETS = 128;
uint256 constant MAX_RECEIPTS = 32;
uint256 constant MAX_CALLS = 32;
uint256 constant MAX_GUARDIANS = 8;
uint256 constant MAX_MEMBERS = 16;

// Accounts per owner, for life. It keeps a walk through them all within one transaction's gas.
uint256 constant MAX_ACCOUNTS = 1000;

/// @notice What an agent does at a venue. It decides the rule by which the account judges the result.
enum Action {
    Swap,
    Wrap,
    Liquidity,
    Lend
}

/// @notice A protocol contract that the agent may call.
/// @param adapter Describes the calls to it. Zero for `Wrap`, whose calls need none.
struct Venue {
    address target;
    address adapter;
    Action action;
}

/// @notice The token that a lender gives for an asset. The adapter names it once, when the permission is stored.
struct Receipt {
    address venue;
    address asset;
    address token;
}

/// @notice Calendar periods in UTC. Weeks start on Monday, and `Once` is one call or batch.
enum Period {
    Once,
    Hour,
    Day,
    Week,
    Month
}

/// @notice A cap beyond an asset's own.
/// @param asset A listed asset, or `DOLLAR` for all of them together.
/// @param payee A listed recipient, whose payments alone count; or zero for everything that is billed.
struct Budget {
    address asset;
    address payee;
    Period period;
    uint96 cap;
}

/// @notice How much of one asset may leave, in its base units. Caps are inclusive.
/// @param asset A token, or `NATIVE`.
/// @param maxPerTx Cap on one call or batch, summed.
/// @param maxDaily Cap on one UTC day.
/// @param maxTotal Cap on the permission's whole life.
/// @param askFrom A call or batch of this much or more waits for the owner's approval.
/// @param maxTxCount Cap on the calls that spend the asset in one UTC day. Each call of a batch counts.
/// @param feed A Chainlink-style USD price feed, `DOLLAR`, or zero for none.
/// @param feedMaxAge Seconds after which the feed's answer is stale.
struct AssetLimit {
    address asset;
    uint96 maxPerTx;
    uint96 maxDaily;
    uint96 maxTotal;
    uint96 askFrom;
    uint32 maxTxCount;
    address feed;
    uint32 feedMaxAge;
}

/// @notice Everything that an agent may do.
/// @param pays Whether the agent may make payments.
/// @param assets The only assets that may leave, or be bought.
/// @param anyRecipient Whether payments may go to anyone. `recipients` must then be empty.
/// @param recipients Who may be paid. Empty is nobody.
/// @param venues The only protocol contracts that may be called.
/// @param budgets In order of payee, asset and period: as the lists have them, with no payee first and `DOLLAR` last.
/// @param maxSlippageBps How far below the feeds' price a trade may land. `BPS` is no floor.
/// @param gasBudget Wei that UserOperations may cost the account until it is renewed. Zero refuses them all.
/// @param gasIsDaily Whether anyone may renew it once in each UTC day. The owner always may.
/// @param validUntil The last second at which the agent may act, or `NEVER`.
/// @param activeFrom The second of the UTC day from which the agent may act.
/// @param activeUntil The second from which it may not. The span may wrap midnight; both zero is always.
struct Permission {
    bool pays;
    AssetLimit[] assets;
    bool anyRecipient;
    address[] recipients;
    Venue[] venues;
    Budget[] budgets;
    uint16 maxSlippageBps;
    uint96 gasBudget;
    bool gasIsDaily;
    uint40 validUntil;
    uint32 activeFrom;
    uint32 activeUntil;
}

/// @notice Leave for one action at or above `askFrom`.
/// @param counterparty The payee, or the venue.
/// @param maxAmount The most that the action may spend.
/// @param validUntil The last second at which it may be used. A time in the past cancels every approval for this asset
/// and counterparty.
/// @param bought What a swap must buy. Zero for any other operation.
struct Approval {
    address asset;
    address counterparty;
    uint128 maxAmount;
    uint40 validUntil;
    Operation operation;
    address bought;
}

/// @notice An account's own record of itself.
/// @param frozen By itself, or by a stop of all its owner's agents.
/// @param version Changes with the owner's every change, and with every freeze and stop.
/// @param number The account's index in its owner's list on the hub.
/// @param permissionData The immutable data contract that holds the current permission.
/// @param gasSpent Wei charged to the gas budget since it was last renewed.
/// @param era Advances with each unfreezing and new key. Approvals and cheques live for one era.
/// @param stopUncopied A stop holds it, but UserOperations can still spend its gas budget: see `copyStop`.
struct Status {
    address signer;
    bool frozen;
    bool revoked;
    uint40 version;
    uint16 number;
    uint40 createdAt;
    address permissionData;
    uint96 gasSpent;
    address owner;
    uint32 era;
    bool stopUncopied;
}

/// @notice What has left of one asset. Each figure stops at its type's maximum.
struct Usage {
    uint96 today;
    uint32 countToday;
    uint96 total;
}

/// @notice Why an action is denied. Version 1's rules keep their numbers. The order fixes the revert's selector: see
/// `Verdicts.raise`.
enum Rule {
    None,
    // X402PolicyViolation(): the permission, or the call's shape.
    NotAgent,
    Reentered,
    Revoked,
    Frozen,
    Expired,
    OutsideHours,
    BadBatch,
    BadEnvelope,
    ForbiddenTarget,
    UnknownCall,
    UnexpectedValue,
    ActionNotAllowed,
    VenueNotListed,
    UnpairedApproval,
    MissingApproval,
    RecipientNotSelf,
    PositionNotOwned,
    PaymasterRefused,
    // ConstraintViolated(): a limit.
    AssetNotListed,
    RecipientNotAllowed,
    PerTxCap,
    DailyCap,
    CountCap,
    LifetimeCap,
    NeedsApproval,
    GasBudget,
    FeedUnusable,
    PoolPrice,
    PriceFloor,
    ExcessOutflow,
    // ExecutionFailed(): the target.
    BalanceUnreadable,
    CallFailed,
    // ConstraintViolated() again.
    OverBudget,
    SequencerDown,
    ReceiptShort
}

/// @notice The answer to "would this pass?". Fields that a rule has no use for are zero.
/// @param callIndex The call at fault. For a cap, the batch's last call that spends the asset.
/// @param counterparty The payee, spender, venue, feed or pool at fault.
/// @param attempted What was asked for. For a cap, the batch's sum.
/// @param allowed What would have passed. For a cap, what is left of it.
/// @param retryAt When a quota resets, or the active hours next begin.
/// @dev `OverBudget` has the budget's asset and payee, and `retryAt` ends its period. It is followed by the budget's
/// period, as one word.
struct Verdict {
    Rule rule;
    uint256 callIndex;
    address asset;
    address counterparty;
    uint256 attempted;
    uint256 allowed;
    uint256 retryAt;
}

/// @notice One of the agent's calls, taken out of its envelope.
struct Call {
    address target;
    uint256 value;
    bytes data;
}

/// @notice What a recognised call does. Those from `Wrap` to `Redeem` are calls to a venue, and `Cheques` calls
/// nothing.
enum Operation {
    Pay,
    Approve,
    Deposit,
    Wrap,
    Unwrap,
    Swap,
    AddLiquidity,
    ManagePosition,
    Supply,
    Redeem,
    Cheques
}

/// @notice A call, decoded.
/// @param counterparty The payee of `Pay` and `Cheques`, the spender of `Approve`, and otherwise the call's target.
/// @param recipient Who ends up with the value.
/// @param asset0 What is spent. `Approve`, `ManagePosition` and `Redeem` name it and spend nothing.
/// @param asset1 A swap's output or a position's second token; otherwise `asset0` again.
/// @param amount1 Spent by `AddLiquidity` only.
/// @param pool The pool that `AddLiquidity` adds to.
struct Step {
    Operation operation;
    address counterparty;
    address recipient;
    address asset0;
    uint256 amount0;
    address asset1;
    uint256 amount1;
    address pool;
}
