// Who is shopping: a made-up newcomer, or somebody in the store.

import { get, remove } from "../core/api.js";
import { form, h, pageHead } from "../core/dom.js";
import { reporting, toast } from "../core/panel.js";
import { goTo } from "../core/routes.js";

const LAST_SHOPPER = "styletwins.shopper";
const MADE_UP = /^console-[0-9a-f]{8}$/;

function newcomer() {
  const [number] = crypto.getRandomValues(new Uint32Array(1));
  return `console-${number.toString(16).padStart(8, "0")}`;
}

/** The shopper that the address names, or else the last one in this tab, or else a newcomer. */
export const chooseShopper = (named) => named || sessionStorage.getItem(LAST_SHOPPER) || newcomer();

const become = (user) => goTo("try", { user });

export function shopperHead(user) {
  sessionStorage.setItem(LAST_SHOPPER, user);
  const becomeAnyone = reporting(async () => {
    const { users } = await get("/v1/users/sample", { n: 10 });
    const others = users.filter(({ id }) => id !== user);
    if (!others.length) throw new Error("The store has no other shopper yet.");
    become(others[Math.floor(Math.random() * others.length)].id);
  });
  const erase = reporting(async () => {
    await remove("/v1/users", { user });
    toast(`Erased ${user}.`);
    become(newcomer());
  });

  const id = h("input", { "aria-label": "Shopper’s id", placeholder: "Shopper’s id", required: true });
  const tools = h(
    "div.tools",
    h("button", { onclick: () => become(newcomer()) }, "New shopper"),
    h("button", { onclick: becomeAnyone }, "Random shopper"),
    form("form.joined", () => become(id.value), id, h("button", "Go")),
  );
  if (!MADE_UP.test(user)) {
    const lead = "Ratings that you give or remove here change this shopper’s real history.";
    return pageHead(["Shopping as ", h("em", user)], lead, tools);
  }
  const eraser = h("button.link", { onclick: erase }, "Erase this shopper");
  const lead = ["Your ratings are stored as ", h("code", user), ". ", eraser];
  return pageHead(["Shopping as ", h("em", "someone new")], lead, tools);
}
