import assert from "node:assert/strict";
import { appendFileSync, cpSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { test } from "node:test";
import { Learner } from "./learner.js";
import { Machine } from "./machine.js";

const testdata = resolve("../../uitest/testdata");

test("the terminals behave like terminals", async (t) => {
  const machine = new Machine(t);
  const server = await machine.serve("locking");
  const proxy = await machine.proxy(server.link);
  const browser = await machine.browser();
  const l = await Learner.open(browser, proxy.link);
  await l.scene("Contention");

  await t.test("vim survives a reload, and nothing is typed for its queries", async () => {
    await l.begin("A", "vim note");
    await l.shows("A", '"note"');
    await l.type("ibefore ");
    await l.shows("A", "before");
    await l.page.reload();
    await l.shows("A", /before[\s\S]*INSERT/);
    await l.focus("A");
    await l.type("after");
    await l.press("Escape");
    await l.press("Control", "z");
    await l.begin("A", "fg");
    await l.shows("A", "before after");
    await l.type(":wq\n");
    await l.run("A", "clear; cat -v note");
    await l.shows("A", /^before after\s+A work/);
  });

  await t.test("a divider resizes a shell, by pointer and by key", async () => {
    const columns = async () => {
      await l.run("A", "clear; stty size");
      return Number((await l.shows("A", /^\d+ (\d+)/))[1]);
    };
    const before = await columns();
    const divider = await l.page.$('[aria-label="Divider between A and B"]');
    const { x, y } = await divider.clickablePoint();
    await l.page.mouse.move(x, y);
    await l.page.mouse.down();
    await l.page.mouse.move(x + 80, y);
    await l.page.mouse.up();
    const dragged = await columns();
    await divider.focus();
    await l.press("ArrowLeft");
    const moved = await columns();
    assert.ok(before < moved && moved < dragged, `${before}, ${dragged}, ${moved}`);
  });

  await t.test("Shift-Tab leaves each terminal", async () => {
    const focused = () => l.page.evaluate(() => document.activeElement.closest("section").ariaLabel);
    await l.focus("A");
    await l.press("Shift", "Tab");
    assert.equal(await focused(), "Terminal B");
    await l.press("Shift", "Tab");
    assert.equal(await focused(), "Lesson");
  });

  await t.test("a flood leaves the page and Ctrl-C working", async () => {
    await l.begin("B", "yes flood");
    await l.shows("B", /(flood\s+){20}/);
    await l.click("Hint");
    await l.see("#lesson", "HINT 1");
    await l.focus("B");
    await l.press("Control", "c");
    await l.prompt("B");
  });

  await t.test("a second tab takes over, and the first can take it back", async () => {
    const other = await Learner.open(browser, proxy.link);
    await other.shows("B", "flood");
    await l.page.bringToFront();
    await l.see(".banner", "another tab");
    await l.click("Use it here");
    await other.see(".banner", "another tab");
    await other.page.close();
    await l.run("B", "clear");
  });

  await t.test("a tick is announced, and a tablet has it all", async () => {
    await l.begin("A", "terraform apply -var release=2");
    await l.see("#announcements", "Passed: Hold the lock");
    await l.page.setViewport({ width: 820, height: 1180 });
    await l.inspect("tablet");
    assert.ok(await l.page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  });

  await t.test("a proxy that blocks WebSockets is named", async () => {
    proxy.blocksSockets = true;
    proxy.cut();
    await l.see(".banner", "blocks WebSockets");
  });

  await t.test("a page without the secret gets nothing", async () => {
    const stranger = await Learner.open(browser, server.link.replace(/#.*/, ""));
    await stranger.see(".banner", "needs the secret");
    assert.equal(await stranger.page.$(".shell"), null);
  });
});

test("copy and paste work without the clipboard that only HTTPS and localhost have", async (t) => {
  const machine = new Machine(t);
  const l = await Learner.open(await machine.browser(), "about:blank");
  await l.page.evaluateOnNewDocument(() => delete Navigator.prototype.clipboard);
  await l.page.goto((await machine.serve("locking")).link);
  await l.scene("Contention");
  await l.click("Copy");
  await l.prompt("B");
  await l.focus("B");
  await l.press("Control", "v");
  await l.shows("B", /\$ terraform apply -var release=2/);

  await l.run("A", "clear; echo word$((1+1))");
  const box = await (await l.page.$("#terminal-A .xterm-rows > div")).boundingBox();
  await l.page.mouse.click(box.x + 10, box.y + 5, { count: 2 });
  await l.press("Control", "c");
  await l.press("Control", "v");
  await l.shows("A", /^word2\s+A work \$ word2/);
});

test("a lesson, a file's name and a terminal's output stay text", async (t) => {
  const machine = new Machine(t);
  const lab = join(machine.folder, "lab");
  const markup = `<img src=x onerror="document.title='hit'">`;
  cpSync(join(testdata, "short"), lab, { recursive: true });
  const lesson = readFileSync(join(lab, "lesson.md"), "utf8");
  writeFileSync(
    join(lab, "lesson.md"),
    lesson.replace(/^### .*$/m, `$&\n\nSee ${markup} [link](javascript:alert(1))\n\n<script>alert(1)</script>\n`),
  );
  appendFileSync(join(lab, "files", markup), markup);
  const l = await Learner.open(await machine.browser(), (await machine.serve(lab)).link);
  await l.see("#lesson", markup);
  await l.run("A", "cat ./*img*");
  await l.shows("A", "<img src=x");
  await l.click("Files");
  await l.click(markup);
  await l.see(".cm-content", markup);
  assert.equal(await l.page.$("main img, main script, main a"), null);
});

test("the course opens a lab on another backend, whose orphan is drawn", async (t) => {
  const machine = new Machine(t);
  const l = await Learner.open(await machine.browser(), (await machine.serve()).link);
  await l.see("main", /UP NEXT\s+State locking/);
  await l.inspect("course");
  await l.page.select('[aria-label="Backend for State locking"]', "s3");
  await l.click("Start State locking");
  await l.scene("Contention");
  await l.begin("A", "terraform apply -var release=2");
  await l.run("B", `kill -9 ${(await l.see("#lock", /pid (\d+) · at its prompt/))[1]}`);
  await l.run("B", "terraform plan -lock-timeout=2s");
  await l.see("#lock", /orphan: nobody will release it[\s\S]*retry/);
  await l.inspect("orphan");
  await l.click("Timeline");
  await l.see("dialog", "killed by SIGKILL");
  await l.inspect("timeline");
  await l.press("Escape");
  await l.click("Help");
  await l.inspect("help");
  await l.press("Escape");
  await l.click("‹ Course");
  await l.click("Leave", "dialog");
  await l.see("main", /of \d+ points, on s3/);
});

test("a drill hides the lock and the cloud until it is over", async (t) => {
  const machine = new Machine(t);
  const l = await Learner.open(await machine.browser(), (await machine.serve(join(testdata, "drill"), "--scene", "blind")).link);
  await l.click("A dead run");
  await l.click("Answer", "dialog");
  await l.see("#lesson", "marked at the end");
  assert.equal(await l.page.$(".diagram, #cloud"), null);
  await l.inspect("drill");
  await l.run("A", "touch closed");
  await l.see("#lesson", "Right answer: A live run");
  await l.see("#lock", "ci holds it");
  await l.inspect("review");
});

test("a learner in a class can raise a hand", async (t) => {
  const machine = new Machine(t);
  const board = await machine.teach("locking");
  const l = await Learner.open(
    await machine.browser(),
    (await machine.serve("locking", "--join", board, "--learner", "Ada")).link,
  );
  await l.see("header", "joined");
  await l.click("Raise your hand");
  await l.see("header", "Lower your hand");
});
