// Reads a response of JSON lines as they arrive.

import { request } from "./api.js";

// The gateway sends a blank line every few seconds, so a longer silence is a dead connection.
const SILENCE_MS = 15_000;

export async function* lines(path, query, signal) {
  const connection = new AbortController();
  const hangUp = () => connection.abort();
  signal.addEventListener("abort", hangUp, { signal: connection.signal });
  let watchdog = setTimeout(hangUp, SILENCE_MS);
  try {
    const response = await request("GET", path, { query, signal: connection.signal });
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    let rest = "";
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
      clearTimeout(watchdog);
      watchdog = setTimeout(hangUp, SILENCE_MS);
      const whole = (rest + chunk.value).split("\n");
      rest = whole.pop();
      yield* whole;
    }
  } finally {
    clearTimeout(watchdog);
    hangUp();
  }
}
