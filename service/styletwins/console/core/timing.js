const TYPING_PAUSE_MS = 150;

/** Wrap `action` so that it runs once typing pauses. */
export function afterTyping(action) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(action, TYPING_PAUSE_MS);
  };
}

/** Run `action` after each pause of `ms`, while the page is visible, until `signal` aborts. */
export function repeat(action, ms, signal) {
  setTimeout(async () => {
    if (signal.aborted) return;
    if (!document.hidden) await action();
    repeat(action, ms, signal);
  }, ms);
}
