// What a release's fixture and its test agree on. See docs/releasing.md.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { keccak256, toHex } from "viem";

import { bareChain, eth } from "../support/chain.mjs";

// A handoff names its ports, so these can't be chosen afresh. They are below those that the system hands out.
export const [GATEWAY_PORT, RPC_PORT] = [27844, 27845];

/** The chain as it was before the fixture's first transaction. */
export async function beginChain(timestamp, wallet) {
  const chain = await bareChain(11155111, { port: RPC_PORT, timestamp });
  await chain.setBalance({ address: wallet, value: eth("10") });
  return chain;
}

/** The guardian's file is a bare private key, so it is worked out instead of being kept. */
export function placeGuardian({ dataDir }) {
  mkdirSync(join(dataDir, "guardian"), { recursive: true });
  writeFileSync(join(dataDir, "guardian/guardian.key"), keccak256(toHex("the guardian of the release fixtures")));
}
