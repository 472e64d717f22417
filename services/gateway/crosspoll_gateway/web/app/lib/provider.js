// The way to the team's OpenID provider, and back.

import { api } from "./api.js";

const AFRESH = "crosspoll-afresh";

/** Or a provider that knows this browser would answer for the same person, without asking. */
export const askWhoNextTime = () => localStorage.setItem(AFRESH, "yes");

export const signInAtProvider = () => visit("/oidc/start", { afresh: AFRESH in localStorage });

export const linkAtProvider = () => visit("/me/identity");

export async function returnFromProvider(query) {
  askWhoNextTime(); // If they are refused, it may be that they chose the wrong account.
  await api.post("/oidc/finish", { query });
  localStorage.removeItem(AFRESH);
}

async function visit(path, body) {
  const { url } = await api.post(path, body);
  location.assign(url);
}
