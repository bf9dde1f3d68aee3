import { screenReader } from "./emulator";
import { useValue } from "./value";

const keys = [
  ["Shift-Tab", "Leaves a terminal: from A to B, and from B to the lesson. Tab then moves through the page."],
  ["Ctrl-C", "Copies if text is selected in a terminal. Otherwise it interrupts the command."],
  ["Ctrl-V", "Pastes. For vim's own Ctrl-V, press Ctrl-Q."],
  ["Ctrl-S", "Saves the file in the editor."],
  ["Arrows", "Move a divider that has the focus. It can be dragged too."],
  ["Alt-Backspace", "Deletes a word in a terminal. The browser keeps Ctrl-W, which closes the tab."],
];

export function Help() {
  const on = useValue(screenReader);
  return (
    <div class="prose">
      <p>A and B are real shells. They keep running if you reload this tab, or close it for a while.</p>
      <table>
        <tbody>
          {keys.map(([key, does]) => (
            <tr key={key}>
              <th scope="row">
                <kbd>{key}</kbd>
              </th>
              <td>{does}</td>
            </tr>
          ))}
        </tbody>
      </table>
      <p>Hints are free. A step whose solution is shown earns nothing until you retry the scene, and your best attempt counts.</p>
      <label>
        <input type="checkbox" checked={on} onChange={() => screenReader.set(!on)} /> Let a screen reader read the terminals
      </label>
      <p>
        <a href="licences.txt" target="_blank" rel="noopener">
          Licences of this page's libraries
        </a>
      </p>
    </div>
  );
}
