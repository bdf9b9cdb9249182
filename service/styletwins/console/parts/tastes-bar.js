import { h } from "../core/dom.js";
import { currentRoute, routeTo } from "../core/routes.js";
import { itemFinder } from "./item-finder.js";

const tab = (name, text) =>
  h("a", { href: routeTo(name), "aria-current": currentRoute().name === name && "page" }, text);

/** The strip above every view of tastes. */
export const tastesBar = () =>
  h(
    "div.tastes-bar",
    h("nav.tabs", { "aria-label": "Tastes" }, tab("tastes", "All tastes"), tab("mix", "Mix ’n match")),
    itemFinder(),
  );
