// The whole job by keyboard alone, in the smallest window, with axe's WCAG A and AA rules run on each screen.
import assert from "node:assert/strict";
import { test } from "node:test";

import { Key } from "selenium-webdriver";

import { newOwner, PAYEE } from "../support/owner.mjs";
import { audit as runAxe } from "./support/audit.mjs";
import { newDesktop } from "./support/desktop.mjs";

const MOST_TABS = 60;
const owner = await newOwner();
await owner.practiceUp();
const desktop = await newDesktop(owner);

const FOCUSED = `
  const { activeElement: focused } = document;
  return focused.matches("button, input, textarea, summary") ? (focused.labels?.[0] ?? focused).innerText.trim() : "";`;

for (const [theme, GTK_THEME] of Object.entries({ light: "Adwaita", dark: "Adwaita:dark" })) {
  test(`in the ${theme} theme`, async (t) => {
    const app = await desktop.openApp({ GTK_THEME });
    t.after(app.close);
    const { driver } = app;
    await app.see(/Set up an agent|New agent/);
    assert.equal(await driver.executeScript(`return matchMedia("(prefers-color-scheme: ${theme})").matches`), true);

    async function audit(shown) {
      await app.see(shown);
      await runAxe(driver, shown);
    }

    async function tabTo(name, ...keys) {
      for (let tabs = 0; !(await driver.executeScript(FOCUSED)).startsWith(name); tabs++) {
        assert.ok(tabs < MOST_TABS, `Tab never reaches ${name}`);
        await app.press(Key.TAB);
      }
      await app.press(...keys);
    }

    await audit(/practice network is ready|Your agents/);
    await tabTo(theme === "light" ? "Set up an agent" : "New agent", Key.ENTER);
    await audit("Which wallet");
    await tabTo("Continue", Key.ENTER);
    await audit("checks passed");
    await tabTo("Continue", Key.ENTER);
    await audit("Who is the agent?");
    await tabTo("Name", theme, Key.ENTER);
    await audit("Most at a time");
    await tabTo("Payer", Key.ARROW_RIGHT);
    await audit("Venues");
    await app.press(Key.ARROW_LEFT);
    await app.see("Who may be paid");
    await tabTo("More limits", Key.ENTER);
    await tabTo("Who may be paid", PAYEE.slice(0, -1));
    await app.noteOn("Who may be paid", /40|42/);
    await audit("Ask me first");
    await app.press(PAYEE.at(-1));
    await tabTo("Continue", Key.ENTER);
    await audit("Your wallet has");
    await tabTo("USDC to send", "100", Key.ENTER);
    await app.see("You confirm");
    await tabTo("Details", Key.ENTER);
    await audit("Agent key");
    await tabTo("Sign with", Key.ENTER);
    await audit("read back from the chain");
    await tabTo("Continue to the handoff", Key.ENTER);
    await audit("Save as");
    await tabTo("Yes, ask the account", Key.SPACE);
    await tabTo("Review", Key.ENTER);
    await audit("You confirm");
    await tabTo("Sign with", Key.ENTER);
    await audit("Paste this message");
    await tabTo("Back to your agents", Key.ENTER);
    await app.see("Your agents");
    await tabTo("Details", Key.ENTER);
    await audit("Permission");
    await tabTo("Spending and health", Key.ENTER);
    await audit("It can work");
    await tabTo("All its activity", Key.ENTER);
    await audit("Created its account");
    await tabTo("Back", Key.ENTER);
    await app.see("Your agents");
    await tabTo("More…", Key.ENTER);
    await audit("Tripwires");
    await tabTo("Edit…", Key.ENTER);
    await audit("keep secrets out of it");
    await tabTo("Stop all", Key.ENTER);
    await audit("Every agent is stopped");
    await tabTo("Decide what’s next", Key.ENTER);
    await audit("Unfreeze as is");
    await tabTo("Later", Key.ENTER);
    await audit("Guardian on Practice");
    await tabTo("Manage…", Key.ENTER);
    await audit("This computer");
    await tabTo("Back", Key.ENTER);
    await app.see("Your agents");
    await tabTo("Settings", Key.ENTER);
    await audit("Address book");
    await tabTo("New list…", Key.ENTER);
    await audit("Agents that follow it");
  });
}
