// The stand-in service's side of the chain.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";

import { encodeDeployData, encodeFunctionData, getAddress, toHex, zeroAddress } from "viem";

import { newAddress } from "../chain.mjs";
import { root } from "../paths.mjs";
import { run } from "../process.mjs";

export const newId = () => toHex(crypto.getRandomValues(new Uint8Array(32)));

export async function hostedContracts(chain) {
  const input = JSON.stringify({
    language: "Solidity",
    sources: { standIn: { content: readFileSync(join(import.meta.dirname, "StandIn.sol"), "utf8") } },
    settings: { outputSelection: { "*": { "*": ["abi", "evm.bytecode.object"] } } },
  });
  const output = JSON.parse((await run(process.execPath, [join(root, "contracts/script/solc.js")], { input })).stdout);
  assert.ok(output.contracts, JSON.stringify(output.errors));
  const { Account, Registry } = output.contracts.standIn;
  const backend = newAddress();

  async function deploy({ abi, evm }, args) {
    const data = encodeDeployData({ abi, bytecode: `0x${evm.bytecode.object}`, args });
    return getAddress((await chain.sendAsStranger({ value: 0n, data })).contractAddress);
  }
  const registry = await deploy(Registry, []);
  async function write(functionName, args, from = backend) {
    const data = encodeFunctionData({ abi: Registry.abi, functionName, args });
    assert.equal((await chain.sendAsStranger({ target: registry, value: 0n, data }, from)).status, "success");
  }

  return {
    deployAccount: (owner, signer, agent) => deploy(Account, [owner, signer, agent, registry]),
    revoke: (permission) => write("revokePermission", [permission]),
    /** Returns the permission's id. */
    async mint(agent, { assetLimits, allowedRecipients = [] }, validUntil, grantor) {
      const id = newId();
      await write("grant", [id, agent, BigInt(Math.floor(Date.parse(validUntil) / 1000) || 0), allowedRecipients], grantor);
      for (const { asset, maxPerTx, maxDaily, maxTxCount = 0 } of assetLimits) {
        await write("limit", [id, asset === "native" ? zeroAddress : asset, ...[maxPerTx, maxDaily, maxTxCount].map(BigInt)]);
      }
      return id;
    },
  };
}
