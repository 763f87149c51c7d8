// Review of a year's samples and queue. A key always applies to the displayed item, and the panel
// advances only after that item's verdict is stored.

import { clearReportedError, getJson, postJson, postWithRetries, reportError, timing } from "./api.js";
import { createElement, formatNumber, getElement, markSelectedTab, renderDescriptionList } from "./dom.js";
import { OutlineEditor } from "./outline_editor.js";
import { addSaveListener, CLEARED, listPendingAnnotations, saveAnnotation } from "./save_queue.js";

const DETECTION_KIND = {
  annotationKind: "detection",
  tabTitle: "Detections",
  itemTitle: "Detection",
  prompt: "Is this outline a solar panel? If it fits badly, draw the true one, then reject it.",
  annotationByKey: { a: "accept", r: "reject", u: "unsure", z: CLEARED },
};
// Keyed by the server's name of each list of items.
const ITEM_KINDS = {
  detection: DETECTION_KIND,
  ground: {
    annotationKind: "ground",
    tabTitle: "Ground",
    itemTitle: "Square",
    prompt: "Draw every panel that reaches into this square and has no outline, then mark it checked.",
    annotationByKey: { c: "checked", z: CLEARED },
  },
  change: {
    annotationKind: "change",
    tabTitle: "Changes",
    itemTitle: "Change",
    prompt: "Compare both years. Are these panels new, were they all there before, or are they no panels?",
    annotationByKey: { a: "accept", e: "existing", r: "reject", u: "unsure", z: CLEARED },
  },
  queue: { ...DETECTION_KIND, tabTitle: "Queue", itemTitle: "Queue item" },
};
const KIND_NAMES = Object.keys(ITEM_KINDS);
const UNANNOTATED = "";
const STEP_BY_KEY = { arrowleft: -1, arrowright: 1 };
const REFRESH_DELAY_MS = 500;
const POLL_INTERVAL_MS = 20_000;
const STATE_TIMEOUT_MS = 300_000;

/** Identifies this tab in leases. A duplicated tab copies sessionStorage, so only a reload reuses it. */
function loadReviewerId() {
  const isReload = performance.getEntriesByType("navigation")[0]?.type === "reload";
  try {
    if (!isReload || !sessionStorage.reviewerId) sessionStorage.reviewerId = crypto.randomUUID();
    return sessionStorage.reviewerId;
  } catch {
    return crypto.randomUUID();
  }
}

function toItemValue(annotationValue) {
  return annotationValue === CLEARED ? UNANNOTATED : annotationValue;
}

export class ReviewPanel {
  #map;
  #swipeControl;
  #showPreviousYear;
  #contextLayer;
  #itemLayer;
  #layerGroup;
  #outlineEditor;
  #takeOverButton = createElement("button", { id: "take-over", hidden: true }, "Take one over");
  #reviewerId = loadReviewerId();
  #year;
  // The server's review state; see `ReviewService.read_state`.
  #state = null;
  #kind = "detection";
  #index = 0;
  #item = null;
  // The stored verdict on the item, as far as this reviewer has seen.
  #storedValue = UNANNOTATED;
  #shouldAdvance = false;
  // Whether the last search for an item without a verdict found none that is available.
  #isExhausted = false;
  // The request for the item to display next, or null. A response to any other is ignored.
  #leaseRequest = null;
  #isLeaseFailing = false;
  // The indices that were left without a verdict, by list.
  #skippedByKind = {};
  // Where the review of each year was left, to return to an unfinished outline.
  #positionByYear = new Map();
  // Identifies the state request in progress, if any.
  #refreshToken = null;
  #refreshTimer;
  #refreshDurationMs = 0;
  #saveCount = 0;
  // The [list, index, value] of each verdict that was stored since the state was requested.
  #recentVerdicts = [];

