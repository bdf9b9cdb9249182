// Pick two or three tastes, and see the items nearest to their blend.

import { get, getList } from "../core/api.js";
import { h, note, pageHead } from "../core/dom.js";
import { live, section } from "../core/panel.js";
import { replaceRoute } from "../core/routes.js";
import { noTastes, tasteColour } from "../parts/breakdown.js";
import { itemGrid, nameOf } from "../parts/items.js";
import { tastesBar } from "../parts/tastes-bar.js";

const MOST = 3;

export async function mixView({ query }) {
  const { tastes } = await get("/v1/tastes");
  const lead = "Pick two or three tastes to see the items nearest to their blend.";
  const head = [tastesBar(), pageHead("Mix ’n match", lead)];
  if (!tastes.length) return [...head, noTastes()];

  let chosen = tastes.filter(({ taste }) => query.getAll("taste").includes(String(taste)));
  chosen = chosen.slice(0, MOST);
  const numbers = () => chosen.map(({ taste }) => taste);

  const blend = live(async () => {
    if (!chosen.length) return note("Nothing is picked yet.");
    const pills = chosen.map(({ taste, label }) => h("li.pill", tasteColour(taste), label));
    const { items } = await getList("/v1/tastes/mix", { taste: numbers(), n: 15 });
    return [h("ul.chips", pills), itemGrid(items)];
  });

  /** A fourth pick replaces the oldest. */
  function choose(picked) {
    chosen = picked.slice(-MOST);
    boxes.forEach((box, index) => (box.checked = chosen.includes(tastes[index])));
    replaceRoute("mix", { taste: numbers() });
    blend.refresh();
  }
  const toggle = (taste) =>
    choose(chosen.includes(taste) ? chosen.filter((one) => one !== taste) : [...chosen, taste]);
  function surprise() {
    const rest = [...tastes];
    const draw = () => rest.splice(Math.floor(Math.random() * rest.length), 1);
    choose([...draw(), ...draw()]);
  }

  const boxes = tastes.map((taste) =>
    h("input", { type: "checkbox", checked: chosen.includes(taste), onchange: () => toggle(taste) }),
  );
  const choice = ({ taste, label, exemplars }, index) =>
    h(
      "label.row",
      tasteColour(taste),
      boxes[index],
      h("div", h("span.name", label), h("span.summary", exemplars.map(nameOf).join(" · "))),
    );
  const surpriseButton = h("button.quiet", { onclick: surprise }, "Surprise me");
  return [
    ...head,
    h(
      "div.with-side.side-first",
      section("section.box", "Tastes to mix", surpriseButton, h("div.choices", tastes.map(choice))),
      section("section", "The blend", null, blend),
    ),
  ];
}
