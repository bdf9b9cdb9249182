// Calls to the service, and the key that they carry.

const KEY = "styletwins.key";
const TIMEOUT_MS = 20_000;

/** Fires "refused" when the service turns down the kept key; `wasRefused` then stays true. */
export const session = Object.assign(new EventTarget(), { wasRefused: false });

const keptKey = () => sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY);

export const hasKey = () => Boolean(keptKey());

export function keepKey(key, { lasting = false } = {}) {
  session.wasRefused = false;
  (lasting ? localStorage : sessionStorage).setItem(KEY, key.trim());
}

export function forgetKey() {
  sessionStorage.removeItem(KEY);
  localStorage.removeItem(KEY);
}

/** A query string that repeats a name for each element of an array, and skips empty values. */
export function queryString(fields) {
  const pairs = Object.entries(fields)
    .flatMap(([name, value]) => [value].flat().map((one) => [name, one]))
    .filter(([, value]) => (value ?? "") !== "");
  return pairs.length ? `?${new URLSearchParams(pairs)}` : "";
}

function refuse(key) {
  if (key === keptKey()) {
    forgetKey();
    session.wasRefused = true;
    session.dispatchEvent(new Event("refused"));
  }
  throw new Error("The key was not accepted.");
}

async function request(method, path, fields, body) {
  const key = keptKey();
  if (!/^[ -~]+$/.test(key ?? "")) refuse(key); // none, or no header can carry it
  const response = await fetch(path + queryString(fields), {
    method,
    headers: { Authorization: `Bearer ${key}`, "Content-Type": "application/json" },
    body: body && JSON.stringify(body),
    cache: "no-store",
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).catch(() => {
    throw new Error("The service did not answer. Check that it is still running.");
  });
  if (response.status === 401) refuse(key);
  if (response.ok) return response;
  const reply = await response.json().catch(() => null);
  throw new Error(reply?.error?.message ?? `The service answered ${response.status}.`);
}

export const get = async (path, fields = {}) => (await request("GET", path, fields)).json();
export const getText = async (path) => (await request("GET", path, {})).text();
export const post = (path, body) => request("POST", path, {}, body);
export const remove = (path, fields) => request("DELETE", path, fields);

/** An item list, with each item's description. */
export const getList = (path, fields) => get(path, { ...fields, details: true });
