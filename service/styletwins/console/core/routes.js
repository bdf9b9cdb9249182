// Permalinks: "#/NAME?QUERY". They stay in the browser, and so out of the server's logs.

import { queryString } from "./api.js";

export const routeTo = (name, fields = {}) => `#/${name}${queryString(fields)}`;

export function currentRoute() {
  const [, name, query] = location.hash.match(/^#\/([^?]*)(.*)$/) ?? [];
  return { name, query: new URLSearchParams(query) };
}

export function goTo(name, fields) {
  location.hash = routeTo(name, fields);
}

/** Make the address describe what is already shown. */
export const replaceRoute = (name, fields) => history.replaceState(null, "", routeTo(name, fields));
