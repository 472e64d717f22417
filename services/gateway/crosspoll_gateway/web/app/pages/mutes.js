import { api } from "../lib/api.js";
import { when } from "../lib/time.js";
import { button } from "../parts/controls.js";
import { empty, hint, lead, list, row } from "../parts/lists.js";
import { notify } from "../parts/notices.js";

export async function render({ reload }) {
  const mutes = await api.get("/mutes");
  return [
    lead("Topics that you never want to hear of again."),
    mutes.length
      ? list(mutes.map((mute) => muteRow(mute, reload)))
      : empty("Nothing is muted", "To mute a topic, dismiss its card with “Never again”."),
  ];
}

function muteRow({ topicKey, title, since }, reload) {
  const unmute = async () => {
    await api.delete("/mutes", { topicKey });
    notify("Unmuted.");
    await reload();
  };
  return row({
    title,
    details: hint(`Since ${when(since)}`),
    controls: button("Unmute", unmute, { about: title }),
  });
}
