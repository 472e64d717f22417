import { api } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { signInAtProvider } from "../lib/provider.js";
import { field, form } from "../parts/controls.js";
import { lead, panel } from "../parts/lists.js";

export async function showSignIn(refusal) {
  const { provider } = await api.get("/sign-in-options").catch(() => ({}));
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
    refusal && h("p.problem", { role: "alert" }, refusal),
    provider && form([], `Continue with ${provider}`, signInAtProvider),
    lead(
      provider ? "Or run " : "Run ",
      h("code", "crosspoll open"),
      " where crosspoll is installed. It gives you a link.",
    ),
    panel(
      form(field("Or paste a link or a token", token), "Sign in", signIn, {
        kind: provider ? "plain" : "primary",
      }),
    ),
  );
}

async function signIn({ token }) {
  await api.post("/session", { token: token.split("#code=").at(-1) });
  location.reload();
}