  constructor(map, colors, swipeControl, showPreviousYear) {
    const outlineOnly = { fill: false, interactive: false };
    this.#map = map;
    this.#swipeControl = swipeControl;
    this.#showPreviousYear = showPreviousYear;
    this.#contextLayer = L.geoJSON(null, { ...outlineOnly, color: colors.installation, weight: 1 });
    this.#itemLayer = L.geoJSON(null, { ...outlineOnly, color: "white", weight: 2 });
    this.#layerGroup = L.layerGroup([this.#contextLayer, this.#itemLayer]);
    this.#outlineEditor = new OutlineEditor(map, colors.added);
    getElement("prompt").after(this.#takeOverButton);
    this.#addHideButton();
    this.#addEventListeners();
  }

  get isDrawing() {
    return this.#outlineEditor.isDrawing;
  }

  /** Opens the review of `year`, or closes the panel if `year` is undefined. */
  async showYear(year) {
    if (year === this.#year) return;
    this.#releaseLease();
    if (this.#item) {
      this.#positionByYear.set(this.#year, { list_name: this.#kind, index: this.#index, take_over: true });
    }
    this.#year = year;
    this.#state = null;
    this.#clearItem();
    this.#leaseRequest = null;
    this.#refreshToken = null;
    this.#isExhausted = false;
    this.#skippedByKind = {};
    clearTimeout(this.#refreshTimer);
    this.#outlineEditor.showYear(year);
    getElement("sample").hidden = true;
    getElement("no-sample").hidden = true;
    if (!year) {
      this.#map.keyboard.enable();
      this.#layerGroup.remove();
      return;
    }
    this.#map.keyboard.disable();
    this.#showPreviousYear(undefined);
    this.#layerGroup.addTo(this.#map);
    await this.#refreshState();
  }

  /** Handles a lowercase KeyboardEvent.key. */
  handleKey(key) {
    if (!this.#item && !this.isDrawing) return;
    if (this.#outlineEditor.handleKey(key)) {
      // The map must not move to another item under an outline that is being drawn.
      if (this.isDrawing && this.#item) this.#cancelNavigation();
      return;
    }
    const { annotationByKey } = ITEM_KINDS[this.#kind];
    if (Object.hasOwn(annotationByKey, key)) this.#annotateItem(annotationByKey[key]);
    else if (Object.hasOwn(STEP_BY_KEY, key)) this.#stepThroughList(STEP_BY_KEY[key]);
    else if (key === "y" && this.#kind === "change") this.#swipeControl.flipYears();
  }

  handleMapClick(event) {
    this.#outlineEditor.handleMapClick(event);
  }

  #addHideButton() {
    const button = createElement("button", { id: "hide-outlines" }, createElement("kbd", {}, "H"), " Hold to hide");
    button.onpointerdown = () => document.body.classList.add("overlays-hidden");
    for (const eventType of ["pointerup", "pointerleave", "pointercancel"]) {
      button.addEventListener(eventType, () => document.body.classList.remove("overlays-hidden"));
    }
    button.oncontextmenu = (event) => event.preventDefault();
    getElement("review-actions").append(button);
  }

  #addEventListeners() {
    getElement("review-actions").onclick = ({ target }) => {
      const button = target.closest("button");
      button?.blur();
      if (button?.dataset.key) this.handleKey(button.dataset.key);
    };
    getElement("kinds").onclick = ({ target }) => {
      if (target.dataset.kind) this.#showList(target.dataset.kind);
    };
    this.#takeOverButton.onclick = () => this.#showPendingItem(this.#kind, { take_over: true });
    getElement("draw-sample").onclick = ({ target }) => this.#createList(target, "review", "detection");
    getElement("create-queue").onclick = ({ target }) => this.#createList(target, "review/queue", "queue");
    addSaveListener((record, response) => this.#handleSave(record, response));
    addEventListener("focus", () => this.#scheduleRefresh(0));
    addEventListener("pagehide", () => this.#releaseLease());
  }

  async #createList(button, path, kind) {
    const year = this.#year;
    button.disabled = true;
    try {
      await postJson(`${year}/${path}`, {});
    } finally {
      button.disabled = false;
    }
    if (year !== this.#year) return;
    this.#kind = kind;
    this.#clearItem();
    this.#leaseRequest = null;
    await this.#refreshState();
  }

  #releaseLease() {
    if (!this.#item) return;
    const body = { reviewer_id: this.#reviewerId };
    // A lease that cannot be released expires.
    postJson(`${this.#year}/review/release`, body, { keepalive: true }).catch(() => {});
  }

  /** The delay is at least the last refresh's duration, so that slow estimates do not run back to back. */
  #scheduleRefresh(delayMs) {
    if (!this.#year || this.#refreshToken) return;
    clearTimeout(this.#refreshTimer);
    this.#refreshTimer = setTimeout(() => this.#refreshState(), Math.max(delayMs, this.#refreshDurationMs));
  }

  // Also loads the annotations that other tabs have stored.
  async #refreshState() {
    const token = Symbol();
    const saveCount = this.#saveCount;
    const startTime = performance.now();
    this.#refreshToken = token;
    this.#recentVerdicts = [];
    let state;
    let error;
    try {
      state = await getJson(`${this.#year}/review`, { timeoutMs: STATE_TIMEOUT_MS });
    } catch (caughtError) {
      error = caughtError;
    }
    if (token !== this.#refreshToken) return;
    this.#refreshToken = null;
    this.#refreshDurationMs = state ? Math.min(performance.now() - startTime, POLL_INTERVAL_MS) : 0;
    if (error) {
      if (error.status || !this.#state) reportError(error);
      this.#scheduleRefresh(error.status ? POLL_INTERVAL_MS : timing.retryDelayMs);
      return;
    }
    const isOutdated = saveCount !== this.#saveCount;
    this.#scheduleRefresh(isOutdated ? REFRESH_DELAY_MS : POLL_INTERVAL_MS);
    this.#applyState(state, isOutdated);
  }

  /** An outdated state was requested before the latest save, so it may lack that annotation. */
  #applyState(state, isOutdated) {
    const isSameList = this.#state?.version === state.version;
    for (const kind of KIND_NAMES) state.annotations[kind] ??= [];
    if (isSameList) {
      for (const [kind, index, value] of this.#recentVerdicts) state.annotations[kind].fill(value, index, index + 1);
    }
    if (!isOutdated || !isSameList) this.#outlineEditor.setStoredOutlines(state.outlines, state.imagery);
    this.#state = state;
    this.#renderClasses(state.classes);
    const hasItems = KIND_NAMES.some((kind) => state.annotations[kind].length);
    getElement("sample").hidden = !hasItems;
    getElement("no-sample").hidden = Boolean(state.sample);
    if (!hasItems) return;

    renderDescriptionList(getElement("metrics"), state.metrics);
    getElement("notes").textContent = state.notes.join(" ");
    if (!isSameList) this.#skippedByKind = {};
    this.#renderProgress();
    if (this.#leaseRequest) return;
    const position = this.#positionByYear.get(this.#year);
    if (this.isDrawing) {
      if (!this.#item && position) this.#leaseItem(position);
    } else if (!this.#item || !isSameList || (this.#isExhausted && this.#hasPendingItems())) {
      const isWaitingInList = this.#isExhausted && !this.#item && this.#hasPendingItems([this.#kind]);
      this.#showPendingItem(this.#kind, { is_single_list: isWaitingInList });
    }
  }

  #hasPendingItems(kinds = KIND_NAMES) {
    return kinds.some((kind) => this.#state.annotations[kind].includes(UNANNOTATED));
  }

  #countAnnotated(kind) {
    return this.#state.annotations[kind].filter(Boolean).length;
  }

  #showList(kind) {
    if (this.#hasPendingItems([kind])) this.#showPendingItem(kind, { is_single_list: true });
    else this.#leaseItem({ list_name: kind, index: 0 });
  }

  async #showPendingItem(kind, options = {}) {
    const skipped = [...(this.#skippedByKind[kind] ?? [])];
    if (await this.#leaseItem({ list_name: kind, skipped, ...options }) !== false) return;
    if (options.is_single_list) {
      this.#kind = kind;
      this.#clearItem();
    }
    if (!this.#item && !this.#hasPendingItems()) {
      const listName = [kind, ...KIND_NAMES].find((name) => this.#state.annotations[name].length);
      await this.#leaseItem({ list_name: listName, index: 0 });
    }
    this.#isExhausted = true;
    this.#renderProgress();
  }

  #stepThroughList(step) {
    const kind = this.#kind;
    const pendingIndex = this.#leaseRequest?.list_name === kind ? this.#leaseRequest.index : undefined;
    const index = (pendingIndex ?? this.#index) + step;
    if (!(index in this.#state.annotations[kind])) return;
    if (step > 0) (this.#skippedByKind[kind] ??= new Set()).add(index - step);
    this.#leaseItem({ list_name: kind, index, step });
  }

  #cancelNavigation() {
    this.#leaseRequest = null;
    this.#shouldAdvance = false;
    this.#renderProgress();
  }

  /** Displays the item of a `LeaseRequest`. Returns whether there was one, or null if superseded. */
  async #leaseItem(request) {
    this.#leaseRequest = request;
    this.#shouldAdvance = false;
    this.#isLeaseFailing = false;
    this.#renderProgress();
    const body = { ...request, reviewer_id: this.#reviewerId };
    const response = await postWithRetries(`${this.#year}/review/lease`, body, () => {
      if (request !== this.#leaseRequest) return false;
      this.#isLeaseFailing = true;
      this.#renderProgress();
      return true;
    }).catch(reportError);
    if (request !== this.#leaseRequest) return null;
    this.#leaseRequest = null;
    if (response?.item) this.#showItem(response);
    this.#renderProgress();
    return response ? Boolean(response.item) : null;
  }

  #showItem({ item, list_name: kind, index, annotation, version }) {
    this.#kind = kind;
    this.#index = index;
    this.#item = item;
    this.#storedValue = annotation;
    this.#isExhausted = false;
    this.#shouldAdvance = this.#findUnsavedValue() !== undefined;
    if (version === this.#state.version) this.#state.annotations[kind][index] = annotation;
    else this.#scheduleRefresh(0);
    clearReportedError();
    this.#outlineEditor.clearSelection();
    this.#showPreviousYear(item.previous_year);
    if (item.previous_year) this.#swipeControl.showRightYear();
    this.#contextLayer.clearLayers().addData(item.context);
    this.#itemLayer.clearLayers().addData(item.geometry);
    this.#map.fitBounds(this.#itemLayer.getBounds(), { animate: false, padding: [30, 30], maxZoom: 21 });
  }

  #clearItem() {
    this.#item = null;
    this.#contextLayer.clearLayers();
    this.#itemLayer.clearLayers();
  }

  #isAboutItem({ kind, geometry }) {
    return kind === ITEM_KINDS[this.#kind].annotationKind && geometry === JSON.stringify(this.#item?.geometry);
  }

  /** Returns the displayed item's latest verdict that is waiting to be stored, or undefined. */
  #findUnsavedValue() {
    return listPendingAnnotations(this.#year).findLast((body) => this.#isAboutItem(body))?.value;
  }

  #annotateItem(value) {
    const unsavedValue = this.#findUnsavedValue();
    const seenValue = toItemValue(unsavedValue ?? this.#storedValue);
    this.#leaseRequest = null;
    this.#shouldAdvance = value !== CLEARED;
    if (toItemValue(value) !== seenValue) {
      saveAnnotation({
        year: this.#year,
        kind: ITEM_KINDS[this.#kind].annotationKind,
        value,
        geometry: this.#item.geometry,
        className: this.#item.class,
        label: this.#formatItemName(),
        seen: [seenValue],
        imagery: this.#state.imagery,
      });
    } else if (!unsavedValue && this.#shouldAdvance) {
      this.#showPendingItem(this.#kind);
    }
    this.#renderProgress();
  }

  async #handleSave({ year, body }, response) {
    if (year !== this.#year) return;
    this.#saveCount += 1;
    this.#scheduleRefresh(REFRESH_DELAY_MS);
    if (body.kind === "outline") this.#outlineEditor.handleSave(body, response);
    if (!this.#isAboutItem(body)) return;
    if (response) {
      this.#storedValue = toItemValue(body.value);
      this.#state.annotations[this.#kind][this.#index] = this.#storedValue;
      this.#recentVerdicts.push([this.#kind, this.#index, this.#storedValue]);
    }
    this.#renderProgress();
    if (response === undefined || this.#findUnsavedValue() || this.#leaseRequest || this.isDrawing) return;
    const shouldAdvance = this.#shouldAdvance;
    // After a discarded verdict, the item is loaded again to show the stored one.
    if (response === null && !await this.#leaseItem({ list_name: this.#kind, index: this.#index })) return;
    if (shouldAdvance) await this.#showPendingItem(this.#kind);
  }

  #renderClasses(classes) {
    const select = getElement("class-select");
    if (select.length !== classes.length) {
      select.replaceChildren(...classes.map((name) => createElement("option", {}, name)));
    }
    getElement("class-field").hidden = classes.length < 2;
  }

  #renderProgress() {
    if (!this.#state) return;
    const { annotations } = this.#state;
    const kind = this.#kind;
    for (const tab of getElement("kinds").children) {
      const tabKind = tab.dataset.kind;
      const progress = `${this.#countAnnotated(tabKind)}/${annotations[tabKind].length}`;
      tab.textContent = `${ITEM_KINDS[tabKind].tabTitle} ${progress}`;
      tab.hidden = !annotations[tabKind].length;
    }
    markSelectedTab(getElement("kinds"), (tab) => tab.dataset.kind === kind);
    for (const button of getElement("review-actions").children) {
      button.hidden = !(button.dataset.for ?? kind).split(" ").includes(kind);
      button.disabled = !this.#item;
    }
    getElement("review").ariaBusy = Boolean(this.#leaseRequest || this.#findUnsavedValue());
    getElement("create-queue").hidden = this.#hasPendingItems(["queue"]);
    getElement("progress").max = annotations[kind].length || 1;
    getElement("progress").value = this.#countAnnotated(kind);
    getElement("item-title").textContent = this.#formatItemTitle();
    getElement("prompt").textContent = this.#formatPrompt();
    this.#takeOverButton.hidden = !(this.#isExhausted && this.#hasPendingItems());
  }

  #formatPrompt() {
    if (this.#leaseRequest && this.#isLeaseFailing) return "Waiting for the server to send the next item.";
    if (!this.#hasPendingItems()) return "The whole sample is reviewed.";
    if (this.#isExhausted) return "The remaining items are open in other tabs.";
    return ITEM_KINDS[this.#kind].prompt;
  }

  #formatItemName() {
    return `${ITEM_KINDS[this.#kind].itemTitle} ${this.#index + 1}`;
  }

  #formatItemTitle() {
    if (!this.#item) return "";
    const unsavedValue = this.#findUnsavedValue();
    const parts = [
      this.#formatItemName(),
      formatNumber(this.#item.area_m2, 0, "m²"),
      this.#kind === "queue" && `${formatNumber(this.#item.kwp, 1, "kWp")} · ${this.#state.queue}`,
      this.#kind === "change" && `${this.#item.previous_year} to ${this.#year}`,
      unsavedValue ? `${toItemValue(unsavedValue) || "clear"} (not saved)` : this.#storedValue,
    ];
    return parts.filter(Boolean).join(" · ");
  }
}
