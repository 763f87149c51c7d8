// Drawing, selecting and deleting a year's outlines, by keyboard, mouse or touch.

import { createElement, getElement } from "./dom.js";
import { CLEARED, listPendingAnnotations, saveAnnotation } from "./save_queue.js";

const MIN_VERTEX_COUNT = 3;
const SELECTED_STYLE = { weight: 4, fillOpacity: 0.35 };
const UNDO_KEY = "undo";

function createButton(key, keyName, title) {
  const button = createElement("button", {}, createElement("kbd", {}, keyName), ` ${title}`);
  button.dataset.key = key;
  return button;
}

/** Returns `outlines` after the annotation with this request body. */
function applyEdit(outlines, { value, geometry, class_name: className }, overwritten = []) {
  const kept = outlines.filter(({ geojson }) => geojson !== geometry && !overwritten.includes(geojson));
  return value === CLEARED ? kept : [...kept, { geojson: geometry, class: className }];
}

export class OutlineEditor {
  #map;
  #color;
  #outlineLayer;
  #draftLayer;
  #vertexLayer = L.layerGroup();
  #layerGroup;
  #toolbar = createElement("div", { id: "outline-tools", hidden: true });
  #year;
  #imagery;
  // As in the server's review state: each has `geojson` text and a `class`.
  #storedOutlines = [];
  #renderedKey;
  // The vertices of each year's unfinished outline.
  #verticesByYear = new Map();
  #selectedOutline = null;
  // Functions that revert this year's edits, oldest first.
  #undoActions = [];
  #isUndoOffered = false;

  constructor(map, color) {
    this.#map = map;
    this.#color = color;
    this.#outlineLayer = L.geoJSON(null, { color, weight: 2, fillOpacity: 0.1 });
    this.#draftLayer = L.polygon([], { color, dashArray: "4", weight: 2, interactive: false });
    this.#layerGroup = L.layerGroup([this.#outlineLayer, this.#draftLayer, this.#vertexLayer]);
    document.querySelector("main").append(this.#toolbar);
    this.#addEventListeners();
  }

  get isDrawing() {
    return this.#verticesByYear.has(this.#year);
  }

  get #vertices() {
    return this.#verticesByYear.get(this.#year) ?? [];
  }

  /** Edits the outlines of `year`, or of none. An unfinished outline is kept for the year's return. */
  showYear(year) {
    this.#year = year;
    this.#undoActions = [];
    if (year) this.#layerGroup.addTo(this.#map);
    else this.#layerGroup.remove();
    this.setStoredOutlines([], undefined);
    this.clearSelection();
    this.#showDraft();
  }

  setStoredOutlines(outlines, imagery) {
    this.#storedOutlines = outlines;
    this.#imagery = imagery;
    this.#renderOutlines();
  }

  /** Updates the outlines after a request. `response` is as for `addSaveListener`. */
  handleSave(body, response) {
    if (response) this.#storedOutlines = applyEdit(this.#storedOutlines, body, response.overwritten);
    this.#renderOutlines();
  }

  clearSelection() {
    this.#selectedOutline = null;
    this.#isUndoOffered = false;
    this.#renderTools();
  }

  /** Handles a lowercase KeyboardEvent.key, and returns whether it is one of the editor's. */
  handleKey(key) {
    if (this.isDrawing) {
      this.#handleDrawingKey(key);
      return true;
    }
    const selected = this.#selectedOutline;
    if (key === "d") {
      this.#verticesByYear.set(this.#year, []);
      this.clearSelection();
    } else if (key === "escape") {
      this.clearSelection();
    } else if (["delete", "backspace"].includes(key) && selected) {
      this.#editOutline(CLEARED, selected);
    } else if (key === UNDO_KEY) {
      this.#undoActions.pop()?.();
      this.clearSelection();
    } else {
      return false;
    }
    return true;
  }

  handleMapClick({ latlng }) {
    this.#vertices.push(latlng);
    this.clearSelection();
  }

