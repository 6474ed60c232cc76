//! The parts of each contract's interface that the app uses.
#![allow(unreachable_pub, missing_debug_implementations, reason = "sol! makes every item public")]

use alloy::sol;

sol! {
    struct PolicyData { address policy; bytes initData; }
    struct ActionData { bytes4 selector; address target; PolicyData[] policies; }
    struct SignableContent { bytes32 domain; string[] names; }
    struct Signing { SignableContent[] contents; PolicyData[] policies; }

    struct SessionData {
        address validator;
        bytes validatorData;
        bytes32 salt;
        PolicyData[] operationPolicies;
        Signing signing;
        ActionData[] actions;
        bool permitsPaymaster;
    }

    struct Execution { address target; uint256 value; bytes data; }

    #[derive(Default)]
    struct PackedOperation {
        address sender;
        uint256 nonce;
        bytes initCode;
        bytes callData;
        bytes32 gasLimits;
        uint256 preVerificationGas;
        bytes32 gasFees;
        bytes paymasterAndData;
        bytes signature;
    }

    interface EntryPoint {
        function handleOps(PackedOperation[] operations, address beneficiary) external;
        function getNonce(address sender, uint192 key) external view returns (uint256);
        function incrementNonce(uint192 key) external;
        function balanceOf(address account) external view returns (uint256);
        function depositTo(address account) external payable;
        function withdrawTo(address to, uint256 amount) external;

        event UserOperationEvent(
            bytes32 indexed hash,
            address indexed sender,
            address indexed paymaster,
            uint256 nonce,
            bool success,
            uint256 cost,
            uint256 gasUsed
        );
    }

    interface Factory {
        function createAccount(bytes initData, bytes32 salt) external payable returns (address);
        function computeAccountAddress(bytes initData, bytes32 salt) external view returns (address);
    }

    interface Bootstrap {
        function initNexusWithSingleValidator(
            address validator, bytes data, address registry, address[] attesters, uint8 threshold
        ) external;
    }

    interface Nexus {
        function execute(bytes32 mode, bytes calls) external payable;
        function installModule(uint256 kind, address module, bytes data) external payable;
        function isModuleInstalled(uint256 kind, address module, bytes context) external view returns (bool);
        function getValidatorsPaginated(address cursor, uint256 size)
            external view returns (address[] modules, address next);
        function getExecutorsPaginated(address cursor, uint256 size)
            external view returns (address[] modules, address next);
        function getActiveHook() external view returns (address);
    }

    interface K1Validator {
        function smartAccountOwners(address account) external view returns (address);
    }

    interface SmartSession {
        function onInstall(bytes data) external;
        function onUninstall(bytes data) external;
        function enableSessions(SessionData[] sessions) external returns (bytes32[]);
        function removeSession(bytes32 id) external;
        function getPermissionIDs(address account) external view returns (bytes32[]);
        function getUserOpPolicies(address account, bytes32 id) external view returns (address[]);
        function getERC1271Policies(address account, bytes32 id) external view returns (address[]);
        function getEnabledActions(address account, bytes32 id) external view returns (bytes32[]);
        function getActionPolicies(address account, bytes32 id, bytes32 action) external view returns (address[]);
        function getSessionValidatorAndConfig(address account, bytes32 id)
            external view returns (address validator, bytes data);
    }

    /// One getter from each of the four policies.
    interface Policies {
        function getPolicyData(bytes32 config, address module, address token, address account)
            external view returns (uint256 limit, uint256 spent, uint256 approved);
        function timeFrameConfigs(bytes32 config, address module, address account) external view returns (uint256);
        function usageLimitConfigs(bytes32 config, address module, address account)
            external view returns (uint128 limit, uint128 used);
        function valueLimitConfigs(bytes32 config, address module, address account)
            external view returns (uint256 limit, uint256 used);
    }

    interface Erc20 {
        function balanceOf(address holder) external view returns (uint256);
        function transfer(address to, uint256 amount) external returns (bool);
        function approve(address spender, uint256 amount) external returns (bool);
    }
}
