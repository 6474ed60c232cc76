// Many agents at once, made straight on the chain: a `setup` for each would take minutes.
import { readFileSync } from "node:fs";
import { join } from "node:path";

import {
  concat,
  encodeAbiParameters,
  encodeFunctionData,
  getCreate2Address,
  getCreateAddress,
  toHex,
  zeroAddress,
  zeroHash,
} from "viem";

import { CREATE2_DEPLOYER, eth, newAddress } from "./chain.mjs";
import { PAYEE } from "./owner.mjs";
import { root } from "./paths.mjs";

export const artifact = (name, version = 2) =>
  JSON.parse(readFileSync(join(root, `contracts/releases/v${version}/${name}.json`), "utf8"));
export const hubAbi = artifact("Hub").abi;
// Version 2 only adds to the end of what `status` returns.
const accountAbi = artifact("AgentAccount", 1).abi;
const UNLIMITED = 2n ** 96n - 1n;
// Clear of those that the app counts through.
const FIRST_SALT = 10_000;
const FIRST_HUB = "0xa007A99ca4ddf692a2241A50872fd9cA1Cc53bdb";
const WITHOUT_ARGUMENTS = ["Known", "V3RouterAdapter", "V3Router02Adapter", "V3PositionsAdapter", "AaveV3Adapter"];

/** Deploys our contracts where the app expects them on a real network, and returns the hub. */
export async function deployContracts(chain, version = 2) {
  const addresses = { OldHub: FIRST_HUB };
  const first = version === 1 ? [] : WITHOUT_ARGUMENTS.map((name) => ({ name, args: [] }));
  for (const { name, args } of [...first, ...artifact("deployment", version)]) {
    const values = args.map((arg) => encodeAbiParameters([{ type: "address" }], [addresses[arg]]));
    const bytecode = concat([artifact(name, version).bytecode, ...values]);
    await chain.sendAsStranger({ target: CREATE2_DEPLOYER, value: 0n, data: concat([zeroHash, bytecode]) });
    addresses[name] = getCreate2Address({ from: CREATE2_DEPLOYER, salt: zeroHash, bytecode });
  }
  return addresses.Hub;
}

/** Where a plain transfer stops the agents of a hub of version 2, and those of the hub before it. */
export const stopsOf = (hub) => getCreateAddress({ from: hub, nonce: 1n });

async function epochOf(chain, hub, owner) {
  const [, epoch] = await chain.read(stopsOf(hub), "stopsAndEpoch(address) returns (uint40, uint40)", [owner]);
  return epoch;
}

/** Creates `count` accounts for `owner`, each holding `value` and able to pay ETH. Returns all of the owner's. */
export async function createAccounts(chain, { hub, owner, guardian, count, value = 0n }) {
  const caps = { maxPerTx: eth("1"), maxDaily: eth("1"), maxTotal: UNLIMITED, askFrom: UNLIMITED, maxTxCount: 20 };
  const permission = {
    ...{ actions: 1, pays: true, anyRecipient: false, recipients: [PAYEE], venues: [], maxSlippageBps: 300, gasBudget: 0n },
    ...{ budgets: [], gasIsDaily: false, validUntil: 2 ** 40 - 1, activeFrom: 0, activeUntil: 0 },
    assets: [{ asset: zeroAddress, ...caps, feed: zeroAddress, feedMaxAge: 0 }],
  };
  await chain.setBalance({ address: owner, value: eth("100") });
  await chain.impersonateAccount({ address: owner });
  await chain.setAutomine(false);
  const first = await chain.nonceOf(owner);
  const { abi } = artifact("Hub", hub === FIRST_HUB ? 1 : 2);
  const epoch = hub === FIRST_HUB ? [] : [await epochOf(chain, hub, owner)];
  for (let index = 0; index < count; index += 1) {
    const args = [...epoch, toHex(FIRST_SALT + first + index, { size: 32 }), newAddress(), guardian, permission, 0n, 0n];
    const data = encodeFunctionData({ abi, functionName: "create", args });
    const transaction = { from: owner, to: hub, data, value: toHex(value), gas: toHex(500_000) };
    await chain.request({ method: "eth_sendTransaction", params: [{ ...transaction, nonce: toHex(first + index) }] });
    if (index % 25 === 24) await chain.mine({ blocks: 1 });
  }
  await chain.mine({ blocks: 1 });
  await chain.setAutomine(true);
  const args = [owner, 0n, 1000n];
  return (await chain.readContract({ address: hub, abi: hubAbi, functionName: "accountsOf", args }))[0];
}

/** An account's own record: `{signer, frozen, revoked, version}` and more. */
export const statusOf = (chain, address) => chain.readContract({ address, abi: accountAbi, functionName: "status" });

/** Adds `chain` to `owner`'s networks, with `count` agents of a stranger's that this computer only guards. */
export async function guardedFleet(owner, chain, { network, count, rpcUrl = chain.rpcUrl, hub, value }) {
  hub ??= await deployContracts(chain);
  await owner.ok(["network", "add", network, "--rpc-url", rpcUrl]);
  const guardian = await owner.guardian(network);
  await chain.setBalance({ address: guardian, value: eth("1") });
  const holder = newAddress();
  const accounts = await createAccounts(chain, { hub, owner: holder, guardian, count, value });
  await owner.ok(["recover", "--network", network, "--owner", holder]);
  return { hub, holder, guardian, accounts };
}
