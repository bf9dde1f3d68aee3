// Prints the page's rows of make bench, each against ttyd in the same browser.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { Learner } from "./learner.js";
import { Machine } from "./machine.js";

const keys = 500;
const floods = 5;
const median = (times) => times.sort((a, b) => a - b)[times.length >> 1];

/** Returns the time from a key's press until the terminal's rows end with some text. */
async function time({ l, rows }, key, ending) {
  await l.page.evaluate(
    (rows, ending) => {
      window.timed = new Promise((done) => {
        let began;
        addEventListener("keydown", (event) => (began = event.timeStamp), { once: true, capture: true });
        const element = document.querySelector(rows);
        const changes = new MutationObserver(() => {
          if (!began || !element.textContent.replace(/\s/g, "").endsWith(ending)) return;
          changes.disconnect();
          done(performance.now() - began);
        });
        changes.observe(element, { subtree: true, childList: true, characterData: true });
      });
    },
    rows,
    ending,
  );
  await l.press(key);
  return l.page.evaluate(() => window.timed);
}

async function measure(terminal, file) {
  const { l, rows } = terminal;
  await l.page.bringToFront();
  await l.page.click(rows.replace("-rows", ""));
  await l.type("PS1='ready$((1+1))> '; clear\n");
  await l.see(rows, /^ready2>\s*$/);
  const echoes = [];
  for (let i = 0; i < keys; i++) {
    const letter = String.fromCharCode(97 + (i % 26));
    // Keys come at a person's pace, and at no fixed point in a frame.
    await pause(40 + Math.random() * 40);
    echoes.push(await time(terminal, letter, letter));
    if (letter === "z") await l.press("Control", "u");
  }
  await l.press("Control", "u");
  const outputs = [];
  for (let i = 0; i < floods; i++) {
    await l.type(`cat ${file}; echo end$((${i}+0))`);
    outputs.push(await time(terminal, "Enter", `end${i}ready2>`));
  }
  return [median(echoes), median(outputs)];
}

const machine = new Machine();
try {
  const file = join(machine.folder, "flood");
  writeFileSync(file, "0123456789 a line of output, fifty bytes in all ..\n".repeat(20e6 / 50));
  const browser = await machine.browser();
  const ours = await Learner.open(browser, (await machine.serve("locking")).link);
  await ours.scene("Contention");
  await ours.prompt("A");
  const size = await ours.page.$eval("#terminal-A .screen", (screen) => ({
    width: screen.clientWidth,
    height: screen.clientHeight,
  }));
  const got = await measure({ l: ours, rows: "#terminal-A .xterm-rows" }, file);

  const args = ["-W", "-i", "127.0.0.1", "-p", "0", "-t", "rendererType=dom", "-t", "disableLeaveAlert=true", "bash", "--norc"];
  const { found } = await machine.start("ttyd", args, /(?<=Listening on port: )\d+/, "stderr");
  const theirs = await Learner.open(browser, `http://127.0.0.1:${found}/`);
  await theirs.page.setViewport(size);
  await theirs.see(".xterm-rows", "bash-");
  const baseline = await measure({ l: theirs, rows: ".xterm-rows" }, file);

  for (const [i, [work, target]] of [
    ["A key to its echo in the page, against ttyd", 1.25],
    ["20 MB of output to the next prompt in the page, against ttyd", 1],
  ].entries()) {
    const ratio = got[i] / baseline[i];
    const amount = (ms) => `${ms.toFixed(ms < 100 ? 1 : 0)} ms`;
    console.log(
      `| ${work} | ${amount(got[i])} | ${amount(baseline[i])} | ${ratio.toFixed(3)} | ${target}, ${ratio <= target ? "met" : "MISSED"} |`,
    );
  }
} finally {
  await machine.end();
}
