// Who is signed in, and what this browser remembers for them.

import { api } from "./api.js";

export const person = { user: "", operator: false, timezone: "UTC" };

const browserZone = () => Intl.DateTimeFormat().resolvedOptions().timeZone;
let reportedZone;

export async function loadPerson() {
  Object.assign(person, await api.get("/me"));
  const timezone = browserZone();
  await api.put("/zone", { timezone }).catch((error) => {
    if (error.status !== 422) throw error; // A zone that the host does not know changes nothing.
  });
  reportedZone = timezone;
  if (timezone !== person.timezone) Object.assign(person, await api.get("/me"));
}

/** For a tab that stays open through a journey. */
export function followZone() {
  if (browserZone() !== reportedZone) loadPerson().catch(() => {});
}

const keyOf = (name) => `${person.user}.${name}`;

export const recall = (name) => localStorage.getItem(keyOf(name));
export const remember = (name, value) => localStorage.setItem(keyOf(name), value);

export function forgetPerson() {
  for (const key of Object.keys(localStorage)) {
    if (key.startsWith(keyOf(""))) localStorage.removeItem(key);
  }
}
