import { route } from "./api.js";
import { lines } from "./lines.js";
import { pause } from "./time.js";

const RETRY_MS = 1000;

/**
 * Resolves to the case once it is closed, or to nothing if `signal` aborts first. After an
 * outage, `onStep` is told of the earlier steps again.
 */
export async function followCase(id, onStep, signal) {
  while (!signal.aborted) {
    try {
      for await (const line of lines(route`/cases/${id}/progress`, {}, signal)) {
        const progress = JSON.parse(line || "{}");
        if (progress.step) onStep(progress.step);
        if (progress.case) return progress.case;
      }
    } catch (error) {
      if (error.status && !error.isOutage) throw error;
    }
    await pause(RETRY_MS);
  }
}
