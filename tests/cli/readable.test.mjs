// An agent's whole life with blind signing off: on the real Ledger app in Speculos, and on our Trezor simulator.
import assert from "node:assert/strict";
import { test } from "node:test";

import { getAddress, isAddressEqual } from "viem";

import { installAgent, NOT_PERMITTED, OVER_A_LIMIT } from "../support/agent.mjs";
import { CREATE2_DEPLOYER, eth, newAddress, transfer, usdc } from "../support/chain.mjs";
import { emulatedWallet, previewsIn, shownBy } from "../support/devices.mjs";
import { newOwner, PAYEE, payerPolicy } from "../support/owner.mjs";
import { SEPOLIA_USDC as USDC, sepoliaLike } from "../support/sepolia.mjs";

const RECIPIENTS = [PAYEE, newAddress(), newAddress(), newAddress(), newAddress()];
const policy = (limit) => payerPolicy({ limit, constraints: { allowedRecipients: RECIPIENTS } });

function assertSays({ Message }, ...phrases) {
  for (const phrase of phrases) assert.ok(Message.includes(phrase), `"${phrase}" isn't in: ${Message}`);
}

const DEVICES = {
  "Ledger Nano S Plus": ["ledger", { model: "nanosp" }],
  "Ledger Flex": ["ledger", { model: "flex" }],
  "simulated Trezor Model One": ["trezor", { model: "one" }],
};

