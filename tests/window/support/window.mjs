// The window as its owner meets it: everything is found by the words on the screen.
import { By, error, Key } from "selenium-webdriver";

import { PATIENCE_MS } from "../../support/process.mjs";
import { auditIfNew } from "./audit.mjs";

// What a page that is still changing answers with.
const PASSING = [
  error.ElementClickInterceptedError,
  error.ElementNotInteractableError,
  error.NoSuchElementError,
  error.StaleElementReferenceError,
];

const named = (text) => `normalize-space()="${text}" or @aria-label="${text}"`;
const matches = (text, expected) => (typeof expected === "string" ? text.includes(expected) : expected.test(text));

export class Window {
  #scope;

  constructor(driver, scope = "//body") {
    this.driver = driver;
    this.#scope = scope;
  }

  /** The agent's card, or the section, with this heading. */
  part(heading) {
    return new Window(this.driver, `${this.#scope}//*[self::article or self::section][.//h2[${named(heading)}]]`);
  }

  /** The field with this label, and the controls beside it. */
  around(label) {
    return new Window(this.driver, `${this.#scope}//*[label[${named(label)}]]`);
  }

  /** The dialog on top. */
  get dialog() {
    return new Window(this.driver, "(//dialog)[last()]");
  }

  #find(path = "") {
    return this.driver.findElement(By.xpath(this.#scope + path));
  }

  #input(label) {
    return this.#find(`//*[@id=${this.#scope}//label[${named(label)}]/@for]`);
  }

  async #until(what, probe) {
    const attempt = () =>
      probe().catch((thrown) => {
        if (!PASSING.some((kind) => thrown instanceof kind)) throw thrown;
      });
    try {
      return await this.driver.wait(attempt, PATIENCE_MS, undefined, 100);
    } catch (cause) {
      const shown = await new Window(this.driver).text();
      throw new Error(`Couldn't ${what}. The window shows:\n${shown}`, { cause });
    }
  }

  /** WebKit's driver doesn't scroll a page's inner column by itself. */
  async #click(element) {
    await this.driver.executeScript("arguments[0].scrollIntoView({ block: 'center' })", element);
    await element.click();
  }

  async text() {
    return (await this.#find()).getProperty("innerText");
  }

  /** Waits for each string or pattern to be shown. */
  async see(...expected) {
    for (const each of expected) await this.#until(`see ${each}`, async () => matches(await this.text(), each));
  }

  /** Waits for the home screen to show these, and doesn't wait for its timer. */
  async refreshUntil(...expected) {
    await new Window(this.driver).click("Refresh");
    await this.see(...expected);
  }

  /** Waits for the page with this title. */
  at(title) {
    return this.#until(`reach ${title}`, async () => {
      const shown = await (await this.#find("//h1")).getProperty("innerText");
      return matches(shown, title) && shown;
    });
  }

  /** Clicks a button, a fold, a tick or a choice, but not the step of that name in the wizard's list. */
  click(text) {
    const labelled = `label[not(@for)][.//*[${named(text)}]]`;
    const path = `//*[(self::button and (${named(text)})) or self::summary[*[${named(text)}]] or self::${labelled}][not(ancestor::ol)]`;
    return this.#until(`click ${text}`, async () => {
      const control = await this.#find(path);
      if (!(await control.isEnabled())) return false;
      await auditIfNew(this.driver);
      await this.#click(control);
      return true;
    });
  }

  /** Replaces what a field holds. */
  fill(label, text) {
    return this.#until(`fill in ${label}`, async () => {
      const input = await this.#input(label);
      await this.#click(input);
      await input.sendKeys(Key.chord(Key.CONTROL, "a"), Key.BACK_SPACE);
      if (text) await input.sendKeys(text);
      return true;
    });
  }

  /** Picks an option of whichever list has it. */
  choose(option) {
    return this.#until(`choose ${option}`, async () => {
      const script = `const [option] = arguments; option.selected = true;
        for (const type of ["input", "change"]) option.parentNode.dispatchEvent(new Event(type, { bubbles: true }));`;
      // WebKit's driver can't reach into the native menu.
      await this.driver.executeScript(script, await this.#find(`//option[${named(option)}]`));
      return true;
    });
  }

  async valueOf(label) {
    return (await this.#until(`find ${label}`, () => this.#input(label))).getProperty("value");
  }

  holds(label, text) {
    return this.#until(`see ${text} in ${label}`, async () => (await this.valueOf(label)) === text);
  }

  focusOn(label) {
    return this.#until(`see the focus on ${label}`, async () =>
      this.driver.executeScript("return document.activeElement === arguments[0]", await this.#input(label)),
    );
  }

  /** Waits for what a field says about itself, and tells whether that is an error. */
  async noteOn(label, expected) {
    return this.#until(`see ${expected} under ${label}`, async () => {
      const input = await this.#input(label);
      const note = await this.driver.findElement(By.id(await input.getDomAttribute("aria-describedby")));
      const text = await note.getProperty("innerText");
      return matches(text, expected) && { text, invalid: (await input.getDomAttribute("aria-invalid")) === "true" };
    });
  }

  /** Waits for a field to be marked as wrong, with this reason. */
  errorOn(label, expected) {
    return this.#until(`see an error under ${label}`, async () => (await this.noteOn(label, expected)).invalid);
  }

  /** Ticks every warning on a review. */
  async acknowledge() {
    for (const box of await this.driver.findElements(By.css("[role=note] input:not(:checked)"))) await this.#click(box);
  }

  /** Calls the shell as the page would, and gives its answer or its refusal. */
  invoke(command, args = {}) {
    return this.driver.executeAsyncScript(`window.__TAURI_INTERNALS__.invoke("${command}", ${JSON.stringify(args)}).then(arguments[0], arguments[0])`);
  }

  press(...keys) {
    return this.driver
      .actions()
      .sendKeys(...keys)
      .perform();
  }
}
