// axe's WCAG A and AA rules, and a check that nothing scrolls sideways.
import assert from "node:assert/strict";

import axe from "axe-core";

// The build turns light-dark() into these two switches.
const SCHEMES = {
  light: "color-scheme: light; --lightningcss-light: initial; --lightningcss-dark: ;",
  dark: "color-scheme: dark; --lightningcss-light: ; --lightningcss-dark: initial;",
};
const AUDIT = `
  const [scheme, done] = arguments;
  const { style } = document.documentElement;
  style.cssText = scheme;
  for (const transition of document.getAnimations()) if (transition instanceof CSSTransition) transition.finish();
  const ink = getComputedStyle(document.body).color;
  const tooWide = [...document.querySelectorAll("html, .scroller")].filter((box) => box.scrollWidth > box.clientWidth);
  axe.run({ runOnly: ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"], resultTypes: ["violations"] })
    .then(({ violations }) => [
      ...violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => id + ": " + html)),
      ...tooWide.map(() => "scrolls sideways"),
    ], (error) => [String(error)])
    .then((faults) => ((style.cssText = ""), done({ faults, ink })));`;
const SCREEN = `return [...document.querySelectorAll("h1, dialog h2")].map(({ innerText }) => innerText).join(" / ")`;

/** Without a scheme, as the desktop has it. Returns the text's colour. */
export async function audit(driver, what, scheme = "") {
  if (!(await driver.executeScript("return 'axe' in window"))) await driver.executeScript(axe.source);
  const { faults, ink } = await driver.executeAsyncScript(AUDIT, SCHEMES[scheme] ?? "");
  assert.deepEqual(faults, [], `${what} ${scheme}: ${faults.join("\n")}`);
  return ink;
}

const audited = new Set();

/** In light and dark, the first time that this test file passes a screen with this title. */
export async function auditIfNew(driver) {
  const title = await driver.executeScript(SCREEN);
  if (audited.has(title)) return;
  audited.add(title);
  assert.notEqual(await audit(driver, title, "light"), await audit(driver, title, "dark"), "the theme didn't change");
}
