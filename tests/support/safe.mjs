// The published Safe 1.4.1 behind its proxy, and the computer of another co-signer.
import assert from "node:assert/strict";
import { copyFileSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

import { concat, encodePacked, getAddress, pad, size, zeroAddress, zeroHash } from "viem";

import { call, eth, newAddress } from "./chain.mjs";
import { newOwner } from "./owner.mjs";
import { root } from "./paths.mjs";

const ARTIFACTS = join(root, "contracts/node_modules/@safe-global/safe-contracts/build/artifacts/contracts");
const TRANSACTION = "address,uint256,bytes,uint8,uint256,uint256,uint256,address,address";

export const jsonIn = (file) => JSON.parse(readFileSync(file, "utf8"));

/** A Safe that needs two of `cosigners`. */
export async function newSafe(chain, cosigners) {
  const account = newAddress();
  await chain.setBalance({ address: account, value: eth("1") });
  await chain.impersonateAccount({ address: account });
  async function deploy(folder, name, argument = "0x") {
    const { bytecode } = jsonIn(join(ARTIFACTS, folder, `${name}.sol/${name}.json`));
    const hash = await chain.sendTransaction({ account, chain: null, data: concat([bytecode, argument]), gas: 8_000_000n });
    return getAddress((await chain.receiptOf(hash)).contractAddress);
  }
  async function send(request, from) {
    assert.equal((await chain.sendAsStranger(request, from)).status, "success");
  }
  const address = await deploy("proxies", "SafeProxy", pad(await deploy("", "Safe")));
  const multiSend = await deploy("libraries", "MultiSendCallOnly");
  const settings = [cosigners, 2n, zeroAddress, "0x", zeroAddress, zeroAddress, 0n, zeroAddress];
  await send(call(address, "setup(address[],uint256,address,bytes,address,address,uint256,address)", settings));

  /** Runs a file of the Transaction Builder's, as the Safe's own app would. The last two co-signers approve it. */
  async function runBatch(file) {
    const { chainId, meta, transactions } = jsonIn(file);
    assert.deepEqual([Number(chainId), meta.createdFromSafeAddress], [await chain.getChainId(), address]);
    const pack = ({ to, value, data }) =>
      encodePacked(["uint8", "address", "uint256", "uint256", "bytes"], [0, to, BigInt(value), BigInt(size(data)), data]);
    const { data } = call(multiSend, "multiSend(bytes)", [concat(transactions.map(pack))]);
    const fields = [multiSend, 0n, data, 1, 0n, 0n, 0n, zeroAddress, zeroAddress];
    const nonce = await chain.read(address, "nonce() returns (uint256)");
    const hash = await chain.read(address, `getTransactionHash(${TRANSACTION},uint256) returns (bytes32)`, [...fields, nonce]);
    const approvers = cosigners.slice(-2).sort((a, b) => (BigInt(a) < BigInt(b) ? -1 : 1));
    await send(call(address, "approveHash(bytes32)", [hash]), approvers[0]);
    const approvals = concat(approvers.flatMap((approver) => [pad(approver), zeroHash, "0x01"]));
    await send(call(address, `execTransaction(${TRANSACTION},bytes)`, [...fields, approvals]), approvers[1]);
  }
  return { address, runBatch };
}

/** A computer that knows nothing but where `owner`'s practice network is. */
export async function anotherComputer(owner, env) {
  const other = await newOwner(env);
  const [from, to] = [owner, other].map(({ dataDir }) => join(dataDir, "practice-network"));
  mkdirSync(to, { recursive: true, mode: 0o700 });
  for (const name of ["port", "usdc", "wallet.key"]) copyFileSync(join(from, name), join(to, name));
  return other;
}
