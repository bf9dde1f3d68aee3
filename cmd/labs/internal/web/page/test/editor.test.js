import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { Learner } from "./learner.js";
import { Machine } from "./machine.js";

test("a pipeline is mended in the editor, which loses and overwrites nothing", async (t) => {
  const machine = new Machine(t);
  const server = await machine.serve("pipeline", "--scene", "overlap");
  const l = await Learner.open(await machine.browser(), server.link);
  await l.see("#lesson", "Predict first");
  await l.step(1, () => l.run("A", "ci pushes"));

  await l.click("Files");
  await l.click("workflow.yml");
  await l.see(".cm-content", "name: shop");
  await l.page.click(".cm-scroller");
  await l.press("Control", "Home");
  await l.type("concurrency: shop-state\n");
  await l.page.reload();
  await l.see(".cm-content", /concurrency: shop-state\s+name: shop/);

  await l.run("B", "echo '# theirs' >> workflow.yml");
  await l.see(".editor .banner", "changed on disk");
  await l.inspect("editor");
  await l.page.click(".cm-scroller");
  await l.press("Control", "s");
  await l.run("B", "clear; tail -1 workflow.yml");
  await l.shows("B", "# theirs");
  await l.click("Overwrite it");
  await l.see(".editor .statuses", /^saved/);

  // With nothing unsaved, the editor follows the disk.
  await l.run("B", "echo '# later' >> workflow.yml");
  await l.see(".cm-content", "# later");
  await l.step(2, () => l.run("A", "ci pushes"));
  await l.see("#score", "3/");

  assert.equal(await server.stop(), 0);
  await l.see(".banner", "labs has ended");
  const work = join(machine.folder, "work.json");
  machine.labs("submit", "pipeline", "--learner", "Ada", "--no-check", "-o", work);
  const [result] = JSON.parse(machine.labs("grade", work, "--min-score", "0", "--format", "json")).results;
  assert.deepEqual([result.points, result.flags], [3, undefined]);
});

test("what a browser kept in format 1 still opens", async (t) => {
  const machine = new Machine(t);
  const server = await machine.serve("pipeline", "--scene", "overlap");
  const l = await Learner.open(await machine.browser(), server.link);
  await l.click("Files");
  await l.click("workflow.yml");
  await l.see(".cm-content", "name: shop");
  const { attempt } = JSON.parse(await l.page.evaluate(() => localStorage.getItem("labs:1:desk")));

  const sample = {
    "labs:1:identity /": `{"secret":"${new URL(server.link).hash.slice(1)}"}`,
    "labs:1:theme": '"dark"',
    "labs:1:editing": "true",
    "labs:1:desk": `{"attempt":"${attempt}","open":"workflow.yml","drafts":[["workflow.yml",{"text":"# unsaved","version":"old"}]]}`,
  };
  await l.page.evaluateOnNewDocument((sample) => {
    localStorage.clear();
    Object.assign(localStorage, sample);
  }, sample);
  await l.page.emulateMediaFeatures([{ name: "prefers-color-scheme", value: "light" }]);
  await l.page.reload();
  await l.see(".cm-content", "# unsaved");
  await l.page.waitForSelector("[data-theme=dark]");
});
