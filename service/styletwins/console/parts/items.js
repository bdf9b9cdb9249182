// An item as a picture, a link, a row or a card. Entries have `item` (the id) and its fields.

import { h, note } from "../core/dom.js";
import { routeTo } from "../core/routes.js";

export const nameOf = (entry) => entry.title || entry.item;

/** Only whole web addresses are followed: never `javascript:`, nor a path on this service. */
export const isWebAddress = (text) => /^https?:\/\//i.test(text) && URL.canParse(text);

function hueOf(text) {
  return [...text].reduce((hash, letter) => (hash * 131 + letter.codePointAt(0) * 47) % 360, 7);
}

function initials(name) {
  const words = name.replace(/ (a|and|in|of|the|to)(?= |$)/gi, "").match(/\p{L}[\p{L}'’]*/gu);
  return words?.slice(0, 2).map(([letter]) => letter.toUpperCase()) ?? "#";
}

/** The item's image, or a monogram where it has none that loads. */
export function picture(entry) {
  const frame = h("span.picture", { "--hue": hueOf(entry.item), "aria-hidden": "true" });
  const showMonogram = () => frame.replaceChildren(h("span.monogram", initials(nameOf(entry))));
  if (isWebAddress(entry.image) || /^data:image\//i.test(entry.image)) {
    frame.append(h("img", { loading: "lazy", src: entry.image, alt: "", onerror: showMonogram }));
  } else {
    showMonogram();
  }
  return frame;
}

export const itemLink = (entry, ...before) =>
  h(
    "a.item-link",
    { href: routeTo("item", { item: entry.item }), title: nameOf(entry) },
    before,
    h("span.name", nameOf(entry)),
  );

function summary({ categories = [], tags = [], attributes = {} }) {
  const facts = [attributes.brand, ...categories, ...tags].filter(Boolean).slice(0, 3);
  return facts.length > 0 && h("span.summary", facts.join(" · "));
}

export const itemCard = (entry, ...below) =>
  h("li.card", itemLink(entry, picture(entry)), summary(entry), below);

export const itemRow = (entry, below, ...after) =>
  h("li.row", picture(entry), h("div", itemLink(entry), below ?? summary(entry)), after);

export const itemGrid = (entries, card = (entry) => itemCard(entry)) =>
  entries.length ? h("ol.grid", entries.map(card)) : note("No items to show.");
