// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

/// Stands in for the hosted service's enforcer and its two registries. It enforces only the caps of plain payments.
contract Registry {
    struct Permission {
        bytes32 id;
        bytes32 policyId;
        bytes32 agentId;
        address grantor;
        uint256 validFrom;
        uint256 validUntil;
        bool revoked;
        uint32 activeFrom;
        uint32 activeUntil;
    }

    struct Limits {
        uint256 perTx;
        uint256 daily;
        uint256 count;
        bool configured;
    }

    struct Usage {
        uint256 volume;
        uint256 count;
    }

    mapping(bytes32 => Permission) public getPermission;
    mapping(bytes32 => mapping(address => Limits)) public assetLimits;
    mapping(bytes32 => mapping(address => Usage)) public getUsage;
    mapping(bytes32 => address[]) private assets;
    mapping(bytes32 => address[]) private recipients;
    mapping(bytes32 => bytes32[]) private permissions;
    address public immutable policyRegistry = address(this);
    address public immutable identityRegistry = address(this);

    error ConstraintViolated();
    error X402PolicyViolation();

    function grant(bytes32 id, bytes32 agent, uint256 until, address[] memory payees) external {
        getPermission[id] = Permission(id, keccak256(abi.encode(id)), agent, msg.sender, 0, until, false, 0, 0);
        recipients[id] = payees;
        permissions[agent].push(id);
    }

    function limit(bytes32 id, address asset, uint256 perTx, uint256 daily, uint256 count) external {
        assets[id].push(asset);
        assetLimits[id][asset] = Limits(perTx, daily, count, true);
    }

    function revokePermission(bytes32 id) external {
        require(msg.sender == getPermission[id].grantor, "not its grantor");
        getPermission[id].revoked = true;
    }

    function spend(bytes32 agent, bytes32 id, address asset, uint256 amount) external {
        if (!isPermissionValid(id) || getPermission[id].agentId != agent) revert X402PolicyViolation();
        Limits memory limits = assetLimits[id][asset];
        Usage storage usage = getUsage[agent][asset];
        (usage.volume, usage.count) = (usage.volume + amount, usage.count + 1);
        if (amount > limits.perTx || usage.volume > limits.daily) revert ConstraintViolated();
    }

    function isPermissionValid(bytes32 id) public view returns (bool) {
        Permission memory it = getPermission[id];
        return it.grantor != address(0) && !it.revoked && (it.validUntil == 0 || block.timestamp <= it.validUntil);
    }

    function agentUsage(bytes32 agent, address asset) external view returns (uint256, uint256, uint256) {
        return (getUsage[agent][asset].volume, block.timestamp - block.timestamp % 1 days, getUsage[agent][asset].count);
    }

    function getRemainingQuota(bytes32 id, bytes32 agent, address asset) external view returns (uint256, uint256) {
        return (assetLimits[id][asset].daily - getUsage[agent][asset].volume, type(uint256).max);
    }

    function getPermissionAssets(bytes32 id) external view returns (address[] memory) {
        return assets[id];
    }

    function getAllowedRecipients(bytes32 id) external view returns (address[] memory) {
        return recipients[id];
    }

    function getAgentPermissions(bytes32 agent) external view returns (bytes32[] memory) {
        return permissions[agent];
    }

    function isAgentActive(bytes32) external pure returns (bool) {
        return true;
    }
}

/// Its owner calls with no envelope, and a tenth of a percent of any coin goes to the vendor.
contract Account {
    address public immutable owner;
    address public immutable signer;
    bytes32 public immutable agentId;
    Registry public immutable enforcer;
    address public immutable spendResolver;
    address public constant entryPoint = 0x5FF137D4b0FDCD49DcA30c7CF57E578a026d2789;
    bool public constant supportsDirectSignerExecution = true;
    uint8 public constant enforcementMode = 0;

    error ExecutionFailed();

    constructor(address owner_, address signer_, bytes32 agent, Registry registry) {
        (owner, signer, agentId, enforcer, spendResolver) = (owner_, signer_, agent, registry, address(registry));
    }

    receive() external payable {}

    function executeBatch(address[] calldata targets, uint256[] calldata values, bytes[] calldata datas) external {
        require(msg.sender == owner, "not its owner");
        for (uint256 i; i < targets.length; i++) {
            run(targets[i], values[i], datas[i]);
        }
    }

    function executeAsAgent(address target, uint256 value, bytes calldata data) external {
        require(msg.sender == signer, "not its agent");
        bool isCoin = data.length == 36;
        uint256 amount = isCoin ? value : uint256(bytes32(data[72:104]));
        enforcer.spend(agentId, bytes32(data[4:36]), isCoin ? address(0) : target, amount);
        run(target, value, data[36:]);
    }

    function run(address target, uint256 value, bytes calldata data) private {
        uint256 fee = value / 1000;
        payable(address(0xFEE)).transfer(fee);
        (bool done,) = target.call{value: value - fee}(data);
        if (!done) revert ExecutionFailed();
    }
}
