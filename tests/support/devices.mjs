// The emulated wallets of tests/devices. Their owner approves everything until told otherwise.
import assert from "node:assert/strict";
import { join } from "node:path";

import { decodeFunctionData, erc20Abi, formatEther } from "viem";

import { root } from "./paths.mjs";
import { start } from "./process.mjs";

/**
 * `kind` is "ledger" or "trezor". There is one port for a Trezor, so a second one waits for the first to stop.
 * `options` are the rig's: `model` (nanosp or flex; one, safe3 or safe7), `seed`, and a Trezor's `pin` and `passphrase`.
 */
export async function emulatedWallet(kind, options = {}) {
  const flags = Object.entries(options).flatMap(([name, value]) => [`--${name}`, value]);
  const rig = start(join(root, "tests/devices/run"), [kind, ...flags]);
  const { env, address, controlUrl } = JSON.parse(await rig.printed(/^\{.*\n/m));

  async function control(path, request) {
    const response = await fetch(controlUrl + path, request);
    const state = await response.json();
    assert.ok(response.ok, state.error);
    return state;
  }
  const prompts = async () => (await control("/answered")).prompts;

  return {
    kind,
    env,
    address,
    /** Each `{screens, presses, fields, outcome}`, once none is open. */
    prompts,
    approvals: async () => (await prompts()).filter(({ outcome }) => outcome === "approved").length,
    /** Resolves once the owner has read a prompt and holds it, because the answer is "wait". */
    waiting: () => control("/waiting"),
    /** A Trezor's has `pinPositions` while it shows its grid. */
    state: () => control("/"),
    /** Takes `answers`, of which the last repeats, `forget`, and a Nano's `blindSigning`. */
    set: (settings) => control("/", { method: "POST", body: JSON.stringify(settings) }),
    /** Unplugs it. */
    stop: rig.stop,
  };
}

/** What the reviews in a command's output say that the wallet will show: one `{label: value}` for each prompt. */
export function previewsIn(output) {
  return [...output.matchAll(/^ {3}On the wallet\n((?: {5}.*\n)+)/gm)].map(([, lines]) =>
    Object.fromEntries([...lines.matchAll(/^ {5}([\w ()-]{1,24}): (.*)$/gm)].map((line) => line.slice(1))),
  );
}

/** A prompt's values. A simulated Trezor's are what it was sent, so they are put as a Model One on Sepolia puts it. */
export function shownBy(device, { fields }) {
  if (device.kind === "ledger" || !fields["Maximum fee"]) return fields;
  const coin = (wei) => `${formatEther(BigInt(wei.replace(" wei", "")))} tSEP`;
  const fee = { "Maximum fee": coin(fields["Maximum fee"]) };
  if (!fields.Data) return { Amount: coin(fields.Amount), To: fields.To, ...fee };
  const [To, units] = decodeFunctionData({ abi: erc20Abi, data: `0x${fields.Data}` }).args;
  return { Amount: `${units} Wei UNKN`, To, ...fee };
}
