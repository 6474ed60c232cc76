// An agent that knows only its session file, viem and Rhinestone's SDK.
import { readFileSync } from "node:fs";

import {
  encodeSmartSessionSignature,
  getOwnableValidatorMockSignature,
  SmartSessionMode,
} from "@rhinestone/module-sdk";
import {
  createWalletClient,
  encodeFunctionData,
  encodePacked,
  http,
  parseAbi,
  parseEventLogs,
  publicActions,
  zeroHash,
} from "viem";
import {
  createBundlerClient,
  entryPoint07Abi as abi,
  getUserOperationHash,
  toPackedUserOperation,
} from "viem/account-abstraction";
import { privateKeyToAccount } from "viem/accounts";

const OWN_GAS = { callGasLimit: 500_000n, verificationGasLimit: 800_000n, preVerificationGas: 0n };

/**
 * Makes one call, `{target, value, data}`, as the session in the file at `path`, and resolves to its transaction's
 * hash. Rejects with the reason if it is refused or fails. With no `bundlerUrl`, the session's key sends `handleOps`
 * and needs ETH of its own. The options stand in for what the file leaves out.
 */
export async function spend(path, { target, value, data }, options = {}) {
  const file = { ...JSON.parse(readFileSync(path, "utf8")), ...options };
  const { account: sender, chainId, entryPoint: address, permissionId } = file;
  const key = privateKeyToAccount(file.privateKey);
  const transport = http(file.rpcUrl, { timeout: 120_000, retryCount: 0 });
  const client = createWalletClient({ account: key, transport, pollingInterval: 50 }).extend(publicActions);
  const wrap = (signature) => encodeSmartSessionSignature({ mode: SmartSessionMode.USE, permissionId, signature });
  async function signed(userOperation) {
    const hash = getUserOperationHash({ chainId, entryPointAddress: address, entryPointVersion: "0.7", userOperation });
    return { ...userOperation, signature: wrap(await key.sign({ hash })) };
  }

  const draft = {
    sender,
    nonce: await client.readContract({ address, abi, functionName: "getNonce", args: [sender, BigInt(file.nonceKey)] }),
    callData: encodeFunctionData({
      abi: parseAbi(["function execute(bytes32 mode, bytes call)"]),
      args: [zeroHash, encodePacked(["address", "uint256", "bytes"], [target, value, data])],
    }),
    signature: wrap(getOwnableValidatorMockSignature({ threshold: 1 })),
  };

  let receipt;
  if (file.bundlerUrl) {
    const bundler = createBundlerClient({ client, transport: http(file.bundlerUrl), pollingInterval: 50 });
    const { fast } = await bundler.request({ method: "pimlico_getUserOperationGasPrice", params: [] });
    const fees = { maxFeePerGas: BigInt(fast.maxFeePerGas), maxPriorityFeePerGas: BigInt(fast.maxPriorityFeePerGas) };
    const priced = { ...draft, ...fees, entryPointAddress: address };
    const { callGasLimit, verificationGasLimit, preVerificationGas } = await bundler.estimateUserOperationGas(priced);
    const operation = await signed({ ...priced, callGasLimit, verificationGasLimit, preVerificationGas });
    ({ receipt } = await bundler.waitForUserOperationReceipt({ hash: await bundler.sendUserOperation(operation) }));
  } else {
    const operation = await signed({ ...draft, ...OWN_GAS, maxFeePerGas: 0n, maxPriorityFeePerGas: 0n });
    const args = [[toPackedUserOperation(operation)], key.address];
    const hash = await client.writeContract({ chain: null, address, abi, functionName: "handleOps", args });
    receipt = await client.waitForTransactionReceipt({ hash });
  }
  const events = parseEventLogs({ abi, logs: receipt.logs, eventName: "UserOperationEvent", args: { sender } });
  if (!events.some(({ args }) => args.nonce === draft.nonce && args.success)) {
    throw new Error(`The call failed in ${receipt.transactionHash}.`);
  }
  return receipt.transactionHash;
}
