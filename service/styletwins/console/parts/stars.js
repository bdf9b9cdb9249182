import { h } from "../core/dom.js";
import { plural } from "../core/format.js";

const LEVELS = [1, 2, 3, 4, 5];
const STEPS = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 };

/** A rating event as 1 to 5 stars, whatever its scale. */
export function starsOf({ rating, scale = "1..5" }) {
  const [low, high] = scale.split("/")[0].split("..").map(Number);
  return Math.round(1 + (4 * (rating - low)) / (high - low));
}

/**
 * Five stars that are one tab stop. Arrows move, and Enter, Space or a digit rates: with radio
 * buttons, every arrow would store a rating. `rate(level)` resolves to whether it was stored.
 */
export function stars(name, given, rate) {
  const buttons = LEVELS.map((level) =>
    h("button", { "aria-label": plural(level, "star"), onclick: () => choose(level) }, "★"),
  );
  const makeTabStop = (level) =>
    buttons.forEach((button, index) => (button.tabIndex = index + 1 === level ? 0 : -1));

  function paint(level) {
    buttons.forEach((button, index) => {
      button.classList.toggle("lit", index < level);
      button.ariaPressed = String(index + 1 === level);
    });
  }

  async function choose(level) {
    paint(level);
    makeTabStop(level);
    if (await rate(level)) given = level;
    else paint(given);
  }

  function onkeydown(event) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const step = STEPS[event.key];
    const level = step ? buttons.indexOf(event.target) + 1 + step : Number(event.key);
    if (step) event.preventDefault();
    if (!LEVELS.includes(level)) return;
    makeTabStop(level);
    buttons[level - 1].focus();
    if (!step) choose(level);
  }

  paint(given);
  makeTabStop(given || 1);
  return h("div.stars", { role: "group", "aria-label": `Rate ${name}`, onkeydown }, buttons);
}
