// Be a shopper: rate things, and watch everything that depends on it change.

import { get, getList, post, remove } from "../core/api.js";
import { h, note } from "../core/dom.js";
import { live, reporting, section } from "../core/panel.js";
import { replaceRoute, routeTo } from "../core/routes.js";
import { leading, meter, noTastes, ring, shareBars } from "../parts/breakdown.js";
import { itemCard, itemGrid, itemLink, itemRow, nameOf } from "../parts/items.js";
import { stars, starsOf } from "../parts/stars.js";
import { searchSection } from "./try-search.js";
import { chooseShopper, shopperHead } from "./try-shopper.js";

const QUESTIONS = 6;
const RECENT_EVENTS = 6;
const REMEMBERED_EVENTS = 1000;
const DID = {
  bookmark: "Bookmarked",
  cart: "Put in the cart",
  purchase: "Bought",
  view: "Viewed",
  dismiss: "Dismissed",
  return: "Returned",
};

export async function tryView({ query, signal }) {
  const user = chooseShopper(query.get("user"));
  const remember = (q) => signal.aborted || replaceRoute("try", { user, q });
  remember(query.get("q"));

  const readEvents = async () => (await get("/v1/events", { user, n: REMEMBERED_EVENTS })).events;
  let events = await readEvents();

  async function changed(...alsoStale) {
    events = await readEvents();
    for (const region of [...regions, ...alsoStale]) region.refresh();
  }
  const rate = reporting(async (item, rating) => {
    await post("/v1/events", { user, item, rating });
    await changed(...(questions.contains(document.activeElement) ? [] : [questions]));
  });
  const undo = reporting(async ({ item, type }) => {
    await remove("/v1/events", { user, item, type });
    await changed(questions);
  });

  const shopper = {
    user,
    undo,
    events: () => events,
    starsFor(entry) {
      const given = events.find(({ item, type }) => item === entry.item && type === "rating");
      return stars(nameOf(entry), given ? starsOf(given) : 0, (level) => rate(entry.item, level));
    },
  };

  const [questions, askOthers] = questionShelf(shopper);
  const [search, results] = searchSection(shopper, query.get("q") ?? "", remember);
  const [picks, profile, twins, activity] = [
    recommendationsLoader(shopper),
    () => loadProfile(shopper),
    () => loadTwins(shopper),
    () => loadActivity(shopper),
  ].map(live);
  const regions = [results, picks, profile, twins, activity];

  const others = h("button.quiet", { onclick: askOthers }, "Show others");
  return [
    shopperHead(user),
    h(
      "div.with-side",
      h(
        "div.stack",
        search,
        section("section", "Rate a few", others, questions),
        section("section", "Recommendations", null, picks),
      ),
      h(
        "aside.stack",
        section("section.box", "Taste profile", null, profile),
        section("section.box", "Style twins", null, twins),
        section("section.box", "Latest activity", null, activity),
      ),
    ),
  ];
}

/** Onboarding questions. They stay put while they are answered, until others are asked for. */
function questionShelf({ user, starsFor }) {
  let shown = null;
  let passed = [];
  const shelf = live(async () => {
    shown ??= (await getList("/v1/onboarding", { user, n: QUESTIONS, exclude: passed })).items;
    if (!shown.length) return note("Nothing is left to ask.");
    return h("ol.shelf", shown.map((entry) => itemRow(entry, starsFor(entry))));
  });
  function askOthers() {
    const isLastPage = !shown || shown.length < QUESTIONS;
    passed = isLastPage ? [] : [...passed, ...shown.map(({ item }) => item)].slice(-6 * QUESTIONS);
    shown = null;
    shelf.refresh();
  }
  return [shelf, askOthers];
}

function recommendationsLoader({ user, starsFor }) {
  let before = null;
  return async () => {
    const { items, source } = await getList("/v1/recommendations", { user, n: 10, explain: true });
    const isNew = ({ item }) => before && !before.includes(item);
    const grid = itemGrid(items, (entry) =>
      itemCard(entry, isNew(entry) && h("span.badge", "New pick"), starsFor(entry), reason(entry)),
    );
    before = items.map(({ item }) => item);
    const lead =
      source === "personal"
        ? "Chosen for this shopper, and chosen again after every rating."
        : "What is trending. Rate something to make this list personal.";
    return [note(lead), grid];
  };
}

const reason = ({ because = [] }) =>
  because.length > 0 && h("p.reason", "Because of ", itemLink(because[0]));

async function loadProfile({ user, events }) {
  if (!events().length) return note("Give something four or five stars to see its tastes here.");
  const { tastes } = await get("/v1/tastes/breakdown", { user });
  if (!tastes.length) return noTastes();
  const shares = leading(tastes, 4);
  return h("div.profile", ring(shares), shareBars(shares));
}

async function loadTwins({ user }) {
  const { twins } = await get("/v1/twins", { user, n: 4 });
  if (!twins.length) return note("Shoppers with the same taste appear after a rating or two.");
  const link = (twin) =>
    h("a", { href: routeTo("try", { user: twin.user }), title: twin.user }, twin.handle ?? twin.user);
  return h("ol.meters", twins.map((twin) => meter(link(twin), twin.similarity)));
}

async function loadActivity({ user, starsFor, undo }) {
  const { events } = await getList("/v1/events", { user, n: RECENT_EVENTS });
  if (!events.length) return note("Nothing yet.");
  const row = (event) => {
    const label = `Remove the ${event.type} of ${nameOf(event)}`;
    return itemRow(
      event,
      event.type === "rating" ? starsFor(event) : h("span.summary", DID[event.type]),
      h("button.quiet", { "aria-label": label, title: label, onclick: () => undo(event) }, "×"),
    );
  };
  return h("ol.rows", events.map(row));
}