for (const [model, [wallet, options]] of Object.entries(DEVICES)) {
  test(`every order is read on a ${model}`, async (t) => {
    const device = await emulatedWallet(wallet, options);
    t.after(() => device.stop());
    const [owner, chain] = await Promise.all([newOwner(device.env), sepoliaLike()]);
    await chain.setBalance({ address: device.address, value: eth("10") });
    await chain.giveUsdc(device.address, usdc("1000"));
    await owner.ok(["network", "set", "sepolia", "--rpc-url", chain.rpcUrl, "--agent-rpc-url", chain.rpcUrl]);
    await owner.ok(["wallet", "add", wallet]);
    const [{ address: guardian }] = (await owner.ok(["guardian", "status", "--network", "sepolia"])).guardians;
    const setupArgs = (name, settings) => owner.setupArgs(name, { network: "sepolia", wallet, ...settings });
    const pay = (amount) => transfer(USDC, PAYEE, usdc(amount));

    const paymentIn = (shown) => [shown.Send ?? shown.Amount, shown.To];
    const coin = (amount) => `${amount} ${wallet === "ledger" ? "ETH" : "tSEP"}`;
    const dollars = (amount) => (wallet === "ledger" ? `${amount} tUSDC` : `${usdc(amount)} Wei UNKN`);

    /** Gives an order, and returns what the device showed, which must be what the review said that it would. */
    async function give(args) {
      await device.set({ forget: true });
      const outcome = await owner.ok(args);
      const review = owner.transcript.at(-1);
      const shown = (await device.prompts()).map((prompt) => shownBy(device, prompt));
      // The simulator records the whole fee, and not its parts.
      const compared = (fields) => Object.entries(fields).filter(([label]) => !label.endsWith("per gas"));
      assert.deepEqual(shown.map(compared), previewsIn(review).map(compared));
      assert.ok(review.includes(`Confirmations on the wallet: ${shown.length}.`), review);
      assert.equal(outcome.confirmations, shown.length);
      return { ...outcome, shown };
    }

    await t.test("first use: one plain transfer pays the guardian, which deploys the contracts", async () => {
      const { shown, transactions, agent } = await give(setupArgs("first", { fund: [] }));
      const [statement, refill, gas] = shown;
      assertSays(statement, `New account ${agent.account}`, `Guardian ${guardian} may freeze`);
      assert.deepEqual([shown.length, refill.To, gas.To], [4, guardian, agent.account]);

      const sent = await Promise.all(transactions.map((hash) => chain.getTransaction({ hash })));
      const deployers = sent.filter(({ to }) => isAddressEqual(to, CREATE2_DEPLOYER)).map(({ from }) => getAddress(from));
      assert.deepEqual(deployers, Array(14).fill(guardian));
      assert.equal(agent.state, "active");
    });

    let agent, account;
    await t.test("a setup with five recipients, ETH and a token takes four confirmations", async () => {
      const flags = ["--agent-gas", "0.1 ETH", "--deposit", "0.005 ETH"];
      const setup = await give(setupArgs("payer", { policy: policy(), fund: ["100 USDC", "0.5 ETH"], flags }));
      account = setup.agent.account;
      assert.equal(setup.shown.length, 4);
      const [statement, ether, token, handoff] = setup.shown;
      assertSays(
        statement,
        `New account ${account}, key ${setup.agent.signer}.`,
        "USDC: [10] each, [30] a day",
        ...RECIPIENTS,
        "Sends its key [0.1] ETH. Deposits [0.005] ETH for gas.",
        "On Sepolia",
      );
      assert.deepEqual(paymentIn(ether), [coin("0.605"), account]);
      assert.deepEqual(paymentIn(token), [dollars("100"), account]);
      assertSays(handoff, account);

      assert.equal(await chain.balanceOf(account), eth("0.5"));
      assert.equal(await chain.balanceOf(setup.agent.signer), eth("0.1"));
      assert.equal(await chain.depositOf(account), eth("0.005"));
      agent = await installAgent(setup.handoffs[0].path);
      assert.equal(await agent.isDenied(pay("10.000001")), OVER_A_LIMIT);
    });

    await t.test("funding", async () => {
      const { shown } = await give(["fund", "payer", "12.345678 USDC", "0.25 ETH", "--deposit", "0.001 ETH"]);
      const [statement, ...payments] = shown;
      assertSays(statement, `Gas from account ${account}. Deposits [0.001] ETH for gas.`);
      assert.deepEqual(payments.map(paymentIn), [
        [coin("0.251"), account],
        [dollars("12.345678"), account],
      ]);
      assert.equal(await chain.balanceOf(account, USDC), usdc("112.345678"));
      assert.equal(await chain.balanceOf(account), eth("0.75"));
      assert.equal(await chain.depositOf(account), eth("0.006"));
    });

    await t.test("a change of limits", async () => {
      const wider = policy({ maxPerTx: "25.5 USDC", maxDaily: "80 USDC", askFrom: "20 USDC" });
      const { shown } = await give(["limits", "payer", "--policy", owner.file(wider)]);
      assert.equal(shown.length, 1);
      assertSays(shown[0], `New limits for account ${account}`, "USDC: [25.5] each, [80] a day, ask from [20].");
      assert.match((await owner.status("payer")).summary, /\b25\.5 USDC/);
    });

    await t.test("a key rotation", async () => {
      const out = owner.home.path("rotated.zip");
      const { shown } = await give(["rotate", "payer", "--agent-gas", "0.2 ETH", "--out", out]);
      const signer = await chain.read(account, "signer() returns (address)");
      assert.equal(shown.length, 3);
      assertSays(shown[0], `Give account ${account} the new key ${signer} in place of`);
      assert.deepEqual(paymentIn(shown[1]), [coin("0.2"), signer]);
      agent = await installAgent(out);
    });

    await t.test("approving a held payment", async () => {
      const { id } = await owner.ok(["holds", "add", agent.requestFile(pay("22.25"))]);
      const { shown } = await give(["holds", "approve", id]);
      assert.equal(shown.length, 1);
      assertSays(shown[0], `Let account ${account}`, `pay up to [22.25] USDC to ${PAYEE} once`);
      await agent.does(pay("22.25"));
      assert.equal(await chain.balanceOf(PAYEE, USDC), usdc("22.25"));
    });

    await t.test("revocation", async () => {
      const { shown } = await give(["revoke", "payer"]);
      assert.equal(shown.length, 1);
      assertSays(shown[0], `Revoke for good account ${account}.`);
      assert.equal(await agent.isDenied(pay("1")), NOT_PERMITTED);
    });

    await t.test("withdrawal", async () => {
      const before = await chain.balanceOf(device.address);
      const { shown } = await give(["withdraw", "payer"]);
      assert.equal(shown.length, 1);
      assertSays(shown[0], `Send me all USDC, ETH and gas deposits in account ${account}.`);
      assert.equal(await chain.balanceOf(device.address), before + eth("0.756"));
      assert.equal(await chain.balanceOf(device.address, USDC), usdc("977.75"));
    });
  });
}
