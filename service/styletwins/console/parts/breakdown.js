// Shares of tastes, drawn as a ring and as bars.

import { h, note, svg } from "../core/dom.js";
import { percent } from "../core/format.js";
import { routeTo } from "../core/routes.js";

const SMALLEST_SHARE = 0.02;
const GOLDEN_ANGLE = 137.5;

/** Properties that give an element its taste's colour. Neighbouring numbers differ most. */
export const tasteColour = (taste) => ({ "--hue": (15 + taste * GOLDEN_ANGLE) % 360 });

export const tasteLink = ({ taste, label }) => h("a", { href: routeTo("taste", { taste }) }, label);

export const noTastes = () =>
  note("No tastes yet. They appear with the first model that is trained on something liked.");

/** The largest shares. They take the colours that follow the first's, so that none look alike. */
export const leading = (shares, most) =>
  shares
    .filter(({ share }) => share >= SMALLEST_SHARE)
    .slice(0, most)
    .map((one, place) => ({ ...one, colour: tasteColour(shares[0].taste + place) }));

export function ring(shares) {
  const circle = { cx: 21, cy: 21, r: 17, pathLength: 100 };
  let start = 0;
  const arcs = shares.map(({ colour, label, share }) => {
    const arc = {
      "stroke-dasharray": `${share * 100 - (shares.length > 1 ? 0.6 : 0)} 100`,
      "stroke-dashoffset": -start * 100,
    };
    start += share;
    return svg("circle.arc", { ...circle, ...arc, ...colour }, svg("title", label));
  });
  const description = shares.map(({ label, share }) => `${percent(share)} ${label}`).join(", ");
  return svg(
    "svg.ring",
    { viewBox: "0 0 42 42", role: "img", "aria-label": description },
    svg("g", { transform: "rotate(-90 21 21)" }, svg("circle", circle), arcs),
    svg("text", { x: 21, y: 23.5 }, percent(shares[0]?.share)),
  );
}

export const meter = (name, share, properties = {}, ...below) =>
  h(
    "li.meter",
    { ...properties, "--share": Math.max(0, share) },
    h("div", name, h("b", percent(share))),
    h("span.bar"),
    below,
  );

export const shareBars = (shares, below = () => null) =>
  h(
    "ol.meters",
    shares.map((one) => meter(tasteLink(one), one.share, one.colour, below(one))),
  );
