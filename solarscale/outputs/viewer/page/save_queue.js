// Annotations that the server has not stored yet. They are kept in localStorage, sent in order
// with an idempotency key, and listed over the map while they are slow, failing or refused.

import { getJson, postWithRetries, timing } from "./api.js";
import { createElement } from "./dom.js";

export const CLEARED = "withdrawn";

// The token in the path differs between servers of one atlas, and a port may serve several atlases.
const STORAGE_PREFIX = `unsaved ${(await getJson("review/storage-key")).key} `;
const CONFLICT_STATUS = 409;

// Oldest first. Each has a `record`, which is persisted, and the state of its delivery.
let entries = [];
let isSending = false;
const listeners = [];
const listElement = createElement("div", { id: "unsaved", role: "alert", hidden: true });

/**
 * Queues an annotation of a GeoJSON `geometry`, or of its text. `label` names it in messages, and
 * `seen` lists what it may overwrite.
 * Resolves to the server's response once it is stored, or to null if the user discards it.
 */
export function saveAnnotation({ year, kind, value, geometry, className, label, seen, imagery }) {
  const body = {
    kind, value, seen, imagery,
    geometry: typeof geometry === "string" ? geometry : JSON.stringify(geometry),
    class_name: className || null,
    request_id: crypto.randomUUID(),
  };
  const time = Math.max(Date.now(), (entries.at(-1)?.record.time ?? 0) + 1);
  const record = { year, label, time, body };
  persistRecord(record);
  return enqueueRecord(record);
}

/** Returns the request bodies of `year` that are waiting to be stored, oldest first. */
export function listPendingAnnotations(year) {
  return entries
    .filter(({ record, refusal }) => record.year === year && !refusal)
    .map(({ record }) => record.body);
}

/**
 * Calls `listener(record, response)` when an annotation leaves the pending ones. `response` is null
 * if it was discarded, and undefined if it was refused.
 */
export function addSaveListener(listener) {
  listeners.push(listener);
}

function getStorageKey({ body }) {
  return STORAGE_PREFIX + body.request_id;
}

function accessStorage(action) {
  try {
    action(localStorage);
  } catch {
    // Storage is disabled or full, so the queue lasts only as long as the page.
  }
}

function persistRecord(record) {
  accessStorage((storage) => storage.setItem(getStorageKey(record), JSON.stringify(record)));
}

function enqueueRecord(record) {
  const { promise, resolve } = Promise.withResolvers();
  const entry = { record, resolve, isSlow: false, failure: null, refusal: null };
  entries.push(entry);
  setTimeout(() => {
    entry.isSlow = true;
    if (entries.includes(entry)) renderEntries();
  }, timing.slowSaveMs);
  sendEntries();
  return promise;
}

async function sendEntries() {
  if (isSending) return;
  isSending = true;
  try {
    let entry;
    while ((entry = entries.find(({ refusal }) => !refusal))) await sendEntry(entry);
  } finally {
    isSending = false;
  }
}

async function sendEntry(entry) {
  const { year, body } = entry.record;
  let response;
  try {
    response = await postWithRetries(`${year}/annotations`, body, (error) => {
      if (entry.failure?.message !== error.message) {
        entry.failure = error;
        renderEntries();
      }
      return entries.includes(entry);
    });
  } catch (error) {
    entry.refusal = error;
  }
  if (!entries.includes(entry)) return;
  removeSupersededEntries(entry);
  if (entry.refusal) notifyListeners(entry.record, undefined);
  else removeEntry(entry, response);
}

function removeSupersededEntries({ record }) {
  const isSuperseded = ({ record: { year, time, body } }) => time < record.time
    && year === record.year && body.kind === record.body.kind && body.geometry === record.body.geometry;
  for (const entry of entries.filter(isSuperseded)) removeEntry(entry, null);
}

function removeEntry(entry, response) {
  entries = entries.filter((other) => other !== entry);
  accessStorage((storage) => storage.removeItem(getStorageKey(entry.record)));
  entry.resolve(response);
  notifyListeners(entry.record, response);
}

function notifyListeners(record, response) {
  renderEntries();
  for (const listener of listeners) listener(record, response);
}

function resendEntry(entry) {
  entry.record.body.seen?.push(...(entry.refusal.body?.conflicts ?? []));
  persistRecord(entry.record);
  entry.failure = null;
  entry.refusal = null;
  entry.isSlow = true;
  renderEntries();
  sendEntries();
}

function describeRecord({ year, label, body: { kind, value } }) {
  const isCleared = value === CLEARED;
  const verdict = isCleared ? "clear" : value;
  const outlineAction = isCleared ? "delete" : "add";
  return `${label} of ${year} (${kind === "outline" ? outlineAction : verdict})`;
}

function createRefusalRow(entry) {
  const { record, refusal } = entry;
  const isConflict = refusal.status === CONFLICT_STATUS;
  const isOutlineDeletion = record.body.kind === "outline" && record.body.value === CLEARED;
  const overwriteTitle = isOutlineDeletion ? "Delete theirs" : "Replace with mine";
  return createElement(
    "div",
    {},
    createElement("p", {}, `Not saved: ${describeRecord(record)}. ${refusal.message}`),
    createElement("button", { onclick: () => removeEntry(entry, null) }, isConflict ? "Keep theirs" : "Discard"),
    createElement("button", { onclick: () => resendEntry(entry) }, isConflict ? overwriteTitle : "Retry"),
  );
}

function renderEntries() {
  const rows = entries.filter(({ refusal }) => refusal).map(createRefusalRow);
  const pending = entries.filter(({ refusal }) => !refusal);
  if (pending.some(({ isSlow, failure }) => isSlow || failure)) {
    const names = pending.map(({ record }) => describeRecord(record)).join(", ");
    const { failure } = pending[0];
    const reason = failure ? `${failure.message} Retrying.` : "Waiting for the server.";
    rows.push(createElement("div", {}, createElement("p", {}, `Not saved yet: ${names}. ${reason}`)));
  }
  listElement.replaceChildren(...rows);
  listElement.hidden = !rows.length;
}

function restoreEntries(storage) {
  const keys = Object.keys(storage).filter((key) => key.startsWith(STORAGE_PREFIX));
  const records = keys.map((key) => JSON.parse(storage.getItem(key)));
  records.sort((first, second) => first.time - second.time).forEach(enqueueRecord);
}

document.querySelector("main").append(listElement);
accessStorage(restoreEntries);
// A tab that was opened later has the same entries, and the user may settle a refusal there.
addEventListener("storage", ({ key, newValue }) => {
  const entry = entries.find(({ record }) => getStorageKey(record) === key);
  if (entry?.refusal && newValue === null) removeEntry(entry, null);
});
