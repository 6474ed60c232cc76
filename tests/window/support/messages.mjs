// Every window test is also a test that no secret reaches the web view or the log.
import { existsSync } from "node:fs";
import { join } from "node:path";

import { assertNoSecret, contentsUnder, secretsOf } from "../../support/secrets.mjs";

// Replies come through fetch, and what a channel pushes through Tauri's table of callbacks.
const RECORD = `
  const messages = (window.messagesSeen ??= []);
  const { fetch, __TAURI_INTERNALS__: { callbacks } } = window;
  window.fetch = async (...args) => {
    const response = await fetch(...args);
    messages.push(await response.clone().text());
    return response;
  };
  Object.defineProperty(callbacks, "get", {
    value(id) {
      const callback = Map.prototype.get.call(callbacks, id);
      return callback && ((data) => (messages.push(JSON.stringify(data)), callback(data)));
    },
  });`;

export const messagesTo = (driver) => driver.executeScript("return window.messagesSeen.join('\\n')");

/** Records what the shell sends the page from now on. Returns the check, for when the test is done. */
export async function watchMessages(driver, owner) {
  await driver.wait(() => driver.executeScript("return document.readyState === 'complete' && !!window.__TAURI_INTERNALS__"));
  await driver.executeScript(RECORD);
  return async () => {
    // A test may have ended the app on purpose.
    const messages = await messagesTo(driver).catch(() => "");
    const logs = join(owner.dataDir, "logs");
    assertNoSecret(secretsOf(owner), [["a message to the web view", messages], ...(existsSync(logs) ? contentsUnder(logs) : [])]);
  };
}
