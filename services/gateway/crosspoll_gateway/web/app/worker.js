// Keeps the app's own files, so that it can open and say that the host is away.
// Nothing under /v1 passes through here: no card is ever stored in the browser.

const SHELL = "crosspoll-shell";
// A sleeping host does not refuse a connection, it only never answers.
const PATIENCE_MS = 3000;
const AWAY_MS = 10_000;

let awayUntil = 0;

addEventListener("install", (event) => event.waitUntil(keepShell()));
addEventListener("activate", (event) => event.waitUntil(clients.claim()));
addEventListener("fetch", (event) => {
  const { method, url } = event.request;
  if (method === "GET" && url.startsWith(registration.scope)) {
    event.respondWith(freshOrKept(event.request));
  }
});

async function keepShell() {
  const files = await (await fetch("shell.json")).json();
  await (await caches.open(SHELL)).addAll(["./", ...files]);
  await skipWaiting();
}

async function freshOrKept(request) {
  const cache = await caches.open(SHELL);
  const [address] = request.url.split("#"); // The fragment may hold a sign-in code.
  const kept = await cache.match(address);
  if (kept && request.mode !== "navigate" && Date.now() < awayUntil) return kept;
  try {
    const response = await fetch(address, { signal: kept && AbortSignal.timeout(PATIENCE_MS) });
    if (response.ok) await cache.put(address, response.clone());
    if (response.status < 500) {
      awayUntil = 0;
      return response;
    }
  } catch {
    // The copy that was kept will do.
  }
  awayUntil = Date.now() + AWAY_MS; // Or each of the page's files would wait in its turn.
  return kept ?? Response.error();
}
