// Who is signed in, and what this browser remembers for them.

import { api } from "./api.js";

export const person = { user: "", operator: false, timezone: "UTC" };

export const browserZone = () => Intl.DateTimeFormat().resolvedOptions().timeZone;

export async function loadPerson() {
  await api.put("/zone", { timezone: browserZone() }).catch((error) => {
    if (error.status !== 422) throw error; // A zone that the host does not know changes nothing.
  });
  Object.assign(person, await api.get("/me"));
}

const keyOf = (name) => `${person.user}.${name}`;

export const recall = (name) => localStorage.getItem(keyOf(name));
export const remember = (name, value) => localStorage.setItem(keyOf(name), value);

export function forgetPerson() {
  for (const key of Object.keys(localStorage)) {
    if (key.startsWith(keyOf(""))) localStorage.removeItem(key);
  }
}
