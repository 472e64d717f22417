// Every page. `name` is both its address, `#/name`, and its module, `pages/name.js`.
// `place` says where it is listed: "tab" everywhere, "more" under More on a phone.
// A page for one of many has an `address` of its own, `#/address/ID`, and is `under` another.

import { person } from "./lib/person.js";

export const PAGES = [
  { name: "today", title: "Today", icon: "sun", place: "tab" },
  { name: "ask", title: "Ask", icon: "question", place: "tab" },
  { name: "held-back", title: "Held back", icon: "tray", place: "tab" },
  { name: "routines", title: "Routines", icon: "repeat", place: "tab" },
  { name: "accuracy", title: "Accuracy", icon: "target", place: "more" },
  { name: "preferences", title: "Preferences", icon: "heart", place: "more" },
  { name: "knowledge", title: "Knowledge", icon: "book", place: "more" },
  { name: "learning", title: "Learning", icon: "star", place: "more" },
  { name: "sources", title: "Sources", icon: "calendar", place: "more" },
  { name: "markets", title: "Markets", icon: "trend", place: "more" },
  { name: "devices", title: "Devices", icon: "phone", place: "more" },
  { name: "mutes", title: "Mutes", icon: "muted", place: "more" },
  { name: "actions", title: "Actions", icon: "bolt", place: "more" },
  { name: "spend", title: "Spend", icon: "gauge", place: "more" },
  { name: "operator", title: "Operator", icon: "pulse", place: "more", forOperators: true },
  { name: "settings", title: "Settings", icon: "sliders", place: "more" },
  { name: "account", title: "Account", icon: "person", place: "more" },
  { name: "more", title: "More", icon: "dots", place: "phone" },
  { name: "case", title: "Case", address: "cases", under: "ask" },
  { name: "chain", title: "Causal chain", address: "chains", under: "operator" },
  { name: "welcome", title: "Welcome" },
];

export const listedPages = () =>
  PAGES.filter(({ place, forOperators }) => place && (person.operator || !forOperators));
