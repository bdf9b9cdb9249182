import { get } from "../core/api.js";
import { h, note, pageHead } from "../core/dom.js";
import { reporting } from "../core/panel.js";
import { repeat } from "../core/timing.js";

const CHECK_MS = 2000;

const way = (title, text, ...lines) =>
  h("section.box", h("h2", title), note(text), h("pre", lines.join("\n")));

export function emptyView({ signal, reload }) {
  const check = async () => (await get("/v1/status")).items && !signal.aborted && reload();
  repeat(reporting(check), CHECK_MS, signal);
  return [
    pageHead("This store is empty", "Load some data, and this page will move on by itself."),
    h(
      "div.ways",
      way(
        "Import your files",
        "CSV, JSON Lines or a spreadsheet. Columns and the rating scale are found for you.",
        "styletwins import items products.csv",
        "styletwins import events ratings.csv",
        "styletwins import events orders.csv --type purchase",
      ),
      way(
        "Send events as they happen",
        "Unknown shoppers and items are created on the way.",
        `curl ${location.origin}/v1/events \\`,
        '  -H "Authorization: Bearer $(styletwins key)" \\',
        '  -H "Content-Type: application/json" \\',
        `  -d '{"user": "ada", "item": "sku-1", "rating": 5}'`,
      ),
      way(
        "Look around first",
        "The demo is a generated fashion shop, in a data folder of its own.",
        "styletwins demo --port 8001",
      ),
    ),
  ];
}
