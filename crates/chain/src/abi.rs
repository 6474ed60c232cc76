//! The parts of each contract's interface that the app uses. A test holds ours to the compiled ABI.
#![allow(unreachable_pub, missing_debug_implementations, reason = "sol! makes every item public")]

mod revert;
mod symbol;

use alloy::sol;

pub(crate) use self::revert::revert_reason;
pub(crate) use self::symbol::SymbolCall;

sol! {
    #[derive(Debug, PartialEq, Eq)]
    struct Venue {
        address target;
        uint8 kind;
    }

    #[derive(Debug, PartialEq, Eq)]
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

    #[derive(Debug, PartialEq, Eq)]
    struct Permission {
        uint8 actions;
        AssetLimit[] assets;
        bool anyRecipient;
        address[] recipients;
        Venue[] venues;
        uint16 maxSlippageBps;
        uint96 gasBudget;
        uint40 validUntil;
        uint32 activeFrom;
        uint32 activeUntil;
    }

    struct Approval {
        address asset;
        address counterparty;
        uint128 maxAmount;
        uint40 validUntil;
    }

    struct LimitChange {
        address account;
        uint40 version;
        Permission permission;
        bool renewGasBudget;
    }

    struct AccountAt {
        address account;
        uint40 version;
    }

    struct Rotation {
        address account;
        address signer;
        bool unfreeze;
        uint40 version;
    }

    struct Statement {
        address owner;
        bytes order;
        uint64 nonce;
        uint40 deadline;
    }

    struct Usage {
        uint96 today;
        uint32 countToday;
        uint96 total;
    }

    struct Balance {
        address asset;
        bool readable;
        uint256 amount;
    }

    struct AccountState {
        address account;
        bool exists;
        address owner;
        address signer;
        bytes32 agentId;
        bytes32 permissionId;
        bool revoked;
        bool frozen;
        uint40 version;
        uint16 number;
        uint40 createdAt;
        Permission permission;
        Usage[] usage;
        Balance[] balances;
        uint256 nativeBalance;
        uint256 deposit;
        uint256 signerBalance;
        uint256 gasBudgetLeft;
    }

    /// Why an account denies an action.
    #[derive(Debug, PartialEq, Eq)]
    enum Rule {
        None,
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
        BalanceUnreadable,
        CallFailed,
    }

    struct Verdict {
        Rule rule;
        uint256 callIndex;
        address asset;
        address counterparty;
        uint256 attempted;
        uint256 allowed;
        uint256 retryAt;
    }

    #[derive(Debug)]
    enum Flaw {
        UnknownAction,
        TooManyAssets,
        TooManyRecipients,
        TooManyVenues,
        DuplicateAsset,
        DuplicateVenue,
        SameBalanceTwice,
        VenueIsAsset,
        ZeroRecipient,
        RecipientsWithAnyone,
        SlippageAboveWhole,
        AlreadyExpired,
        BadHours,
    }

    interface Hub {
        error AccountExists(address account);
        error InvalidPermission(Flaw flaw);
        error NoAccounts(address owner);
        error NotGuardian(address owner, address caller);
        error NotOwnersAccount(address owner, address account);
        error StaleVersionSum(uint256 given, uint256 current);
        error TooManyAccounts();
        error TooManyGuardians();
        error DeadlineTooFar();
        error NotSignedByOwner();
        error StatementExpired();
        error StatementUsed();
        error ValueRefused();

        function create(
            bytes32 salt, address signer, address guardian, Permission permission, uint256 agentGas, uint256 deposit
        ) external payable;
        function fund(address account, uint256 agentGas, uint256 deposit) external payable;
        function setLimits(LimitChange[] changes) external;
        function setRecipients(address[] accounts, uint256 versionSum, address[] recipients) external;
        function approve(address account, uint40 version, Approval approval) external;
        function revoke(address[] accounts, bool sweep, address[] tokens) external;
        function withdraw(address[] accounts, address[] tokens) external;
        function withdrawNfts(address account, address collection, uint256[] ids) external;
        function renewGasBudget(AccountAt[] accounts) external;
        function rotate(Rotation[] rotations) external;
        function unfreeze(AccountAt[] accounts) external;
        function setGuardians(address[] guardians) external;
        function freeze(address owner, address[] accounts) external;
        function freezeAll(address owner) external;
        function relay(Statement statement, bytes[] signatures, uint256 upTo) external;
        function progressOf(address owner, uint64 nonce) external view returns (uint256);
        function guardiansOf(address owner) external view returns (address[]);
        function accountsOf(address owner, uint256 start, uint256 count)
            external view returns (address[] accounts, uint256 total);
        function statesOf(address[] accounts, address[] extraTokens)
            external view returns (AccountState[] states, uint256 timestamp);

        event Skipped(address indexed owner, address indexed account);
    }

    interface AgentAccount {
        error InvalidSigner(address signer);
        error NotEnoughGas();
        error PermissionRevoked();
        error StaleVersion(uint40 named, uint40 current);
        error Unauthorized(address caller);
        error X402PolicyViolation();
        error ConstraintViolated();
        error ExecutionFailed();

        function simulate(address[] targets, uint256[] values, bytes[] datas)
            external returns (Verdict verdict, bytes reply);

        function approvalOf(address asset, address counterparty)
            external view returns (uint128 maxAmount, uint40 validUntil);

        function executeBatchAsAgent(address[] targets, uint256[] values, bytes[] datas) external;

        event WithdrawalFailed(address indexed asset);
    }

    interface Erc20 {
        function symbol() external view returns (string);
        function decimals() external view returns (uint8);
        function balanceOf(address holder) external view returns (uint256);
        function transfer(address to, uint256 amount) external returns (bool);

        event Transfer(address indexed from, address indexed to, uint256 amount);
    }

    /// A symbol as the hub reads it, word by word.
    interface RawToken {
        function symbol() external view returns (uint256 offset, uint256 length, bytes32 start);
    }

    #[cfg(test)]
    interface Statements {
        function messages(address hub, Statement statement) external view returns (string[] parts);
    }

    interface PriceFeed {
        function latestRoundData()
            external view returns (uint80 round, int256 answer, uint256 startedAt, uint256 updatedAt, uint80 answeredIn);
    }

    interface UniswapPeriphery {
        function factory() external view returns (address);
        function balanceOf(address holder) external view returns (uint256);
        function tokenOfOwnerByIndex(address holder, uint256 index) external view returns (uint256);
    }

    interface AavePool {
        function getReservesList() external view returns (address[]);
        /// The reserve's first eight fields, and then its aToken.
        function getReserveData(address asset) external view returns (uint256[8] before, address aToken);
    }

    /// Only parameters have a signature, so for the test below these take what our views return.
    #[cfg(test)]
    interface Returned {
        function states(AccountState[] states, uint256 timestamp);
        function verdict(Verdict verdict, bytes reply);
    }

    interface GasPriceOracle {
        function getL1Fee(bytes data) external view returns (uint256);
        function getL1FeeUpperBound(uint256 size) external view returns (uint256);
        function getOperatorFee(uint256 gasUsed) external view returns (uint256);
    }
}

