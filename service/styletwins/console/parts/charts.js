// The health page's figures, tables and charts.

import { h, svg } from "../core/dom.js";

export const tile = (name, value, detail, ...extra) =>
  h("div.tile", h("dt", name), h("dd", h("b", value), h("span", detail), extra));

export const table = (heads, rows) =>
  h(
    "table",
    h("thead", h("tr", heads.map((head) => h("th", { scope: "col" }, head)))),
    h("tbody", rows.map((cells) => h("tr", cells.map((cell) => h("td", cell))))),
  );

/** The newest of `values` at the right edge, with room for `length` of them. */
export function sparkline(values, length) {
  const top = Math.max(1, ...values);
  const points = values.map((value, i) => [length - values.length + i + 1, 19 - (18 * value) / top]);
  return svg(
    "svg.sparkline",
    { viewBox: `0 0 ${length} 20`, preserveAspectRatio: "none", "aria-hidden": "true" },
    svg("path", { d: `M0 19H${length}` }),
    svg("polyline", { points: points.join(" ") }),
  );
}

/** Columns for `groups` of { name, values }, with one value for each of the `series`. */
export function columns(series, groups, format) {
  const top = Math.max(...groups.flatMap(({ values }) => values)) || 1;
  const column = (value, index) =>
    h(`span.series-${index}`, { "--share": value / top, title: series[index] }, format(value));
  const group = ({ name, values }) => h("li", h("div", values.map(column)), name);
  return h(
    "figure.columns",
    h("ol", groups.map(group)),
    h("figcaption", series.map((name, index) => h(`span.series-${index}`, name))),
  );
}
