// Modal dialogs, which rise from the bottom on a phone.

import { h, newId } from "../lib/dom.js";
import { button, buttons } from "./controls.js";
import { icon } from "./icons.js";

/** `draw` is given `close(result)`. Resolves to that result, or to undefined if it is left. */
export function sheet(title, draw) {
  return new Promise((resolve) => {
    const id = newId();
    const close = (result) => {
      resolve(result);
      dialog.close();
    };
    const leave = () => close();
    const dialog = h(
      "dialog",
      {
        "aria-labelledby": id,
        onmousedown: ({ target }) => target === dialog && leave(),
        onclose: () => {
          resolve();
          dialog.remove();
        },
      },
      h(
        "div.sheet",
        h(
          "div.sheet-top",
          h("h2", { id }, title),
          h(
            "button.quiet",
            { type: "button", "aria-label": "Close", onclick: leave },
            icon("close"),
          ),
        ),
        draw(close),
      ),
    );
    document.body.append(dialog);
    dialog.showModal();
  });
}

export function confirmed(question, consequence, label) {
  return sheet(question, (close) => [
    h("p", consequence),
    buttons(
      button(label, () => close(true), { kind: "danger" }),
      button("Cancel", close),
    ),
  ]);
}
