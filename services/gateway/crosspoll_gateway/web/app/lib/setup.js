// How far the person has got with the first run.

import { api } from "./api.js";
import { cards } from "./cards.js";
import { recall, remember } from "./person.js";

const DONE = "done";

export const setupStep = () => Number(recall("setup")) || 0;
export const rememberStep = (step) => remember("setup", step);
export const finishSetup = () => remember("setup", DONE);

/** Someone who has answered a card elsewhere needs no welcome in a second browser. */
export function isSetUp() {
  const progress = recall("setup");
  return progress ? progress === DONE : cards.all().some((card) => card.respondedAt);
}

export async function isNewHere() {
  return !recall("setup") && !cards.all().length && !(await api.get("/sources")).length;
}
