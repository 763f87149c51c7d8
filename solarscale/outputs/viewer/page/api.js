// Requests to the server, and the display of their errors.

import { getElement, setError } from "./dom.js";

const NO_RESPONSE_MESSAGE = "The server does not respond. Is 'solarscale view' running?";
const MAX_TIMEOUT_MS = 120_000;

/** Durations in milliseconds. Tests shorten them. */
export const timing = {
  // The timeout of a request's first attempt. It doubles after each timeout.
  requestTimeoutMs: 5000,
  retryDelayMs: 1000,
  // A save that takes longer is listed as unsaved.
  slowSaveMs: 1000,
};

/** A failed request. `status` is undefined if there was no response. */
export class ServerError extends Error {
  constructor(message, { path, status, body, isTimeout = false }) {
    super(message);
    Object.assign(this, { path, status, body, isTimeout });
  }

  /** Whether the server refused the request itself, so that repeating it would not help. */
  get isRefusal() {
    return [400, 409, 413].includes(this.status);
  }
}

let displayedError = null;

/** Shows an error until its request succeeds, or any request if the server did not respond. */
export function reportError(error) {
  displayedError = error;
  setError(error.message);
}

/** Hides the error of `reportError`, unless another message has replaced it. */
export function clearReportedError() {
  if (getElement("error").textContent === displayedError?.message) setError(null);
  displayedError = null;
}

async function requestJson(url, { timeoutMs, ...options }) {
  const [path] = url.split("?");
  const signal = timeoutMs ? AbortSignal.timeout(timeoutMs) : undefined;
  let response;
  let body;
  try {
    response = await fetch(url, { ...options, signal });
    body = await response.json();
  } catch {
    const isTimeout = signal?.aborted;
    if (!response || response.ok) throw new ServerError(NO_RESPONSE_MESSAGE, { path, isTimeout });
  }
  const { ok, status } = response;
  if (!ok) {
    const message = body?.error ?? `The server responded with status ${status}.`;
    throw new ServerError(message, { path, status, body });
  }
  const isResolved = displayedError instanceof ServerError
    && (displayedError.path === path || !displayedError.status);
  if (isResolved) clearReportedError();
  return body;
}

/** `options` are those of fetch, and `timeoutMs`. */
export function getJson(url, options = {}) {
  return requestJson(url, options);
}

export function postJson(url, body, options = {}) {
  const headers = { "Content-Type": "application/json" };
  return requestJson(url, { ...options, method: "POST", headers, body: JSON.stringify(body) });
}

/**
 * Repeats an idempotent POST until it succeeds or is refused.
 * `shouldRetry(error)` is called before each repetition. If it returns false, the result is null.
 */
export async function postWithRetries(url, body, shouldRetry) {
  let timeoutMs = timing.requestTimeoutMs;
  while (true) {
    try {
      return await postJson(url, body, { timeoutMs });
    } catch (error) {
      if (error.isRefusal) throw error;
      if (error.isTimeout) timeoutMs = Math.min(2 * timeoutMs, MAX_TIMEOUT_MS);
      await new Promise((resolve) => setTimeout(resolve, timing.retryDelayMs));
      if (!shouldRetry(error)) return null;
    }
  }
}

addEventListener("unhandledrejection", (event) => {
  reportError(event.reason);
  if (event.reason instanceof ServerError) event.preventDefault();
});
