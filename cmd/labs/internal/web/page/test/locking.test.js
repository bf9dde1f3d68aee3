import assert from "node:assert/strict";
import { existsSync, watch } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Learner } from "./learner.js";
import { Machine } from "./machine.js";

test("all of locking, with a reload and a dropped connection, is graded as it was seen", async (t) => {
  const machine = new Machine(t);
  const proxy = await machine.proxy((await machine.serve("locking")).link);
  const l = await Learner.open(await machine.browser(), proxy.link);
  const plan = () => l.run("B", "terraform plan");
  const each =
    (...lines) =>
    async () => {
      for (const line of lines) await l.run("B", `terraform ${line}`);
    };
  const holder = async () => (await l.see("#lock", /pid (\d+)/))[1];
  const shown = (field) => async () => (await l.shows("B", new RegExp(`${field}: +(\\S+)`)))[1];

  await l.contention(async () => {
    await l.inspect("prediction");
    await l.page.reload();
    await l.shows("A", "Enter a value:");
  });
  await l.finishScene();

  await l.scene("Read the lock");
  await l.step(1, plan, () => ".shop.tfstate.lock.info");
  await l.step(2, () => l.inspect("question"), shown("ID"), shown("Who"));
  proxy.down = true;
  proxy.cut();
  await l.see(".banner", "Disconnected");
  await l.focus("A");
  await l.type("junk");
  await l.inspect("disconnected");
  proxy.down = false;
  await l.page.waitForSelector(".banner", { hidden: true });
  await l.step(3, () => l.reply("A", "no"));
  await l.shows("A", "Enter a value: no");
  await l.finishScene();

  await l.scene("What passes");
  await l.step(1, each("apply", "plan -refresh=false", "state rm terraform_data.web"));
  await l.step(2, each("state list", "state pull > copy.json", "show -json > shown.json"));
  await l.step(3, each("output", "validate", "plan -lock=false"));
  await l.see("#lock", "plan -lock=false");
  await l.finishScene();

  await l.scene("Wait, don't bypass");
  await l.step(1, each("plan -lock-timeout=1s"));
  await l.step(2, async () => {
    await l.begin("B", "terraform plan -lock-timeout=2m");
    await l.see("#terminal-B .bar", "waiting for the lock");
    await l.reply("A", "yes");
  });
  await l.finishScene();

  await l.scene("Frozen is not dead");
  const frozen = await holder();
  await l.step(1, () => l.run("B", `kill -STOP ${frozen}`));
  await l.step(2, plan, () => "T");
  await l.see("#lock", "A holds it, frozen");
  await l.inspect("frozen");
  await l.step(3, async () => {
    await l.run("B", `kill -CONT ${frozen}`);
    await l.reply("A", "yes");
    await plan();
  });
  await l.finishScene();

  await l.scene("kill -9");
  const migrate = async () => {
    await l.begin("A", "terraform apply -auto-approve -var migrate=true");
    await l.see("#lock", "in mid-apply");
  };
  await l.step(1, async () => {
    await migrate();
    await l.press("Control", "c");
  });
  await l.step(2, async () => {
    await migrate();
    await l.run("B", `kill -9 ${await holder()}`);
  });
  await l.step(3, plan);
  await l.step(4, async () => {
    await l.run("B", `echo '{"ID": "forged", "Who": "me"}' > state/.shop.tfstate.lock.info`);
    await plan();
  });
  await l.inspect("complete");
  await l.finishScene();

  await l.scene("force-unlock");
  await l.step(1, each("force-unlock -force 1234"));
  await l.step(2, async () => {
    await plan();
    await l.run("B", `terraform force-unlock ${await shown("ID")()}`);
  });
  await l.step(3, async () => {
    await l.reply("A", "no");
    await plan();
  });
  await l.step(4);
  await l.finishScene();

  await l.scene("A stuck lock");
  await l.see(".target", "s3");
  await l.step(1, plan);
  await l.step(2);
  await l.step(3, async () => {
    await l.run("B", `terraform force-unlock -force ${await shown("ID")()}`);
    await plan();
  });
  await l.finishScene();

  const [, seen, most] = await l.see("main", /(\d+) of (\d+) points/);
  assert.equal(seen, most);
  assert.equal((await l.page.$$("main .diagram")).length, 8);
  await l.page.setViewport({ width: 1280, height: 1800 });
  await l.inspect("debrief");
  const work = join(machine.folder, "locking.json");
  const watcher = watch(machine.folder);
  t.after(() => watcher.close());
  const downloaded = new Promise((done) => watcher.on("change", () => existsSync(work) && done()));
  await l.page.type("main input", "Zoë\n");
  await downloaded;
  const [result] = JSON.parse(machine.labs("grade", work, "--format", "json")).results;
  assert.deepEqual([result.learner, result.points, result.flags], ["Zoë", Number(seen), undefined]);
  assert.match(machine.labs("list"), new RegExp(`finished, ${seen} of`));
});

test("the first scene passes in Firefox", async (t) => {
  const machine = new Machine(t);
  const l = await Learner.open(await machine.browser("firefox"), (await machine.serve("locking")).link);
  await l.contention();
  assert.deepEqual(l.errors, []);
});
