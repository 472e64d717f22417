import { api } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { field, form } from "../parts/controls.js";
import { lead, panel } from "../parts/lists.js";

export function showSignIn(refusal) {
  document.title = "Sign in · crosspoll";
  const main = document.querySelector("main");
  const token = h("input", {
    name: "token",
    type: "password",
    required: true,
    autocomplete: "off",
  });
  main.className = "page-sign-in";
  fill(
    main,
    h("img", { src: "icons/mark.svg", alt: "", width: 56, height: 56 }),
    h("h1", "Sign in to crosspoll"),
    lead(
      "Run ",
      h("code", "crosspoll open"),
      " where crosspoll is installed. It gives you a link.",
    ),
    refusal && h("p.problem", { role: "alert" }, refusal),
    panel(form(field("Or paste a link or a token", token), "Sign in", signIn)),
  );
}

async function signIn({ token }) {
  await api.post("/session", { token: token.split("#code=").at(-1) });
  location.reload();
}
