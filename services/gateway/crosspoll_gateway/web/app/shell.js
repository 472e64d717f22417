// What surrounds every page: navigation, the title, and the state of the connection.

import { cards } from "./lib/cards.js";
import { fill, h, keepingFocus } from "./lib/dom.js";
import { listedPages, PAGES } from "./pages.js";
import { button } from "./parts/controls.js";
import { icon } from "./parts/icons.js";
import { empty } from "./parts/lists.js";
import { announce, dropComplaint } from "./parts/notices.js";

const main = document.querySelector("main");
const nav = document.querySelector("nav");
const badge = h("span.badge");
let visit = new AbortController();

function currentPage() {
  const [, first, id = ""] = location.hash.split("/");
  return { ...(PAGES.find(({ name, address = name }) => address === first) ?? PAGES[0]), id };
}

export function showShell() {
  const skip = document.querySelector("#skip");
  skip.addEventListener("click", focusHeading);
  skip.hidden = document.querySelector("#sidebar").hidden = false;
  fill(nav, listedPages().map(navLink));
  cards.addEventListener("change", showTitle);
  cards.addEventListener("arrival", ({ detail }) => announce(`New card: ${detail.prediction}`));
  addEventListener("hashchange", async () => {
    document.querySelector("dialog")?.close();
    dropComplaint();
    await showPage();
    scrollTo(0, 0);
    focusHeading();
  });
  showPage();
}

export function showConnection(isUp) {
  const status = document.querySelector("#connection");
  const wasUp = !status.hasChildNodes();
  if (isUp && !wasUp) {
    fill(status);
    dropComplaint();
  } else if (wasUp && !isUp) {
    fill(status, h("p", h("strong", "Offline. "), "The host may be asleep. Reconnecting…"));
  }
}

async function showPage() {
  visit.abort();
  visit = new AbortController();
  const { signal } = visit;
  const page = currentPage();
  markInNav(page);
  showTitle();
  main.ariaBusy = "true";
  const content = await render(page, signal);
  if (signal.aborted) return;
  main.ariaBusy = "false";
  main.className = `page-${page.name}`;
  keepingFocus(main, () => fill(main, h("h1", { tabindex: -1 }, page.title), content));
}

async function render({ name, id }, signal) {
  try {
    const module = await import(`./pages/${name}.js`);
    return await module.render({ id, signal, reload: showPage });
  } catch (error) {
    // A browser remembers that a module failed to load, until the page is loaded again.
    const retry = "status" in error ? showPage : () => location.reload();
    return empty("This page could not be loaded", error.message, button("Try again", retry));
  }
}

function navLink({ name, title, icon: shape, place }) {
  const count = name === "today" && badge;
  return h(`a.in-${place}`, { href: `#/${name}` }, icon(shape), h("span", title), count);
}

function markInNav({ name, place, under }) {
  const isUnderMore = (PAGES.find((page) => page.name === under)?.place ?? place) === "more";
  for (const link of nav.children) {
    const isParent = link.hash === `#/${under}` || (isUnderMore && link.hash === "#/more");
    link.ariaCurrent = link.hash === `#/${name}` ? "page" : isParent ? "true" : null;
  }
}

function showTitle() {
  const waiting = cards.live().length;
  fill(badge, waiting && [String(waiting), h("span.unseen", " waiting")]);
  document.title = `${waiting ? `(${waiting}) ` : ""}${currentPage().title} · crosspoll`;
}

function focusHeading() {
  main.querySelector("h1")?.focus();
}
