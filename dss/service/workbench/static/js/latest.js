// Showing only what is newest.

/** `work(signal, ...)`, of which each call aborts the one before, so that a stale answer is never shown. */
export function latest(work) {
  let controller;
  return (...given) => {
    controller?.abort();
    controller = new AbortController();
    return work(controller.signal, ...given);
  };
}

/**
 * As `latest`, but a call waits for the one before to end, since the service has few places for heavy work.
 * So `work` keeps its signal from its requests, and looks at it once they are answered.
 */
export function inTurn(work) {
  let queue = Promise.resolve();
  return latest((signal, ...given) => {
    const result = queue
      .then(() => signal.aborted || work(signal, ...given))
      .catch((error) => {
        if (!signal.aborted) throw error;
      });
    queue = result.catch(() => {});
    return result;
  });
}

/** Dims `element` while the latest `work` for it runs. */
export async function busy(element, signal, work) {
  element.ariaBusy = true;
  try {
    return await work();
  } finally {
    if (!signal.aborted) element.ariaBusy = null;
  }
}

/** A function that says whether its argument differs from the last, since redrawing would lose the focus. */
export function changes() {
  let last;
  return (facts) => {
    const before = last;
    last = JSON.stringify(facts);
    return last !== before;
  };
}
