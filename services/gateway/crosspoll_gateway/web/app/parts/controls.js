// Buttons and forms that wait for their work, and say when it fails.

import { fill, h, newId } from "../lib/dom.js";
import { complain } from "./notices.js";

/** `kind` is primary, quiet or danger. `about` tells a row's button from the other rows'. */
export function button(label, act, { kind = "plain", about } = {}) {
  const element = h(
    `button.${kind}`,
    {
      type: "button",
      "aria-label": about && `${label}: ${about}`,
      // The second half of a double click would land on whatever has moved under the pointer.
      onclick: ({ detail }) => detail < 2 && whileBusy(element, act).catch(complain),
    },
    label,
  );
  return element;
}

export const buttons = (...children) => h("div.buttons", children);

/** `save` gets the values by name. What it throws is shown in the form. */
export function form(fields, label, save, { kind = "primary", beside } = {}) {
  const submit = h(`button.${kind}`, label);
  const problem = h("p.problem", { role: "alert" });
  const onsubmit = async (event) => {
    event.preventDefault();
    fill(problem);
    const values = Object.fromEntries(new FormData(event.target));
    await whileBusy(submit, () => save(values)).catch((error) => fill(problem, error.message));
  };
  return h("form", { onsubmit }, fields, problem, buttons(submit, beside));
}

export function field(label, control, hint) {
  return h("div.field", labelled(label, control, hint), control);
}

/** A row with its control at the end. */
export function option(label, control, hint) {
  return h("li.option", labelled(label, control, hint), control);
}

/** A switch that goes back if `save` fails. */
export function toggle(isOn, save) {
  const onchange = ({ target }) =>
    save(target.checked).catch((error) => {
      target.checked = !target.checked;
      complain(error);
    });
  return h("input", { type: "checkbox", role: "switch", checked: isOn, onchange });
}

export const disclosure = (summary, ...content) => h("details", h("summary", summary), content);

function labelled(label, control, hint) {
  control.id = newId();
  const description = hint && h("p.hint", { id: newId() }, hint);
  if (description) control.setAttribute("aria-describedby", description.id);
  return h("div", h("label", { for: control.id }, label), description);
}

// Not `disabled`, which would drop the keyboard's focus.
async function whileBusy(control, act) {
  if (control.ariaDisabled) return;
  control.ariaDisabled = "true";
  try {
    await act();
  } finally {
    control.ariaDisabled = null;
  }
}
