// The cards that were sent lately, kept up to date for every page.
// A delivery is worded for its channel, so it only tells us which card to read again.

import { api, route } from "./api.js";
import { isPast, whileVisible } from "./time.js";

const MOST = 100;
const REFRESH_MS = 30_000;
const RESULT_MS = 1500;
const URGENCIES = ["immediate", "soon", "whenever"];

export const isSubtle = (card) => card.tier === "subtle_suggestion";

/** Fires "change", and "arrival" with a card that has just come. */
class Cards extends EventTarget {
  #known = new Map();
  // A card reaches us a moment before the gateway lists it as delivered.
  #justArrived = new Set();
  #edits = 0;
  #timer;

  get = (id) => this.#known.get(id);

  all = () => [...this.#known.values()];

  isLive = ({ id, status, expiresAt }) =>
    !isPast(expiresAt) &&
    (status === "delivered" || (status === "pending" && this.#justArrived.has(id)));

  live = () => this.all().filter(this.isLive).sort(byImportance);

  /** What is no longer waiting for an answer, newest first. */
  recent = () =>
    this.all()
      .filter((card) => card.deliveredAt && !this.isLive(card))
      .sort((a, b) => lastTouched(b) - lastTouched(a));

  async refresh() {
    const edits = this.#edits;
    const listed = await api.get("/cards", { limit: MOST });
    if (edits !== this.#edits) return this.refresh(); // It may be older than what we know.
    const unlisted = this.live().filter(({ id }) => this.#justArrived.has(id));
    this.#known = new Map([...unlisted, ...listed].map((card) => [card.id, card]));
    for (const card of listed) if (card.status !== "pending") this.#justArrived.delete(card.id);
    this.#changed();
  }

  /** For when nobody asked: an outage is already shown, and the next refresh makes up for it. */
  refreshQuietly = () => this.refresh().catch(() => {});

  arrive = async ({ cardId, kind }) => {
    const card = await api.get(route`/cards/${cardId}`).catch((error) => {
      if (error.status !== 404) throw error;
    });
    if (!card) return;
    const wasLive = this.isLive(this.get(card.id) ?? {});
    if (kind === "card" && !isPutOff(card)) this.#justArrived.add(card.id);
    if (kind === "withdraw") this.#justArrived.delete(card.id);
    if (!this.get(card.id)?.respondedAt || card.respondedAt) this.#keep(card);
    if (!wasLive && this.isLive(card)) {
      this.dispatchEvent(new CustomEvent("arrival", { detail: card }));
    }
  };

  async answer({ id }, reply) {
    const card = await api.post(route`/cards/${id}/answer`, reply);
    this.#justArrived.delete(id);
    this.#keep(card);
    return card;
  }

  #keep(card) {
    this.#edits += 1;
    this.#known.set(card.id, card);
    this.#changed();
  }

  #changed() {
    clearTimeout(this.#timer);
    const untilExpiry = this.live().map((card) => Date.parse(card.expiresAt) - Date.now());
    const wait = Math.min(...untilExpiry, this.all().some(isRunning) ? RESULT_MS : Infinity);
    if (wait < Infinity) this.#timer = setTimeout(() => this.#wake(), wait);
    this.dispatchEvent(new Event("change"));
  }

  #wake() {
    this.#changed();
    this.refreshQuietly();
  }
}

const isPutOff = ({ snoozedUntil }) => snoozedUntil && !isPast(snoozedUntil);

const lastTouched = (card) => Date.parse(card.respondedAt ?? card.deliveredAt);

const isRunning = ({ result }) => result?.outcome === "running";

const byImportance = (a, b) =>
  isSubtle(a) - isSubtle(b) ||
  URGENCIES.indexOf(a.urgency) - URGENCIES.indexOf(b.urgency) ||
  Date.parse(a.timestamp) - Date.parse(b.timestamp);

export const cards = new Cards();

export const keepCardsFresh = () => whileVisible(cards.refreshQuietly, REFRESH_MS);
