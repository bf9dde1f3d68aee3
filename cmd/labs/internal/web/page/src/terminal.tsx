import { useLayoutEffect, useRef } from "preact/hooks";
import { hosted } from "./connection";
import { attach, isOwn } from "./emulator";
import type { Scene, World } from "./protocol";
import { activity, TerminalName } from "./words";

export function focusTerminal(name: string): void {
  document.querySelector<HTMLElement>(`#terminal-${name} textarea`)?.focus();
}

/** Moves to whatever the lesson is waiting for, or else to its text. */
export function focusLesson(options?: FocusOptions): void {
  (document.querySelector<HTMLElement>("#lesson [data-wanted]") ?? document.getElementById("lesson"))?.focus(options);
}

/** Says how a terminal's last Terraform command stands. */
function note(name: string, world: World): { text: string; tone: string } | undefined {
  if (world.locks?.some((lock) => lock.status === "held" && lock.holder?.terminal === name)) {
    return { text: "holds the lock", tone: "warn" };
  }
  const last = world.commands?.findLast((command) => command.terminal === name);
  if (!last) return undefined;
  if (last.activity !== "ended") return { text: activity(last.activity), tone: "" };
  if (last.refused) return { text: `lock error, exit ${last.exit}`, tone: "bad" };
  return { text: `exit ${last.exit}`, tone: last.exit === 0 ? "good" : "bad" };
}

export function TerminalPane({ name, scene }: { name: string; scene: Scene }) {
  const screen = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const leave = name === "A" ? () => focusTerminal("B") : focusLesson;
    return screen.current ? attach(screen.current, name, scene.attempt, leave) : undefined;
  }, [name, scene.attempt]);
  const status = note(name, scene.world);
  return (
    <section class="panel shell" id={`terminal-${name}`} data-lane={name} aria-label={`Terminal ${name}`}>
      <div class="bar">
        <TerminalName name={name} />
        {status && <span class={`tag ${status.tone}`}>{status.text}</span>}
        {hosted.now?.role && hosted.now.role !== "watch" && (
          <span class="faint person">{isOwn(name) ? "yours" : `${hosted.now.partner}'s`}</span>
        )}
        <span class="leave">Shift-Tab: {name === "A" ? "to B" : "to the lesson"}</span>
      </div>
      <div class={isOwn(name) ? "screen" : "screen others"}>
        <div ref={screen} />
      </div>
    </section>
  );
}
