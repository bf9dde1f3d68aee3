// Plays the first scene of locking in Chromium: node play.js LINK [NAME]. A name joins a class.
import { Learner } from "../../../web/page/test/learner.js";
import { Machine } from "../../../web/page/test/machine.js";

const [link, name] = process.argv.slice(2);
const machine = new Machine();
try {
  const learner = await Learner.open(await machine.browser(), link);
  if (name) {
    await learner.see("main", "Join the class");
    await learner.page.type("main input", `${name}\n`);
  } else {
    await learner.click("Start");
  }
  await learner.contention();
  await learner.inspect(name ? "pod" : "container");
} finally {
  await machine.end();
}
