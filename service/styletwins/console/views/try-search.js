// One query, in the order that a stranger gets and in this shopper's own.

import { getList } from "../core/api.js";
import { h, note } from "../core/dom.js";
import { live, section } from "../core/panel.js";
import { afterTyping } from "../core/timing.js";
import { itemRow } from "../parts/items.js";

const SHOWN = 6;
const COMPARED = 100;

/** Gives the section, and its live results. */
export function searchSection({ user, starsFor }, text, onChange) {
  const input = h("input", {
    type: "search",
    value: text,
    "aria-label": "Search the catalogue",
    placeholder: "Search, in plain and personal order…",
    oninput: afterTyping(() => {
      onChange(input.value.trim());
      results.refresh();
    }),
  });

  const results = live(async () => {
    const q = input.value.trim();
    if (!q) return null;
    const [{ items: plain }, { items: personal }] = await Promise.all([
      getList("/v1/search", { q, prefix: true, n: COMPARED }),
      getList("/v1/search", { q, prefix: true, n: SHOWN, user }),
    ]);
    if (!plain.length) return note(`Nothing matches “${q}”.`);
    const plainRow = (entry) => itemRow(entry);
    const personalRow = (entry, place) => {
      const plainPlace = plain.findIndex(({ item }) => item === entry.item);
      return itemRow(entry, starsFor(entry), movement(plainPlace, place));
    };
    return h(
      "div.halves",
      section("section.box", "Plain order", null, h("ol.rows", plain.slice(0, SHOWN).map(plainRow))),
      section("section.box", "Personal order", null, h("ol.rows", personal.map(personalRow))),
    );
  });
  return [h("div.search", { role: "search" }, input, results), results];
}

function movement(from, to) {
  if (from < 0) return h("span.rise", `▲ ${COMPARED - to}+`);
  if (from === to) return null;
  const title = `Number ${from + 1} in the plain order`;
  return from > to
    ? h("span.rise", { title }, `▲ ${from - to}`)
    : h("span.fall", { title }, `▼ ${to - from}`);
}
