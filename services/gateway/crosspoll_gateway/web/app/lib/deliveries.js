// Follows the delivery stream, and connects again whenever it ends.

import { api } from "./api.js";
import { lines } from "./lines.js";
import { recall, remember } from "./person.js";
import { pause } from "./time.js";

const RETRY_MS = [250, 1000, 2000, 5000];

/**
 * A browser allows only six connections to a host, so hidden tabs give the stream up to whichever
 * tab was last looked at.
 */
export function followDeliveries(handlers) {
  const tabs = new BroadcastChannel("deliveries");
  let turn;
  const connect = () => {
    turn?.abort();
    turn = new AbortController();
    follow(handlers, turn.signal);
  };
  const takeOver = () => {
    tabs.postMessage("taken");
    connect();
  };
  tabs.addEventListener("message", () => document.hidden && turn.abort());
  document.addEventListener("visibilitychange", () => document.hidden || takeOver());
  for (const change of ["online", "offline"]) {
    addEventListener(change, () => turn.signal.aborted || connect());
  }
  takeOver();
}

async function follow({ onArrival, onConnection }, signal) {
  const device = deviceName();
  let failures = 0;
  while (!signal.aborted) {
    let isUp = false;
    try {
      for await (const line of lines("/deliveries", { device }, signal)) {
        const arrival = line && JSON.parse(line);
        if (arrival.detail) break; // The gateway failed after its headers had gone.
        if (!isUp) onConnection((isUp = true));
        if (arrival) {
          await onArrival(arrival);
          // An open tab is not a person looking, so the card still goes on to the phone.
          await api.post("/receipts", { device, sequence: arrival.sequence, unattended: true });
        }
        failures = 0;
      }
    } catch {
      // Whatever went wrong, the remedy is to connect again.
    }
    if (!isUp && !signal.aborted) onConnection(false);
    await pause(RETRY_MS[failures++] ?? RETRY_MS.at(-1));
  }
}

function deviceName() {
  if (!recall("device")) remember("device", `web-${Math.random().toString(36).slice(2, 10)}`);
  return recall("device");
}
