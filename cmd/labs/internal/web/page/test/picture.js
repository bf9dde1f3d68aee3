// Plays a little of locking, and saves the README's picture of the page in the file that is named.
import { Learner } from "./learner.js";
import { Machine } from "./machine.js";

const machine = new Machine();
try {
  const l = await Learner.open(await machine.browser(), (await machine.serve("locking", "--scene", "frozen")).link);
  await l.scene("Frozen");
  await l.step(1, async () => l.run("B", `kill -STOP ${(await l.see("#lock", /pid (\d+)/))[1]}`));
  await l.turn(() => l.page.click("#lesson .options button"));
  await l.run("B", "terraform plan");
  await l.see("#lock", "plan refused");
  await l.page.screenshot({ path: process.argv[2] });
} finally {
  await machine.end();
}
