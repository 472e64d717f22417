// Handing a secret link to a phone.

import { api } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { button } from "./controls.js";
import { hint } from "./lists.js";
import { notify } from "./notices.js";

export async function qrCode(text, alt) {
  const { image } = await api.post("/qr-codes", { text });
  return h("img.qr", { src: image, alt, width: 200, height: 200 });
}

/** Text to copy. A page has no clipboard without https, but a tap still selects all of it. */
export function copyable(text) {
  const copy = () => navigator.clipboard.writeText(text).then(() => notify("Copied."));
  return h("div.copyable", h("code", text), navigator.clipboard && button("Copy", copy));
}

export const isPhone = ({ channel }) => channel === "phone";

/** Pairs a phone through ntfy, and returns what the person needs to finish that. */
export async function pairPhone() {
  const { link, notes } = await api.post("/channels", { kind: "ntfy", options: {} });
  return h(
    "div.pairing",
    await qrCode(link, "A QR code of the link that subscribes your phone"),
    h(
      "ol",
      h("li", "Install the ntfy app on your phone."),
      h(
        "li",
        "Scan this code, or subscribe to this address in the app. It is shown this once.",
        copyable(link),
      ),
    ),
    h(
      "div.pairing-notes",
      notes.map((note) => hint(note)),
    ),
  );
}
