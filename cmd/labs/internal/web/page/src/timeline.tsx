import { state } from "./connection";
import { useValue } from "./value";

/** Every command, signal and request of the scene, in order. */
export function Timeline() {
  const events = useValue(state).view?.scene?.world.timeline;
  if (!events) return <p class="faint">Nothing has happened yet.</p>;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: text that scrolls must take the keyboard
    <section class="timeline" aria-label="Events" tabIndex={0}>
      <table>
        <thead>
          <tr>
            <th>Seconds</th>
            <th>Who</th>
            <th>What</th>
          </tr>
        </thead>
        <tbody>
          {events.map((event, i) => (
            <tr key={i} class={event.alarming ? "bad" : ""}>
              <td>{event.seconds.toFixed(1)}</td>
              <td>{event.command ?? event.terminal}</td>
              <td>{event.text}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}
