import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { useValue, Value } from "./value";

interface Shown {
  title: string;
  body: ComponentChildren;
  /** agree is set for a question, with the label of its button. */
  agree?: { label: string; run: () => void };
}

const shown = new Value<Shown | undefined>(undefined);

export function show(title: string, body: ComponentChildren): void {
  shown.set({ title, body });
}

export function hide(): void {
  document.querySelector("dialog")?.close();
  shown.set(undefined);
}

/** Asks before something that cannot be undone. */
export function confirmThen(title: string, detail: string, label: string, run: () => void): void {
  shown.set({ title, body: <p>{detail}</p>, agree: { label, run } });
}

export function Dialog() {
  const now = useValue(shown);
  const element = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    if (now) element.current?.showModal();
  }, [now]);
  if (!now) return null;
  const agree = () => {
    hide();
    now.agree?.run();
  };
  return (
    <dialog ref={element} aria-labelledby="dialog-title" class={now.agree ? "" : "wide"} onCancel={hide}>
      <h2 id="dialog-title">{now.title}</h2>
      {now.body}
      <div class="row end">
        <button type="button" onClick={hide}>
          {now.agree ? "Cancel" : "Close"}
        </button>
        {now.agree && (
          <button type="button" class="primary" onClick={agree}>
            {now.agree.label}
          </button>
        )}
      </div>
    </dialog>
  );
}
