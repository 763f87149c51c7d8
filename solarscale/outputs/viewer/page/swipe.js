// A draggable divider that shows one year to its left and another to its right.

import { getElement } from "./dom.js";

// Larger than any viewport, so that only the divider's edge of a clip polygon is visible.
const CLIP_EXTENT_PX = 1e5;
const MIN_FRACTION = 0.02;
const MAX_FRACTION = 0.98;
// Leaves room for the label of the hidden year.
const FLIP_MARGIN_PX = 76;
const STEP_BY_KEY = { ArrowLeft: -0.05, ArrowRight: 0.05 };

/** Returns a CSS polygon from the divider at layer point {x, y} to `x + width`. */
function buildClipPath({ x, y }, width) {
  const top = y - CLIP_EXTENT_PX;
  const bottom = y + CLIP_EXTENT_PX;
  const endX = x + width;
  return `polygon(${x}px ${top}px, ${endX}px ${top}px, ${endX}px ${bottom}px, ${x}px ${bottom}px)`;
}

export class SwipeControl {
  #map;
  #leftPane;
  #rightPane;
  #onMove;
  // The divider's position as a fraction of the map's width.
  #fraction = 0.5;

  constructor(map, leftPane, rightPane, onMove) {
    this.#onMove = onMove;
    this.#map = map;
    this.#leftPane = leftPane;
    this.#rightPane = rightPane;
    map.on("move zoomend viewreset resize", () => this.updateClipping());

    const handle = getElement("swipe-handle");
    handle.onpointerdown = (event) => handle.setPointerCapture(event.pointerId);
    // A drag would otherwise select text.
    handle.onmousedown = (event) => {
      event.preventDefault();
      handle.focus();
    };
    handle.onpointermove = (event) => {
      if (!handle.hasPointerCapture(event.pointerId)) return;
      this.setFraction(map.mouseEventToContainerPoint(event).x / map.getSize().x);
    };
    handle.onkeydown = (event) => this.setFraction(this.#fraction + (STEP_BY_KEY[event.key] ?? 0));
  }

  get fraction() {
    return this.#fraction;
  }

  /** Returns the summary of the year that is visible at a container point. */
  getSummaryAt(point) {
    const leftSummary = this.#leftPane.summary;
    return leftSummary && point.x < this.#dividerX ? leftSummary : this.#rightPane.summary;
  }

  /** Moves the divider to the far edge, so that the center of the map shows the other year. */
  flipYears() {
    this.setFraction(this.#fraction < 0.5 ? 1 - this.#marginFraction : this.#marginFraction);
  }

  /** Moves the divider to the left, so that the center of the map shows the right pane's year. */
  showRightYear() {
    this.setFraction(this.#marginFraction);
  }

  updateClipping() {
    const leftSummary = this.#leftPane.summary;
    getElement("swipe").hidden = !leftSummary;
    getElement("swipe").style.left = `${100 * this.#fraction}%`;
    getElement("swipe-handle").setAttribute("aria-valuenow", Math.round(100 * this.#fraction));
    getElement("left-year").textContent = leftSummary?.year;
    getElement("right-year").textContent = this.#rightPane.summary?.year;

    const divider = this.#map.containerPointToLayerPoint([this.#dividerX, 0]);
    this.#leftPane.element.style.clipPath = buildClipPath(divider, -CLIP_EXTENT_PX);
    this.#rightPane.element.style.clipPath = leftSummary ? buildClipPath(divider, CLIP_EXTENT_PX) : "";
  }

  get #marginFraction() {
    return FLIP_MARGIN_PX / this.#map.getSize().x;
  }

  get #dividerX() {
    return this.#fraction * this.#map.getSize().x;
  }

  setFraction(fraction) {
    this.#fraction = Math.min(Math.max(fraction, MIN_FRACTION), MAX_FRACTION);
    this.updateClipping();
    this.#onMove();
  }
}
