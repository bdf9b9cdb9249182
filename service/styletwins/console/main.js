// Shows the view that the address names, once there is a key and some data.

import { forgetKey, get, hasKey, keepKey, session } from "./core/api.js";
import { failure } from "./core/panel.js";
import { currentRoute, replaceRoute } from "./core/routes.js";
import { emptyView } from "./views/empty.js";
import { healthView } from "./views/health.js";
import { itemView } from "./views/item.js";
import { mixView } from "./views/mix.js";
import { signInView } from "./views/sign-in.js";
import { tasteView, tastesView } from "./views/tastes.js";
import { tryView } from "./views/try.js";

// A view takes { query, signal, reload } and gives its nodes. `signal` aborts when it is left.
const VIEWS = new Map([
  ["try", { section: "try", view: tryView }],
  ["tastes", { section: "tastes", view: tastesView }],
  ["taste", { section: "tastes", view: tasteView }],
  ["item", { section: "tastes", view: itemView }],
  ["mix", { section: "tastes", view: mixView }],
  ["health", { section: "health", view: healthView }],
]);

const main = document.querySelector("main");
const signOut = document.querySelector("#sign-out");
let visit = null;

function takeKeyFromAddress() {
  if (!location.hash.startsWith("#key=")) return;
  // A key may hold "+", which a query would read as a space.
  keepKey(new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B")).get("key"));
  replaceRoute("try");
}

async function chooseView(name) {
  if (!hasKey()) return signInView;
  if (name !== "health" && !(await get("/v1/status")).items) return emptyView;
  return VIEWS.get(name).view;
}

async function show() {
  const isFirst = !visit;
  visit?.abort();
  const { signal } = (visit = new AbortController());
  takeKeyFromAddress();
  if (!VIEWS.has(currentRoute().name)) replaceRoute("try");
  const { name, query } = currentRoute();

  signOut.hidden = !hasKey();
  for (const link of document.querySelectorAll(".masthead nav a")) {
    link.ariaCurrent = link.hash === `#/${VIEWS.get(name).section}` ? "page" : null;
  }
  main.ariaBusy = "true";
  const nodes = await chooseView(name)
    .then((view) => (signal.aborted ? [] : view({ query, signal, reload: show })))
    .catch((error) => [failure(error, show)]);
  if (signal.aborted) return;

  main.replaceChildren(...nodes.filter(Boolean));
  main.ariaBusy = null;
  document.title = `${main.querySelector("h1")?.textContent ?? "Error"} · StyleTwins`;
  scrollTo(0, 0);
  (main.querySelector(".sign-in input") ?? (isFirst ? null : main))?.focus({ preventScroll: true });
}

signOut.addEventListener("click", () => {
  forgetKey();
  show();
});
session.addEventListener("refused", show);
addEventListener("hashchange", show);
show();
