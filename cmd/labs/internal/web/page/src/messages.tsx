import { useEffect } from "preact/hooks";
import { ask, connect, hosted, type Link, link, state } from "./connection";
import type { Request } from "./protocol";
import { useValue, Value } from "./value";

const toast = new Value<{ text: string; lasting: boolean } | undefined>(undefined);
const spoken = new Value("");

/** Shows a message for a moment, or until it is dismissed. */
export function tell(text: string, lasting = false): void {
  toast.set({ text, lasting });
}

/** Says something only to a screen reader. */
export function announce(text: string): void {
  spoken.set(text);
}

/** Sends a request, shows its error if it has one, and reports whether it worked. */
export async function command(request: Request): Promise<boolean> {
  const { error } = await ask(request);
  if (error) tell(error);
  return !error;
}

/** Shows each of the play's notices once. */
export function followNotices(): void {
  let told = "";
  state.listen(({ run, view, notices }) => {
    const latest = `${run} ${view?.notices?.at(-1)?.number}`;
    const text = notices?.at(-1);
    if (text && latest !== told) tell(text, true);
    told = latest;
  });
}

const trouble: Partial<Record<Link, string>> = {
  lost: "Disconnected, and trying again. Your shells are kept while labs runs. Keys typed now are not sent.",
  blocked:
    "labs can be reached, but something between it and this page blocks WebSockets. Try another network, bypass your proxy for this address, or play in a terminal.",
  refused: "This page needs the secret from the link that labs printed. Open that whole link.",
  elsewhere: "This lab is open in another tab, or on another device.",
  ended: "labs has ended, and your progress is kept. Run it again for a new link.",
};

export function Banner() {
  const now = useValue(link);
  const warned = useValue(hosted)?.warned && now === "open";
  return (
    <div role="alert">
      {warned && (
        <p class="banner">
          Are you still there? If not, your lab will soon be saved and parked.
          <button type="button" onClick={() => command({ type: "back" })}>
            I am here
          </button>
        </p>
      )}
      {trouble[now] && (
        <p class="banner">
          {trouble[now]}
          {now === "elsewhere" && (
            <button type="button" onClick={() => connect()}>
              Use it here
            </button>
          )}
        </p>
      )}
    </div>
  );
}

export function Messages() {
  const shown = useValue(toast);
  useEffect(() => {
    if (!shown || shown.lasting) return;
    const timer = setTimeout(() => toast.set(undefined), 4000);
    return () => clearTimeout(timer);
  }, [shown]);
  return (
    <>
      <div role="status">
        {shown && (
          <p class={shown.lasting ? "toast lasting" : "toast"}>
            {shown.text}
            {shown.lasting && (
              <button type="button" onClick={() => toast.set(undefined)}>
                Dismiss
              </button>
            )}
          </p>
        )}
      </div>
      <div role="log" class="unseen" id="announcements">
        {useValue(spoken)}
      </div>
    </>
  );
}
