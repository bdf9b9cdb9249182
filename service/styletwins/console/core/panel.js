// Regions that load by themselves, and the ways that a failure is shown.

import { h, refill } from "./dom.js";

const TOAST_MS = 6000;

export const failure = (error, retry) =>
  h(
    "div.failure",
    { role: "alert" },
    h("span", error.message),
    h("button", { onclick: retry }, "Try again"),
  );

/** An element holding what `load` gives. Its `refresh()` loads again; the latest call wins. */
export function live(load) {
  const element = h("div.live");
  let latest = 0;
  element.refresh = async () => {
    const turn = ++latest;
    element.ariaBusy = "true";
    const content = await load().catch((error) => failure(error, element.refresh));
    if (turn !== latest) return;
    refill(element, content);
    element.ariaBusy = null;
  };
  element.refresh();
  return element;
}

export const section = (selector, title, tools, ...children) =>
  h(selector, { "aria-label": title }, h("header.section-head", h("h2", title), tools), children);

export function toast(message, role = "status") {
  const element = h("p.toast", { role }, message);
  document.querySelector("#toasts").append(element);
  setTimeout(() => element.remove(), TOAST_MS);
}

/** Wrap an action so that it gives whether it worked, and shows why not. */
export const reporting =
  (action) =>
  (...values) =>
    action(...values).then(
      () => true,
      (error) => {
        toast(error.message, "alert");
        return false;
      },
    );
