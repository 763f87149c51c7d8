// Polls the server, so that the page follows new results and recovers from a restart.

import { clearError, setNotice } from "./dom.js";

const POLL_INTERVAL_MS = 4000;
const SLOW_POLL_MS = 3000;
const POLL_TIMEOUT_MS = 20_000;

/** Returns the version of the atlas's manifest and the server's id, or else a message. */
async function fetchVersion() {
  try {
    const response = await fetch("version", { signal: AbortSignal.timeout(POLL_TIMEOUT_MS) });
    if (response.status === 403) return { error: "This link has expired. Open the address that 'solarscale view' printed." };
    return await response.json();
  } catch {
    return { error: "The server does not respond. The map resumes when 'solarscale view' does." };
  }
}

/** Calls `onChange` when the version differs from that of `getAtlas()`, and `onRecovery` after an outage or restart. */
export function watchAtlas(getAtlas, onChange, onRecovery) {
  let isOffline = false;

  async function pollServer() {
    try {
      if (document.hidden) return;
      const slowTimer = setTimeout(() => {
        if (!isOffline) setNotice("server", "Waiting for the server…");
      }, SLOW_POLL_MS);
      const { version, server_id: serverId, error } = await fetchVersion();
      clearTimeout(slowTimer);
      const hasRecovered = !error && (isOffline || serverId !== getAtlas().server_id);
      isOffline = Boolean(error);
      setNotice("server", error);
      if (hasRecovered) {
        clearError();
        await onRecovery();
      } else if (version && version !== getAtlas().version) {
        await onChange();
      }
    } finally {
      setTimeout(pollServer, POLL_INTERVAL_MS);
    }
  }

  setTimeout(pollServer, POLL_INTERVAL_MS);
}
