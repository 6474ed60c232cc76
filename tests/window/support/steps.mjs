// The stretches of the wizard that several tests walk.
import { PAYEE } from "../../support/owner.mjs";

/** From the home screen to the limits, with whichever wallet is offered first. */
export async function startAgent(app, name) {
  await app.see(/Set up an agent|New agent/);
  await app.click((await app.text()).includes("New agent") ? "New agent" : "Set up an agent");
  await app.at("Which wallet");
  await app.click("Continue");
  await nameAgent(app, name);
}

/** From the network step to the limits. */
export async function nameAgent(app, name) {
  await app.at("Which network");
  await app.click("Continue");
  await app.fill("Name", name);
  await app.click("Continue");
  await app.at("What may it do?");
}

/** On the funding step. The vendor's tools can pay only with gas in the agent's key. */
export async function chooseOwnGas(app) {
  await app.click("Advanced");
  await app.click("With its own gas");
}

/** From the limits to the review: 10 USDC at a time and 30 a day, to PAYEE, with 100 USDC in the account. */
export async function describePayer(app, chooseSender = chooseOwnGas) {
  await app.fill("Most at a time", "10");
  await app.fill("Most in a day", "30");
  await app.fill("Who may be paid", PAYEE);
  await app.click("Continue");
  await chooseSender(app);
  await app.fill("USDC to send", "100");
  await app.click("Review");
  await app.see("You confirm");
}

export async function sign(app, wallet = "practice wallet") {
  await app.see("You confirm");
  await app.acknowledge();
  await app.click(`Sign with ${wallet}`);
}

/** From the handoff's page to its review. Returns where the app suggests saving it. */
export async function describeHandoff(app) {
  await app.see("May the agent check", /^\/.+$/m);
  const [path] = /^\/.+$/m.exec(await app.text());
  await app.click("Yes, ask the account");
  await app.click("Review");
  return path;
}

/** From a review to the home screen. */
export async function finish(app, wallet) {
  await sign(app, wallet);
  await app.click("Back to your agents");
}

/** From a setup's review to the home screen. Returns the handoff's path. */
export async function finishSetup(app, wallet) {
  await sign(app, wallet);
  await app.click("Continue to the handoff");
  const path = await describeHandoff(app);
  await sign(app, wallet);
  await app.at("The handoff is saved");
  await app.click("Back to your agents");
  return path;
}
