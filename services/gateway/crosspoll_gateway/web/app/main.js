import { api, session } from "./lib/api.js";
import { cards, keepCardsFresh } from "./lib/cards.js";
import { followDeliveries } from "./lib/deliveries.js";
import { followZone, loadPerson } from "./lib/person.js";
import { returnFromProvider } from "./lib/provider.js";
import { isNewHere } from "./lib/setup.js";
import { pause, whileVisible } from "./lib/time.js";
import { showSignIn } from "./pages/sign-in.js";
import { complain } from "./parts/notices.js";
import { showConnection, showShell } from "./shell.js";

const RETRY_MS = 2000;
const ZONE_MS = 60_000;

const inFragment = (name) => new URLSearchParams(location.hash.slice(1)).get(name);

async function start() {
  const [code, answer] = [inFragment("code"), inFragment("oidc")];
  if (code || answer) history.replaceState(null, "", location.pathname);
  const signIn = () => api.post("/session", { token: code });
  // A link that is opened twice is refused, but the cookie from the first time still holds.
  const refusal = code && (await whenReachable(signIn).catch((error) => error));
  // Only once: the provider's code is spent by the first try.
  const denial = answer && (await returnFromProvider(answer).catch((error) => error));
  try {
    await whenReachable(enter);
  } catch (error) {
    return showSignIn((refusal ?? denial)?.message ?? (error.status === 401 ? "" : error.message));
  }
  session.addEventListener("ended", () => location.reload());
  showShell();
  if (denial) complain(denial);
  keepCardsFresh();
  whileVisible(followZone, ZONE_MS);
  followDeliveries({ onArrival: cards.arrive, onConnection });
}

async function enter() {
  await loadPerson();
  await cards.refresh();
  if (!location.hash && (await isNewHere())) history.replaceState(null, "", "#/welcome");
}

async function whenReachable(attempt) {
  for (;;) {
    try {
      await attempt();
      return showConnection(true);
    } catch (error) {
      showConnection(!error.isOutage);
      if (!error.isOutage) throw error;
      await pause(RETRY_MS);
    }
  }
}

function onConnection(isUp) {
  showConnection(isUp);
  if (isUp) cards.refreshQuietly();
}

function installWorker() {
  const policy = window.trustedTypes?.createPolicy("worker", {
    createScriptURL: () => "worker.js",
  });
  // Without https there is none, and in a private window it may be refused. The app needs none.
  navigator.serviceWorker?.register(policy?.createScriptURL("") ?? "worker.js").catch(() => {});
}

addEventListener("hashchange", () => inFragment("code") && location.reload());
await start();
installWorker();
