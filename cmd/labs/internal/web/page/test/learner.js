// Uses the page as a person does: by keys and clicks, and by what it shows.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

const axe = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");
const patience = Number(process.env.PATIENCE ?? 60_000);

export class Learner {
  static async open(browser, link) {
    const learner = new Learner();
    learner.page = await browser.newPage();
    learner.page.setDefaultTimeout(patience);
    learner.errors = [];
    learner.page.on("pageerror", (error) => learner.errors.push(error.message));
    await learner.page.goto(link);
    return learner;
  }

  text(selector) {
    return this.page.evaluate(
      (selector) => document.querySelector(selector)?.innerText.replaceAll("\u00a0", " ") ?? "",
      selector,
    );
  }

  /** Waits until an element's text matches a pattern, and returns the match. */
  async see(selector, pattern) {
    const source = pattern.source ?? pattern.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
    const matches = (selector, source) =>
      document.querySelector(selector)?.innerText.replaceAll("\u00a0", " ").match(new RegExp(source))?.slice();
    try {
      return await (await this.page.waitForFunction(matches, { polling: 15 }, selector, source)).jsonValue();
    } catch (cause) {
      throw new Error(`wanted ${pattern} in ${selector}, and saw:\n${await this.text("body")}\n${this.errors}`, { cause });
    }
  }

  /** Clicks the button that has some text or label. */
  async click(name, within = "") {
    const find = (name, within) =>
      [...document.querySelectorAll(`${within} button:enabled`)].find((button) =>
        (button.ariaLabel ?? button.innerText).startsWith(name),
      );
    await (await this.page.waitForFunction(find, { polling: 15 }, name, within)).click();
  }

  async press(...keys) {
    for (const key of keys.slice(0, -1)) await this.page.keyboard.down(key);
    await this.page.keyboard.press(keys.at(-1));
    for (const key of keys.slice(0, -1)) await this.page.keyboard.up(key);
  }

  type(text) {
    return this.page.keyboard.type(text);
  }

  shows(terminal, pattern) {
    return this.see(`#terminal-${terminal} .xterm-rows`, pattern);
  }

  prompt(terminal) {
    return this.shows(terminal, /work \$\s*$/);
  }

  focus(terminal) {
    return this.page.click(`#terminal-${terminal} .screen`);
  }

  async scene(title) {
    await this.see("h1", title);
    await this.page.waitForFunction(() => !document.querySelector(".dock").innerText.includes("Setting the scene"));
  }

  /** Starts a line. A long one may wrap anywhere. */
  async begin(terminal, line) {
    await this.prompt(terminal);
    await this.focus(terminal);
    await this.type(line);
    await this.shows(terminal, new RegExp(`${[...line.slice(-3)].map((c) => c.replace(/\W/, "\\$&")).join("\\s*")}\\s*$`));
    await this.press("Enter");
  }

  async run(terminal, line) {
    await this.begin(terminal, line);
    await this.prompt(terminal);
  }

  async reply(terminal, text) {
    await this.shows(terminal, /Enter a value:\s*$/);
    await this.focus(terminal);
    await this.type(`${text}\n`);
    await this.prompt(terminal);
  }

  /** Does something, and waits for the lesson to change. */
  async turn(act) {
    const before = await this.text("#lesson");
    await act();
    await this.page.waitForFunction(
      (before) => document.querySelector("#lesson")?.innerText.replaceAll("\u00a0", " ") !== before,
      { polling: 15 },
      before,
    );
  }

  /** Plays the step with a number: it predicts, does the work, answers, and goes on. Options are tried in turn. */
  async step(number, work, ...answers) {
    await this.see("#lesson", new RegExp(`STEP ${number} OF`));
    const predicting = async () => /Predict first/.test(await this.text(".dock"));
    while (await predicting()) await this.turn(() => this.page.click("#lesson .options button"));
    await work?.();
    const wanted = (number) => {
      if (!document.querySelector("#lesson").innerText.includes(`STEP ${number} OF`)) return document.body;
      return document.querySelector("#lesson .tried + button") ?? document.querySelector("#lesson [data-wanted]");
    };
    for (;;) {
      const control = await this.page.waitForFunction(wanted, { polling: 15 }, number);
      const tag = await control.evaluate((element) => element.tagName);
      if (tag === "BODY") return;
      await this.turn(async () => {
        await control.click();
        if (tag === "INPUT") await this.type(`${await answers.shift()()}\n`);
      });
    }
  }

  async finishScene() {
    await this.see("#lesson h2", "Scene complete");
    await this.turn(() => this.page.click(".dock [data-wanted]"));
  }

  /** The first scene of locking, which is worth 3. */
  async contention(meanwhile) {
    await this.scene("Contention");
    await this.step(1, async () => {
      await this.prompt("A");
      await this.click("Type in A");
      await this.shows("A", "release=2");
      await this.press("Enter");
    });
    await meanwhile?.();
    await this.step(2, () => this.run("B", "terraform plan"));
    await this.step(3, async () => {
      await this.reply("A", "yes");
      await this.run("B", "terraform plan");
    });
    await this.see("#score", "3/");
  }

  /** Has axe-core check the page in both themes. With SHOTS set to a folder, it keeps a picture of each. */
  async inspect(name) {
    await this.page.evaluate(axe);
    for (const theme of ["dark", "light"]) {
      await this.page.emulateMediaFeatures([{ name: "prefers-color-scheme", value: theme }]);
      await this.page.waitForSelector(`[data-theme=${theme}]`);
      const { violations } = await this.page.evaluate(async () => {
        await new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)));
        return window.axe.run();
      });
      if (process.env.SHOTS) await this.page.screenshot({ path: `${process.env.SHOTS}/${name}-${theme}.png` });
      const found = violations.map((fault) => `${fault.id}: ${fault.nodes[0].html} ${fault.nodes[0].failureSummary}`);
      assert.deepEqual(found, [], `${name}, ${theme}`);
    }
    assert.deepEqual(this.errors, []);
  }
}
