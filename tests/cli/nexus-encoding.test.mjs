// Our encodings of Smart Sessions, beside those of Rhinestone's SDK and viem.
import assert from "node:assert/strict";
import { test } from "node:test";

import * as sdk from "@rhinestone/module-sdk";
import { concat, decodeAbiParameters, decodeFunctionData, encodeAbiParameters, erc20Abi, getAbiItem, pad, parseAbi, parseAbiParameters, toFunctionSelector, toHex } from "viem";
import { entryPoint07Address, getUserOperationHash } from "viem/account-abstraction";

import { newAddress } from "../support/chain.mjs";
import { MODULES } from "../support/nexus.mjs";
import { nexusEncoder } from "../support/paths.mjs";
import { run } from "../support/process.mjs";

const [account, key, token, other, venue] = Array.from({ length: 5 }, newAddress);
const [UNTIL, DEPOSIT] = [1_900_000_000, toFunctionSelector("deposit(uint256)")];
const nexusAbi = parseAbi(["function execute(bytes32, bytes)", "function installModule(uint256, address, bytes)"]);

async function encode(deed, operation) {
  const { stdout, stderr } = await run(nexusEncoder, [], { input: JSON.stringify({ account, deed, operation }) });
  assert.ok(stdout, stderr);
  const output = JSON.parse(stdout);
  assert.equal(output.readsBack, true);
  const [, batch] = decodeFunctionData({ abi: nexusAbi, data: output.call.data }).args;
  return { ...output, calls: decodeAbiParameters(parseAbiParameters("(address target, uint256 value, bytes data)[]"), batch)[0] };
}

/** One grant, as we take it and as the SDK does. */
function grantOf({ caps, uses = null, nativeCap = null, targets = [] }) {
  const policy = ({ policy, initData }) => ({ policy, initData });
  const timeFrame = policy(sdk.getTimeFramePolicy({ validUntil: UNTIL, validAfter: 0 }));
  const capped = caps.map(({ token, units, spending }) => ({
    actionTarget: token,
    actionTargetSelector: toFunctionSelector(getAbiItem({ abi: erc20Abi, name: spending })),
    actionPolicies: [policy(sdk.getSpendingLimitsPolicy([{ token, limit: BigInt(units) }]))],
  }));
  const called = targets.map(({ address, selector }) => ({ actionTarget: address, actionTargetSelector: selector, actionPolicies: [timeFrame] }));
  const session = {
    sessionValidator: sdk.GLOBAL_CONSTANTS.OWNABLE_VALIDATOR_ADDRESS,
    sessionValidatorInitData: sdk.encodeValidationData({ threshold: 1, owners: [key] }),
    salt: pad("0x07"),
    userOpPolicies: [
      timeFrame,
      ...(uses ? [policy(sdk.getUsageLimitPolicy({ limit: BigInt(uses) }))] : []),
      ...(targets.length > 0 ? [policy(sdk.getValueLimitPolicy({ limit: BigInt(nativeCap ?? 1) }))] : []),
    ],
    erc7739Policies: { allowedERC7739Content: [], erc1271Policies: [] },
    actions: [...capped, ...called],
    permitERC4337Paymaster: false,
    chainId: 8453n,
  };
  return { session, grant: { key, salt: session.salt, caps, until: new Date(UNTIL * 1000).toISOString(), uses, nativeCap, targets } };
}

const cap = (token, units, spending = "transfer") => ({ token, units: toHex(units), spending });
const GRANTS = {
  "one token": { caps: [cap(token, 100n)] },
  "two tokens, one by approval, and a count": { caps: [cap(token, 2n ** 200n), cap(other, 1n, "approve")], uses: 5 },
  "the coin to a payee": { caps: [], nativeCap: toHex(10n ** 17n), targets: [{ address: other, selector: "0xffffffff" }] },
  "a function with no coin": { caps: [cap(token, 9n)], targets: [{ address: venue, selector: DEPOSIT }] },
};

for (const [name, settings] of Object.entries(GRANTS)) {
  test(`a grant of ${name} has the SDK's id and bytes, enabled or installed`, async () => {
    const { grant, session } = grantOf(settings);
    const enabling = await encode({ enable: { module: "newer", grant, way: "enableSessions" } });
    const expected = sdk.getEnableSessionsAction({ sessions: [session] });
    assert.equal(enabling.permissionId, sdk.getPermissionId({ session }));
    assert.deepEqual(enabling.calls, [{ target: expected.target, value: 0n, data: expected.callData }]);

    for (const module of ["older", "newer"]) {
      const { calls } = await encode({ install: { module, first: grant } });
      const { initData } = sdk.getSmartSessionsValidator({ sessions: [session], useRegistry: false });
      assert.deepEqual(decodeFunctionData({ abi: nexusAbi, data: calls.at(-1).data }).args, [1n, MODULES[module], initData]);
    }
  });
}

test("a removal has the SDK's bytes", async () => {
  const permissionId = pad("0x09");
  const { calls } = await encode({ remove: { sessions: [["newer", permissionId]] } });
  const { target, callData } = sdk.getRemoveSessionAction({ permissionId });
  assert.deepEqual(calls, [{ target, value: 0n, data: callData }]);
});

test("the hash that the owner signs is viem's", async () => {
  const [nonce, callData] = [2n ** 200n + 3n, concat(["0x1234", encodeAbiParameters([{ type: "address" }], [key])])];
  const fees = { preVerificationGas: 3, maxFeePerGas: 5, maxPriorityFeePerGas: 4 };
  const operation = { chainId: 8453, account, nonce: toHex(nonce), callData, callGas: 1, verificationGas: 2, preparedAt: 0, ...fees };
  const gas = Object.entries({ callGasLimit: 1, verificationGasLimit: 2, ...fees }).map(([name, value]) => [name, BigInt(value)]);
  const userOperation = { sender: account, nonce, callData, ...Object.fromEntries(gas) };
  const { hash } = await encode({ removeAll: { modules: ["older"] } }, operation);
  assert.equal(hash, getUserOperationHash({ chainId: 8453, entryPointAddress: entryPoint07Address, entryPointVersion: "0.7", userOperation }));
});
