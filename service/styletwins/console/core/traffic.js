// Reads rates and latencies from the service's Prometheus text.

import { getText } from "./api.js";

const SAMPLE = /^(\w+)(?:\{(.*)\})? (\S+)$/gm;
// The health page's own polling is not traffic.
const isTraffic = (route) => route?.startsWith("/v1/") && route !== "/v1/status";

/** Totals since the service started. `routes` maps a route to { bound: calls within it }. */
export async function readTraffic() {
  const traffic = { at: performance.now(), events: 0, requests: 0, errors: 0, routes: new Map() };
  for (const [, name, labels = "", text] of (await getText("/metrics")).matchAll(SAMPLE)) {
    const label = (wanted) => labels.match(`(?:^|,)${wanted}="([^"]*)"`)?.[1];
    const [route, value] = [label("route"), Number(text)];
    if (name === "styletwins_events_total") traffic.events += value;
    if (!isTraffic(route)) continue;
    if (name === "styletwins_responses_total") {
      traffic.requests += value;
      if (label("status").startsWith("5")) traffic.errors += value;
    }
    if (name === "styletwins_request_seconds_bucket") {
      traffic.routes.set(route, { ...traffic.routes.get(route), [label("le")]: value });
    }
  }
  return traffic;
}

export const callsIn = (buckets) => buckets["+Inf"] ?? 0;

export function pooled(histograms) {
  const total = {};
  for (const [bound, calls] of histograms.flatMap(Object.entries)) {
    total[bound] = (total[bound] ?? 0) + calls;
  }
  return total;
}

/** The seconds within which `share` of the calls ended, interpolated inside their bucket. */
export function quantile(buckets, share) {
  const wanted = share * callsIn(buckets);
  if (!wanted) return null;
  const steps = Object.entries(buckets)
    .map(([bound, calls]) => [Number(bound), calls])
    .filter(([bound]) => Number.isFinite(bound))
    .sort(([one], [other]) => one - other);
  let [low, below] = [0, 0];
  for (const [high, calls] of steps) {
    if (calls >= wanted) return low + ((high - low) * (wanted - below)) / (calls - below);
    [low, below] = [high, calls];
  }
  return low;
}

/** A counter's rise per second between successive readings. A restart counts as no rise. */
export const rates = (readings, counter) =>
  readings.slice(1).map((reading, index) => {
    const before = readings[index];
    return (Math.max(0, reading[counter] - before[counter]) * 1000) / (reading.at - before.at);
  });
