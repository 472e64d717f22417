import { api, request } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { forgetPerson, person } from "../lib/person.js";
import { askWhoNextTime, linkAtProvider } from "../lib/provider.js";
import { button, field, form } from "../parts/controls.js";
import { hint, lead, list, row, section } from "../parts/lists.js";
import { sheet } from "../parts/sheets.js";

const DOWNLOAD_MS = 60_000;

export async function render() {
  const { provider, linkedAt } = await api.get("/me/identity");
  return [
    lead("Signed in as ", h("strong", person.user), person.operator ? ", an operator." : "."),
    list(
      row({
        title: "This browser",
        details: hint("Signing out revokes its token."),
        controls: button("Sign out", signOut),
      }),
      provider &&
        row({
          title: provider,
          details: hint(linkedAt ? "You can sign in with it." : "Link it to sign in with it."),
          controls: !linkedAt && button("Link", linkAtProvider, { about: provider }),
        }),
    ),
    section(
      "Your data",
      list(
        row({
          title: "Export everything",
          details: hint("All that is held about you, as JSON lines."),
          controls: button("Export", download),
        }),
        row({
          title: "Erase everything",
          details: hint("Your account, sources, cards and routines, for good."),
          controls: button("Erase…", erase, { kind: "danger" }),
        }),
      ),
    ),
  ];
}

async function signOut() {
  await api.delete("/session");
  askWhoNextTime();
  location.replace("./");
}

async function download() {
  const lines = await (await request("GET", "/me/export")).blob();
  const failure = await failureIn(lines);
  if (failure) throw new Error(`The export was cut short. ${failure}`);
  const href = URL.createObjectURL(lines);
  h("a", { href, download: `crosspoll-${person.user}.jsonl` }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MS);
}

// A stream that fails half-way says so in its last line.
async function failureIn(lines) {
  const last = (await lines.slice(-1000).text()).trimEnd().split("\n").at(-1);
  return /^\{"status": \d+, "detail"/.test(last) && JSON.parse(last).detail;
}

function erase() {
  const name = h("input", {
    name: "confirm",
    required: true,
    autocomplete: "off",
    autocapitalize: "off",
  });
  const eraseForGood = async (body) => {
    await request("DELETE", "/me", { body });
    forgetPerson();
    location.replace("./");
  };
  return sheet("Erase everything?", () => [
    h("p", "This cannot be undone. Export first if you may want any of it."),
    form(field(`Type ${person.user} to confirm`, name), "Erase for good", eraseForGood, {
      kind: "danger",
    }),
  ]);
}
