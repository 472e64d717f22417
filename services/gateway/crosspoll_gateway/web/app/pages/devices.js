import { api, route } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { clock, when } from "../lib/time.js";
import { dotted, sentence } from "../lib/words.js";
import { button, buttons, field, form } from "../parts/controls.js";
import { empty, hint, lead, list, problem, row, section, tag } from "../parts/lists.js";
import { copyable, isPhone, pairPhone, qrCode } from "../parts/pairing.js";
import { confirmed, sheet } from "../parts/sheets.js";
import { testCard } from "../parts/test-card.js";

const LOOPBACK = /^(localhost|127\.[\d.]+|\[::1\])$/;

export async function render({ reload }) {
  const [channels, devices] = await Promise.all([api.get("/channels"), api.get("/devices")]);
  return [
    lead("Where cards reach you. Nothing is sent while the host is asleep."),
    section(
      "Phones and chats",
      channels.length
        ? list(channels.map((channel) => channelRow(channel, reload)))
        : empty("No phone is paired", "Until one is, cards wait for you to look here."),
      buttons(
        channels.some(isPhone)
          ? button("Pair the phone again", () => pairAgain().then(reload))
          : button("Pair a phone", () => pair().then(reload), { kind: "primary" }),
      ),
      hint("For Discord, webhooks and the rest, see ", h("code", "crosspoll channel --help"), "."),
    ),
    section(
      "Your own programs",
      devices.length
        ? list(devices.map((device) => deviceRow(device, reload)))
        : empty("None yet", "Each listens for cards as a device, with a token of its own."),
      buttons(button("Add a device", () => addDevice().then(reload))),
    ),
    section(
      "This web app",
      buttons(
        button("Send a test card", test),
        button("Sign in on another screen", signInElsewhere),
      ),
    ),
  ];
}

function channelRow(
  { channel: name, kind, label, carries, takenAt, problem: trouble, gone },
  reload,
) {
  const remove = async () => {
    if (await confirmed(`Remove ${name}?`, "No more cards will be sent to it.", "Remove")) {
      await api.delete(route`/channels/${name}`).then(reload);
    }
  };
  return row({
    title: name,
    status: (gone || trouble) && tag(gone ? "Pair it again" : "Failing", "bad"),
    details: [
      hint(dotted(kind, label, takenAt ? `last used ${when(takenAt)}` : "not used yet")),
      problem(trouble && sentence(trouble)),
    ],
    controls: [
      carries !== "none" && button("Test", () => test(name).then(reload), { about: name }),
      button("Remove", remove, { kind: "quiet", about: name }),
    ],
  });
}

function deviceRow({ name, channel, addedAt }, reload) {
  const revoke = async () => {
    if (await confirmed(`Revoke ${name}?`, "It is cut off at once.", "Revoke")) {
      await api.delete(route`/devices/${name}`).then(reload);
    }
  };
  return row({
    title: name,
    details: hint(dotted(`Hears ${channel ?? "every channel"}`, `added ${when(addedAt)}`)),
    controls: button("Revoke", revoke, { kind: "quiet", about: name }),
  });
}

const pair = async () => shown("Pair your phone", await pairPhone());

async function pairAgain() {
  const consequence = "The phone that is paired now will get no more cards.";
  if (await confirmed("Pair again?", consequence, "Pair again")) await pair();
}

async function test(channel) {
  const watching = new AbortController();
  await shown("Test card", await testCard({ channel, signal: watching.signal }));
  watching.abort();
}

async function addDevice() {
  const name = h("input", { name: "name", required: true, autocapitalize: "off", autofocus: true });
  const credentials = await sheet("Add a device", (close) =>
    form(
      field("Name", name, "Such as desk. One that is in use gets a new token."),
      "Add",
      (device) => api.post("/devices", device).then(close),
    ),
  );
  if (!credentials) return;
  await shown(`Credentials for ${credentials.name}`, [
    h("p", "Save these for the device. They are shown this once."),
    credentials.notice && hint(credentials.notice),
    copyable(JSON.stringify(credentials, null, 2)),
  ]);
}

async function signInElsewhere() {
  const { url, expiresAt } = await api.post("/sign-in-links");
  const onlyHere = [
    "Only this computer can open it. For a phone, set ",
    h("code", "server.public_url"),
    ".",
  ];
  await shown("Sign in on another screen", [
    LOOPBACK.test(new URL(url).hostname)
      ? h("p", onlyHere)
      : await qrCode(url, "The link as a QR code"),
    copyable(url),
    hint(`It works once, until ${clock(expiresAt)}.`),
  ]);
}

const shown = (title, content) =>
  sheet(title, (close) => [content, buttons(button("Done", close))]);
