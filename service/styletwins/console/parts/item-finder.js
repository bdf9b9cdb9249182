// A combobox that suggests items as their names are typed, and opens the one chosen.

import { getList } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { reporting } from "../core/panel.js";
import { goTo } from "../core/routes.js";
import { afterTyping } from "../core/timing.js";
import { nameOf, picture } from "./items.js";

const LABEL = "Break down an item";
const STEPS = { ArrowDown: 1, ArrowUp: -1 };

export function itemFinder() {
  let entries = [];
  let active = 0;
  const list = h("ul", { id: "suggestions", role: "listbox", "aria-label": "Items", hidden: true });
  const input = h("input", {
    type: "search",
    role: "combobox",
    placeholder: `${LABEL}…`,
    autocomplete: "off",
    "aria-label": LABEL,
    "aria-autocomplete": "list",
    "aria-controls": list.id,
    "aria-expanded": "false",
    oninput: afterTyping(reporting(suggest)),
    onblur: () => offer([]),
    onkeydown,
  });

  async function suggest() {
    const q = input.value.trim();
    if (!q) return offer([]);
    const { items } = await getList("/v1/search", { q, prefix: true, n: 7 });
    if (q !== input.value.trim() || document.activeElement !== input) return;
    offer(items.length ? items : [{ item: q, title: `No name matches. Open the id “${q}”` }]);
  }

  function offer(offered, index = 0) {
    [entries, active] = [offered, index];
    fill(list, entries.map(option));
    list.hidden = !entries.length;
    input.ariaExpanded = String(!list.hidden);
    input.setAttribute("aria-activedescendant", list.children[active]?.id ?? "");
  }

  function option(entry, index) {
    const properties = {
      id: `suggestion-${index}`,
      role: "option",
      "aria-selected": String(index === active),
      onmousedown: (event) => event.preventDefault(), // a blur would close the list first
      onclick: () => open(entry),
    };
    return h("li.row", properties, picture(entry), h("span.name", nameOf(entry)));
  }

  function open({ item }) {
    offer([]);
    goTo("item", { item });
  }

  function onkeydown(event) {
    const step = STEPS[event.key];
    if (!entries.length || event.isComposing) return;
    if (step) offer(entries, (active + step + entries.length) % entries.length);
    else if (event.key === "Enter") open(entries[active]);
    else if (event.key === "Escape") offer([]);
    else return;
    event.preventDefault();
  }

  return h("div.finder", input, list);
}
