// What the service holds, how busy and how fast it is, and how good its models have been.

import { get, post } from "../core/api.js";
import { h, note, pageHead } from "../core/dom.js";
import { NONE, age, count, duration, fixed, plural } from "../core/format.js";
import { live, reporting, section, toast } from "../core/panel.js";
import { repeat } from "../core/timing.js";
import { callsIn, pooled, quantile, rates, readTraffic } from "../core/traffic.js";
import { columns, sparkline, table, tile } from "../parts/charts.js";

const POLL_MS = 2000;
const READINGS = 30;
const GENERATIONS = 8;

export function healthView({ signal }) {
  let readings = [];
  const board = live(async () => {
    const [status, traffic] = await Promise.all([get("/v1/status"), readTraffic()]);
    readings = [...readings.slice(-READINGS), traffic];
    const generations = status.generations.slice(-GENERATIONS);
    return h(
      "div.stack",
      h("dl.tiles", storeTiles(status), trafficTiles(readings)),
      h(
        "div.halves.wide",
        section("section.box", "Held-out quality", null, quality(generations)),
        section("section.box", "Latency by route", null, latencies(traffic)),
      ),
    );
  });
  repeat(board.refresh, POLL_MS, signal);

  const retrain = reporting(async () => {
    await post("/v1/model/refresh", {});
    const { worker } = await get("/v1/status");
    toast(worker.alive ? "A new model is on its way." : "Training starts once a worker runs.");
    board.refresh();
  });
  const button = h("button.primary", { onclick: retrain }, "Retrain now");
  return [pageHead("Health", "Updated every two seconds.", button), board];
}

function storeTiles({ users, items, events, model, training, worker }) {
  const modelDetail = model ? `generation ${model.generation}` : "no model yet";
  return [
    tile("Shoppers", count(users), "in the store"),
    tile("Items", count(items), "in the catalogue"),
    tile("Events", count(events), "ratings, purchases and the rest"),
    tile("Model age", model ? age(model.trained_at) : NONE, [
      modelDetail,
      training && h("span.state.busy", "training"),
    ]),
    tile("Worker lag", duration(worker.lag_seconds), [
      `${plural(worker.pending, "change")} waiting`,
      worker.alive ? h("span.state.good", "running") : h("span.state.bad", "no worker"),
    ]),
  ];
}

function trafficTiles(readings) {
  const { routes, errors } = readings.at(-1);
  const all = pooled([...routes.values()]);
  const ends = [readings[0], readings.at(-1)];
  const span = (ends[1].at - ends[0].at) / 1000;
  const rateTile = (name, counter) => {
    const series = rates(readings, counter);
    const detail = span ? `a second, over the last ${duration(span)}` : "measuring…";
    return tile(name, fixed(1)(rates(ends, counter)[0]), detail, sparkline(series, READINGS));
  };
  return [
    rateTile("Event rate", "events"),
    rateTile("Request rate", "requests"),
    tile("Median latency", duration(quantile(all, 0.5)), [
      `99% within ${duration(quantile(all, 0.99))}`,
      errors > 0 && h("span.state.bad", `${count(errors)} failed`),
    ]),
  ];
}

function quality(generations) {
  if (!generations.length) return note("No model has been trained yet.");
  const groups = generations
    .map(({ generation, quality }) => ({
      name: `#${generation}`,
      values: [quality.ndcg, quality.trending_ndcg],
    }))
    .filter(({ values }) => values.every(Number.isFinite));
  const rows = generations.toReversed().map(({ generation, trained_at, seconds, events, quality }) => [
    `#${generation}`,
    age(trained_at),
    duration(seconds),
    count(events),
    fixed(3)(quality.rmse),
    fixed(3)(quality.bias_rmse),
  ]);
  return [
    note("NDCG@10 of each generation, on events that it had not seen. Higher is better."),
    groups.length
      ? columns(["StyleTwins", "Trending list"], groups, fixed(3))
      : note("There are too few events to measure it yet."),
    table(["Model", "Age", "Took", "Events", "RMSE", "Biases’ RMSE"], rows),
  ];
}

function latencies({ routes }) {
  const rows = [...routes]
    .filter(([, buckets]) => callsIn(buckets))
    .sort(([, one], [, other]) => callsIn(other) - callsIn(one))
    .map(([route, buckets]) => [
      h("code", route),
      count(callsIn(buckets)),
      duration(quantile(buckets, 0.5)),
      duration(quantile(buckets, 0.99)),
    ]);
  if (!rows.length) return note("No requests yet.");
  return [note("Since this server started."), table(["Route", "Calls", "Median", "99%"], rows)];
}