  #addEventListeners() {
    this.#outlineLayer.on("click", (event) => {
      if (this.isDrawing) return;
      L.DomEvent.stopPropagation(event);
      this.#selectedOutline = event.propagatedFrom.feature.properties;
      this.#renderTools();
    });
    this.#map.on("mousemove", ({ latlng }) => {
      if (this.isDrawing) this.#draftLayer.setLatLngs([...this.#vertices, latlng]);
    });
    this.#toolbar.onclick = ({ target }) => this.handleKey(target.closest("button")?.dataset.key);
    addEventListener("keydown", (event) => {
      const isUndo = (event.ctrlKey || event.metaKey) && !event.shiftKey && event.key.toLowerCase() === "z";
      if (isUndo && this.#year && !(event.target instanceof HTMLInputElement)) this.handleKey(UNDO_KEY);
    });
  }

  #handleDrawingKey(key) {
    const vertices = this.#vertices;
    if (key === "escape") {
      this.#verticesByYear.delete(this.#year);
    } else if (["backspace", UNDO_KEY].includes(key)) {
      vertices.pop();
    } else if (["enter", "d"].includes(key) && vertices.length >= MIN_VERTEX_COUNT) {
      this.#verticesByYear.delete(this.#year);
      const geojson = JSON.stringify(L.polygon(vertices).toGeoJSON(9).geometry);
      this.#editOutline("added", { geojson, class: getElement("class-select").value });
    }
    this.#renderTools();
  }

  #editOutline(value, outline) {
    const year = this.#year;
    const imagery = this.#imagery;
    const saveOutline = (newValue, { geojson, class: className }) => {
      const bounds = L.geoJSON(JSON.parse(geojson)).getBounds();
      const center = bounds.getCenter();
      const seen = this.#outlineLayer.getLayers()
        .filter((layer) => layer.getBounds().intersects(bounds))
        .map((layer) => layer.feature.properties.geojson);
      const label = `Outline at ${center.lat.toFixed(5)}, ${center.lng.toFixed(5)}`;
      const saved = saveAnnotation({
        year, kind: "outline", value: newValue, geometry: geojson, className, label, seen, imagery,
      });
      this.#renderOutlines();
      return saved;
    };
    const oldOutlines = this.#storedOutlines;
    const saved = saveOutline(value, outline);
    const undoEdit = async () => {
      saveOutline(value === CLEARED ? "added" : CLEARED, outline);
      if (value === CLEARED) return;
      for (const geojson of (await saved)?.overwritten ?? []) {
        saveOutline("added", oldOutlines.find((old) => old.geojson === geojson) ?? { ...outline, geojson });
      }
    };
    this.#undoActions.push(undoEdit);
    this.#selectedOutline = null;
    this.#isUndoOffered = true;
    this.#renderTools();
    saved.then((response) => {
      if (response) return;
      this.#undoActions = this.#undoActions.filter((action) => action !== undoEdit);
      if (!this.#selectedOutline) this.clearSelection();
    });
  }

  #showDraft() {
    if (this.#vertices.length) this.#map.panInside(this.#vertices.at(-1), { animate: false });
  }

  #renderOutlines() {
    const outlines = listPendingAnnotations(this.#year)
      .filter(({ kind }) => kind === "outline")
      .reduce((result, body) => applyEdit(result, body), this.#storedOutlines);
    const key = outlines.map(({ geojson }) => geojson).join();
    if (key === this.#renderedKey) return;
    this.#renderedKey = key;
    const features = outlines.map((outline) =>
      ({ type: "Feature", geometry: JSON.parse(outline.geojson), properties: outline }));
    this.#outlineLayer.clearLayers().addData(features);
    // The server reformats the text of an outline, so a selection is found again by its extent.
    const selected = this.#selectedOutline;
    const bounds = selected && L.geoJSON(JSON.parse(selected.geojson)).getBounds();
    const layer = bounds && this.#outlineLayer.getLayers().find((other) => other.getBounds().equals(bounds));
    this.#selectedOutline = layer?.feature.properties ?? null;
    if (selected) this.#renderTools();
  }

  #renderTools() {
    const { isDrawing } = this;
    const vertices = this.#vertices;
    this.#outlineLayer.resetStyle().eachLayer((layer) => {
      if (layer.feature.properties === this.#selectedOutline) layer.setStyle(SELECTED_STYLE);
    });
    this.#draftLayer.setLatLngs(vertices);
    this.#vertexLayer.clearLayers();
    for (const vertex of vertices) {
      L.circleMarker(vertex, { radius: 3, color: this.#color, interactive: false }).addTo(this.#vertexLayer);
    }
    this.#map.getContainer().classList.toggle("drawing", isDrawing);
    if (isDrawing) this.#map.doubleClickZoom.disable();
    else this.#map.doubleClickZoom.enable();
    for (const id of ["kinds", "review-actions", "create-queue"]) getElement(id).inert = isDrawing;
    this.#toolbar.replaceChildren(...this.#createTools());
    this.#toolbar.hidden = !this.#toolbar.children.length;
  }

  #createTools() {
    if (this.isDrawing) {
      const saveButton = createButton("enter", "Enter", "Save");
      saveButton.disabled = this.#vertices.length < MIN_VERTEX_COUNT;
      return [
        createElement("span", {}, "Mark the corners."),
        saveButton,
        createButton("backspace", "⌫", "Undo"),
        createButton("escape", "Esc", "Cancel"),
      ];
    }
    if (this.#selectedOutline) {
      return [createButton("delete", "Del", "Delete outline"), createButton("escape", "Esc", "Cancel")];
    }
    return this.#isUndoOffered ? [createButton(UNDO_KEY, "Ctrl+Z", "Undo")] : [];
  }
}
