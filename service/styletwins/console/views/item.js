// One item: what it is, which tastes it is made of, and what is like it.

import { get, getList } from "../core/api.js";
import { h, note, pageHead } from "../core/dom.js";
import { live, section } from "../core/panel.js";
import { leading, noTastes, ring, shareBars } from "../parts/breakdown.js";
import { isWebAddress, itemGrid, itemLink, nameOf, picture } from "../parts/items.js";
import { tastesBar } from "../parts/tastes-bar.js";

export async function itemView({ query }) {
  let entry;
  try {
    const found = await get("/v1/items", { item: query.get("item") });
    entry = { ...found, item: found.id };
  } catch (error) {
    return [tastesBar(), pageHead("No item to show", h("span", { role: "alert" }, error.message))];
  }
  const { item } = entry;
  const similar = async () => itemGrid((await getList("/v1/similar", { item, n: 5 })).items);
  return [
    tastesBar(),
    pageHead(nameOf(entry), h("code", item)),
    h(
      "div.with-side.side-first",
      h("aside.box.facts", picture(entry), entry.description && note(entry.description), facts(entry)),
      h(
        "div.stack",
        section("section.box", "Breakdown", null, live(() => loadBreakdown(item))),
        section("section", "Liked by the same people", null, live(similar)),
      ),
    ),
  ];
}

function facts({ categories, tags, attributes = {}, available = true, url }) {
  const link = isWebAddress(url) ? h("a", { href: url, target: "_blank" }, url) : url;
  const pairs = [
    ["categories", categories],
    ["tags", tags],
    ...Object.entries(attributes),
    ["available", available ? undefined : "no"],
    ["url", link],
  ];
  const fact = ([name, value]) => [h("dt", name), h("dd", value.join?.(", ") ?? shown(value))];
  return h("dl", pairs.filter(([, value]) => String(value ?? "")).map(fact));
}

const shown = (value) => (typeof value === "boolean" ? String(value) : value);

async function loadBreakdown(item) {
  const [breakdown, { tastes }] = await Promise.all([
    get("/v1/tastes/breakdown", { item }),
    get("/v1/tastes"),
  ]);
  if (!tastes.length) return noTastes();
  const shares = leading(breakdown.tastes, 5);
  const exemplarsOf = ({ taste }) =>
    h("ul.chips", tastes[taste]?.exemplars.map((one) => h("li", itemLink(one, picture(one)))));
  return h("div.breakdown", ring(shares), shareBars(shares, exemplarsOf));
}
