// axe's WCAG A and AA rules, and a check that nothing scrolls sideways.
import assert from "node:assert/strict";

import axe from "axe-core";

const AUDIT = `
  const [scheme, done] = arguments;
  const { style } = document.documentElement;
  style.colorScheme = scheme;
  const tooWide = [...document.querySelectorAll("html, .scroller")].filter((box) => box.scrollWidth > box.clientWidth);
  axe.run({ runOnly: ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"], resultTypes: ["violations"] })
    .then(({ violations }) => [
      ...violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => id + ": " + html)),
      ...tooWide.map(() => "scrolls sideways"),
    ], (error) => [String(error)])
    .then((faults) => ((style.colorScheme = ""), done(faults)));`;
const SCREEN = `return [...document.querySelectorAll("h1, dialog h2")].map(({ innerText }) => innerText).join(" / ")`;

/** Without a scheme, as the desktop has it. */
export async function audit(driver, what, scheme = "") {
  if (!(await driver.executeScript("return 'axe' in window"))) await driver.executeScript(axe.source);
  assert.deepEqual(await driver.executeAsyncScript(AUDIT, scheme), [], `${what} ${scheme}`);
}

const audited = new Set();

/** In light and dark, the first time that this test file passes a screen with this title. */
export async function auditIfNew(driver) {
  const title = await driver.executeScript(SCREEN);
  if (audited.has(title)) return;
  audited.add(title);
  for (const scheme of ["light", "dark"]) await audit(driver, title, scheme);
}