#[cfg(test)]
mod tests {
    use alloy::sol_types::SolCall;
    use alloy_json_abi::JsonAbi;

    use super::*;

    fn compiled(artifact: &str) -> JsonAbi {
        let artifact: serde_json::Value = serde_json::from_str(artifact).unwrap();
        serde_json::from_str(&artifact["abi"].to_string()).unwrap()
    }

    fn assert_returns<C: SolCall, Returns: SolCall>(abi: &JsonAbi) {
        let function = abi.functions().find(|function| function.selector() == C::SELECTOR).unwrap();
        let outputs: Vec<_> = function.outputs.iter().map(|output| output.selector_type()).collect();
        assert_eq!(format!("{})", outputs.join(",")), Returns::SIGNATURE.split_once('(').unwrap().1);
    }

    #[test]
    fn the_bindings_match_the_compiled_contracts() {
        let hub = compiled(include_str!("../../../contracts/releases/v1/Hub.json"));
        let account = compiled(include_str!("../../../contracts/releases/v1/AgentAccount.json"));
        for (abi, functions, errors, events) in [
            (&hub, Hub::HubCalls::SELECTORS, Hub::HubErrors::SELECTORS, Hub::HubEvents::SELECTORS),
            (
                &account,
                AgentAccount::AgentAccountCalls::SELECTORS,
                AgentAccount::AgentAccountErrors::SELECTORS,
                AgentAccount::AgentAccountEvents::SELECTORS,
            ),
        ] {
            assert!(functions.iter().all(|ours| abi.functions().any(|item| item.selector() == ours)));
            assert!(errors.iter().all(|ours| abi.errors().any(|item| item.selector() == ours)));
            assert!(events.iter().all(|ours| abi.events().any(|item| item.selector() == ours)));
        }
        assert_returns::<Hub::statesOfCall, Returned::statesCall>(&hub);
        assert_returns::<AgentAccount::simulateCall, Returned::verdictCall>(&account);
    }

    /// An ABI doesn't name an enum's members, so they are read from the source.
    fn members(source: &str, name: &str) -> Vec<String> {
        let (_, rest) = source.split_once(&format!("enum {name} {{")).unwrap();
        let lines = rest.split_once('}').unwrap().0.lines().map(|line| line.trim().trim_end_matches(','));
        lines.filter(|line| !line.is_empty() && !line.starts_with("//")).map(String::from).collect()
    }

    fn variants<T: TryFrom<u8> + std::fmt::Debug>() -> Vec<String> {
        (0..u8::MAX)
            .map_while(|index| T::try_from(index).ok())
            .map(|variant| format!("{variant:?}"))
            .collect()
    }

    #[test]
    fn the_enums_match_the_contracts_source() {
        let types = include_str!("../../../contracts/src/Types.sol");
        assert_eq!(variants::<Rule>(), members(types, "Rule"));
        assert_eq!(
            crate::terms::VENUE_KINDS.map(|kind| format!("{kind:?}")).to_vec(),
            members(types, "VenueKind")
        );
        assert_eq!(
            variants::<Flaw>(),
            members(include_str!("../../../contracts/src/interfaces/IHub.sol"), "Flaw")
        );
    }
}
