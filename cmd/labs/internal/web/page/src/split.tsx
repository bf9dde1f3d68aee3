import type { ComponentChildren } from "preact";
import { useMemo, useRef } from "preact/hooks";
import { setting, useValue } from "./value";

interface Props {
  /** name says what the divider parts. Its place is remembered under that. */
  name: string;
  across: boolean;
  /** upwards puts the first pane at the bottom. */
  upwards?: boolean;
  /** share is the first pane's, in percent, until the learner moves it. */
  share: number;
  /** Without one of these, the other has all the room. */
  first: ComponentChildren;
  second: ComponentChildren;
}

const least = 10;
const most = 90;
const arrows: Record<string, number> = { ArrowLeft: -2, ArrowUp: -2, ArrowRight: 2, ArrowDown: 2 };

/** Two panes, with a divider that can be dragged or moved with the arrows. */
export function Split({ name, across, upwards, share, first, second }: Props) {
  const place = useMemo(() => setting(`split:${name}:${across}`, share), [name, across, share]);
  const now = useValue(place);
  const whole = useRef<HTMLDivElement>(null);
  const move = (to: number) => place.set(Math.min(most, Math.max(least, to)));
  const drag = (event: PointerEvent) => {
    const box = whole.current?.getBoundingClientRect();
    if (!box || !(event.currentTarget as Element).hasPointerCapture(event.pointerId)) return;
    const part = across ? (event.clientX - box.left) / box.width : (event.clientY - box.top) / box.height;
    move(100 * (upwards ? 1 - part : part));
  };
  return (
    <div ref={whole} class={`split ${across ? "across" : ""} ${upwards ? "upwards" : ""}`}>
      <div class="pane" hidden={!first} style={{ flexGrow: now }}>
        {first}
      </div>
      <hr
        class="divider"
        hidden={!first || !second}
        tabIndex={0}
        aria-label={`Divider between ${name}`}
        aria-orientation={across ? "vertical" : "horizontal"}
        aria-valuemin={least}
        aria-valuemax={most}
        aria-valuenow={Math.round(now)}
        onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
        onPointerMove={drag}
        onDblClick={() => move(share)}
        onKeyDown={(event) => move(now + (arrows[event.key] ?? 0) * (upwards ? -1 : 1))}
      />
      <div class="pane" hidden={!second} style={{ flexGrow: 100 - now }}>
        {second}
      </div>
    </div>
  );
}
