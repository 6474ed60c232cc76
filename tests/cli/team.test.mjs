// A member and a new owner, each with a device of their own.
import assert from "node:assert/strict";
import { after, test } from "node:test";

import { installAgent } from "../support/agent.mjs";
import { DAY, transfer, usdc } from "../support/chain.mjs";
import { emulatedWallet } from "../support/devices.mjs";
import { newOwner, PAYEE, payerPolicy } from "../support/owner.mjs";

const device = await emulatedWallet("trezor");
after(() => device.stop());
const owner = await newOwner(device.env);
const { chain, tokens } = await owner.practiceUp();
await chain.jumpToHour(6);
const agent = await owner.hire("payer", { policy: payerPolicy({ limit: { askFrom: "8 USDC" } }) });
const pay = (amount) => transfer(tokens.USDC, PAYEE, usdc(amount));
const [asOwner, onDevice] = ["practice", device.kind].map((wallet) => ["--network", "practice", "--wallet", wallet]);
const messages = async () => (await device.prompts()).flatMap(({ fields }) => fields.Message ?? []).join("\n");

test("a member approves a hold, and reads it in words", async () => {
  await owner.ok(["members", "add", device.address, "--freeze", "--approve", "9 USDC", "--daily", "20 USDC", ...asOwner]);
  const { id } = await owner.ok(["holds", "add", agent.requestFile(pay("9"))]);
  await owner.ok(["holds", "approve", id, "--wallet", device.kind]);
  assert.match(await messages(), new RegExp(`(?=.*\\b9\\b)(?=.*USDC)(?=.*${PAYEE})(?=.*${device.address})`, "s"));
  await agent.does(pay("9"));
  const { stdout } = await owner.raw(["members", "list"]);
  assert.match(stdout, /may freeze, and approve 9 USDC at a time and 20 USDC a day \(11 USDC left today\)/);
});

test("the recovery address takes the agents over, and a handoff that it signs works", async () => {
  await owner.ok(["owner", "recovery", device.address, ...asOwner]);
  const { owner: lost } = await owner.status("payer");
  await owner.ok(["owner", "change", device.address, "--owner", lost, ...onDevice]);
  assert.equal((await owner.ok(["status"])).ownerChanges[0].to, device.address);
  await chain.increaseTime({ seconds: 14 * DAY });
  await chain.mine({ blocks: 1 });
  const { agents } = await owner.ok(["owner", "accept", ...onDevice]);
  assert.deepEqual(agents.map(({ name, owner, state }) => [name, owner, state]), [["payer", device.address, "frozen"]]);

  const out = owner.home.path("new.zip");
  await owner.ok(["rotate", "payer", "--out", out]);
  const renewed = await installAgent(out);
  assert.equal((await renewed.check()).exitStatus, 0);
  await renewed.does(pay("1"));
});
