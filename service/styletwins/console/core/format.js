export const NONE = "–";

const orNone = (format) => (value) => (Number.isFinite(value) ? format(value) : NONE);

export const count = orNone((value) => value.toLocaleString("en"));
export const fixed = (digits) => orNone((value) => value.toFixed(digits));
export const percent = orNone((share) => `${Math.round(share * 100)}%`);
export const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

export const duration = orNone((seconds) => {
  if (seconds <= 0) return "0 s";
  if (seconds < 0.0095) return `${(seconds * 1000).toFixed(1)} ms`;
  if (seconds < 1) return `${Math.round(seconds * 1000)} ms`;
  if (seconds < 90) return `${Math.round(seconds)} s`;
  if (seconds < 5400) return `${Math.round(seconds / 60)} min`;
  if (seconds < 172_800) return `${Math.round(seconds / 3600)} h`;
  return `${Math.round(seconds / 86_400)} days`;
});

export const age = (time) => duration(Math.round((Date.now() - new Date(time)) / 1000));
