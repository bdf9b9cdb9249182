// Every taste, and one taste.

import { get, getList } from "../core/api.js";
import { h, pageHead } from "../core/dom.js";
import { plural } from "../core/format.js";
import { live, section } from "../core/panel.js";
import { routeTo } from "../core/routes.js";
import { noTastes, tasteColour, tasteLink } from "../parts/breakdown.js";
import { itemGrid, itemLink, picture } from "../parts/items.js";
import { tastesBar } from "../parts/tastes-bar.js";

export async function tastesView() {
  const { tastes } = await get("/v1/tastes");
  const lead = "Found in who likes what. Each item and each shopper is a blend of them.";
  return [
    tastesBar(),
    pageHead(tastes.length ? plural(tastes.length, "taste") : "Tastes", lead),
    tastes.length ? h("ol.tastes", tastes.map(tasteCard)) : noTastes(),
  ];
}

function tasteCard(taste) {
  const { exemplars } = taste;
  const pictured = exemplars.some(({ image }) => image);
  const exemplar = (entry) => h("li", itemLink(entry, pictured && picture(entry)));
  return h(
    "li.box.taste",
    tasteColour(taste.taste),
    h("h2", h("span.number", taste.taste), tasteLink(taste)),
    h(pictured ? "ol.gallery" : "ol.titles", exemplars.map(exemplar)),
  );
}

export async function tasteView({ query }) {
  const { tastes } = await get("/v1/tastes");
  const found = tastes.find(({ taste }) => String(taste) === query.get("taste"));
  if (!found) return [tastesBar(), pageHead("No such taste", "The present model does not have it.")];

  const { taste, label, exemplars } = found;
  const exclude = exemplars.map(({ item }) => item);
  const more = live(async () =>
    itemGrid((await getList("/v1/tastes/mix", { taste, exclude, n: 15 })).items),
  );
  const mix = h("a.button", { href: routeTo("mix", { taste }) }, "Mix with another");
  return [
    tastesBar(),
    pageHead(label, `Taste ${taste} keeps its number from one training to the next.`, mix),
    h(
      "div.stack",
      section("section", "Exemplars", null, itemGrid(exemplars)),
      section("section", "More in this taste", null, more),
    ),
  ];
}
