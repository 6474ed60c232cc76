// A network at its worst, for the main job: a bare chain with 200 ms blocks, and a Ledger on its factory settings.
import { setTimeout as sleep } from "node:timers/promises";

import { eth, usdc } from "./chain.mjs";
import { emulatedWallet } from "./devices.mjs";
import { ROUGH, roughProxy } from "./rough.mjs";
import { sepoliaLike } from "./sepolia.mjs";

/**
 * Both of the owner's `rpcs` have every switch on. The first, which agents get too, is always a block behind and serves
 * no logs. The second is behind at every other call.
 */
export async function roughNetwork() {
  const [chain, ledger] = await Promise.all([sepoliaLike({ blockTime: 0.2 }), emulatedWallet("ledger")]);
  await chain.setBalance({ address: ledger.address, value: eth("10") });
  await chain.giveUsdc(ledger.address, usdc("1000"));
  const rpcs = [await roughProxy(chain.rpcUrl, { ...ROUGH, noLogs: true, behind: { blocks: 1 } }), await roughProxy(chain.rpcUrl, ROUGH)];
  return { chain, ledger, rpcs };
}

/** The released command needs nine of the twenty calls, and doesn't wait for them. So its agent has to. */
export async function patiently(attempt) {
  return attempt().catch(() => sleep(ROUGH.throttle.seconds * 1000).then(attempt));
}
