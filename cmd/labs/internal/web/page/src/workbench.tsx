import { useLayoutEffect } from "preact/hooks";
import { CloudPanel } from "./cloud";
import { watching } from "./connection";
import { confirmThen } from "./dialog";
import { sitAt } from "./drafts";
import { FilesPanel } from "./files";
import { LabHeader } from "./header";
import { Lesson } from "./lesson";
import { LockPanel } from "./lock";
import { command } from "./messages";
import type { Scene, Texts, View } from "./protocol";
import { Split } from "./split";
import { TerminalPane } from "./terminal";
import { setting, useValue, Value } from "./value";

const editing = setting("editing", false);
const wideScreen = matchMedia("(min-width: 900px)");
const wide = new Value(wideScreen.matches);
wideScreen.addEventListener("change", () => wide.set(wideScreen.matches));

function SceneButtons({ scene }: { scene: Scene }) {
  const on = useValue(editing);
  const retry = () => void command({ type: "retry", attempt: scene.attempt });
  const counts = scene.retry_counts
    ? "Your best attempt counts."
    : "You have seen the answers, so it is practice, and your score stands.";
  const skip = () => void command({ type: "skip", attempt: scene.attempt });
  return (
    <>
      <button type="button" aria-pressed={on} onClick={() => editing.set(!on)}>
        Files
      </button>
      <button
        type="button"
        class="quiet"
        disabled={watching()}
        onClick={() => confirmThen("Retry the scene?", `It starts again with fresh shells and files. ${counts}`, "Retry", retry)}
      >
        Retry
      </button>
      <button
        type="button"
        class="quiet"
        disabled={watching() || !scene.can_skip}
        onClick={() => confirmThen("Skip the scene?", "You keep its points so far, and can come back to it.", "Skip", skip)}
      >
        Skip
      </button>
    </>
  );
}

/** A scene: the lesson, the terminals, the lock and the files. */
export function Workbench({ run, view, scene, texts }: { run: string; view: View; scene: Scene; texts: Texts }) {
  useLayoutEffect(() => sitAt(`${run} ${scene.attempt}`), [run, scene.attempt]);
  const { world } = scene;
  const showFiles = useValue(editing);
  const terminals = (
    <Split
      name="A and B"
      across
      share={50}
      first={<TerminalPane name="A" scene={scene} />}
      second={<TerminalPane name="B" scene={scene} />}
    />
  );
  const lock = view.lab.tool !== "none" && <LockPanel world={world} />;
  const cloud = world.cloud && <CloudPanel cloud={world.cloud} />;
  const watch = (lock || cloud) && <Split name="the lock and the cloud" across share={62} first={lock} second={cloud} />;
  const work = (
    <Split
      name="the files and the terminals"
      across={false}
      share={52}
      first={showFiles && <FilesPanel attempt={scene.attempt} />}
      second={terminals}
    />
  );
  // The terminals come last, since Tab does not leave one.
  const bench = <Split name="the lock and the terminals" across={false} share={26} first={watch} second={work} upwards />;
  return (
    <>
      <LabHeader view={view}>
        <SceneButtons scene={scene} />
      </LabHeader>
      <main class="workbench">
        <Split
          name="the lesson and the work"
          across={useValue(wide)}
          share={wide.now ? 29 : 36}
          first={<Lesson scene={scene} texts={texts} />}
          second={bench}
        />
      </main>
    </>
  );
}
