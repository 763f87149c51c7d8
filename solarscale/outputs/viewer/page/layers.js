// One year's coverage, imagery and vector tiles, in a map pane that the swipe control can clip.

import { getJson } from "./api.js";
import { setNotice } from "./dom.js";
import { toLatLngBounds } from "./geometry.js";

const TILE_PX = 512;
const TILE_OPTIONS = {
  tileSize: TILE_PX, minZoom: 1, maxZoom: 22, noWrap: true, updateWhenZooming: false,
};
const BACKGROUND_STATUSES = ["unobserved", "unchanged", "rejected"];
// A rectangle with a shorter diagonal is drawn as a round marker of this diameter.
const MARKER_PX = 5;
// The length of a closed rectangular ring of x, y pairs.
const RECTANGLE_COORDINATE_COUNT = 10;

const FeatureLayer = L.GridLayer.extend({
  createTile({ x, y, z }, done) {
    const canvas = document.createElement("canvas");
    canvas.width = TILE_PX * devicePixelRatio;
    canvas.height = TILE_PX * devicePixelRatio;
    // Leaflet's zoom levels assume 256 px tiles, so they are one above the server's.
    getJson(`${this.options.path}/${z - 1}/${x}/${y}?version=${this.options.version}`)
      .then((tile) => drawTile(canvas, tile, this.options.colors))
      .finally(() => done(null, canvas));
    return canvas;
  },
});

function isBackground(group) {
  return BACKGROUND_STATUSES.includes(group);
}

/** Returns the [name, features] entries that have a color, in drawing order: changes last. */
function getVisibleGroups(groups, colors) {
  return Object.entries(groups)
    .filter(([group]) => group in colors)
    .sort(([first], [second]) => isBackground(second) - isBackground(first));
}

function drawTile(canvas, tile, colors) {
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  if (tile.dots) drawDots(context, tile, colors);
  else drawShapes(context, tile, colors);
}

/** Draws one dot per cell, in the color of its most frequent change and sized by its count. */
function drawDots(context, { dots, reference_count: referenceCount }, colors) {
  const dotByCell = new Map();
  for (const [group, groupDots] of getVisibleGroups(dots, colors)) {
    for (const [x, y, count] of groupDots) {
      const cellKey = x * TILE_PX + y;
      const previous = dotByCell.get(cellKey);
      const hasPriority = !previous || count > previous.count ||
        (isBackground(previous.group) && !isBackground(group));
      if (hasPriority) dotByCell.set(cellKey, { x, y, count, group });
    }
  }
  for (const { x, y, count, group } of dotByCell.values()) {
    const weight = Math.sqrt(Math.min(count / referenceCount, 1));
    context.globalAlpha = 0.55 + 0.45 * weight;
    context.fillStyle = colors[group];
    context.beginPath();
    context.arc(x, y, 1.3 + 2.7 * weight, 0, 2 * Math.PI);
    context.fill();
  }
}

/** Converts features, each a list of flat x, y rings, to one path of outlines and one of markers. */
function buildPaths(features) {
  const outlines = new Path2D();
  const markers = new Path2D();
  for (const rings of features) {
    const [x, y, , , oppositeX, oppositeY] = rings[0];
    const isRectangle = rings.length === 1 && rings[0].length === RECTANGLE_COORDINATE_COUNT;
    if (isRectangle && Math.hypot(oppositeX - x, oppositeY - y) < MARKER_PX) {
      const centerX = (x + oppositeX) / 2;
      const centerY = (y + oppositeY) / 2;
      markers.moveTo(centerX + MARKER_PX / 2, centerY);
      markers.arc(centerX, centerY, MARKER_PX / 2, 0, 2 * Math.PI);
      continue;
    }
    for (const ring of rings) {
      outlines.moveTo(ring[0], ring[1]);
      for (let index = 2; index < ring.length; index += 2) outlines.lineTo(ring[index], ring[index + 1]);
      outlines.closePath();
    }
  }
  return { outlines, markers };
}

function strokePath(context, path, color, width) {
  context.strokeStyle = color;
  context.lineWidth = width;
  context.stroke(path);
}

function fillPath(context, path, color, fillRule = "nonzero") {
  context.fillStyle = color;
  context.fill(path, fillRule);
}

function drawShapes(context, { shapes }, colors) {
  context.lineJoin = "round";
  for (const [group, features] of getVisibleGroups(shapes, colors)) {
    const { outlines, markers } = buildPaths(features);
    strokePath(context, markers, "#000a", 2);
    strokePath(context, outlines, "#000a", 3.2);
    fillPath(context, markers, colors[group]);
    fillPath(context, outlines, `${colors[group]}30`, "evenodd");
    strokePath(context, outlines, colors[group], 1.6);
  }
}

export class YearPane {
  element;
  // The server's summary of the displayed year, or undefined while the pane is empty.
  summary;
  #map;
  #name;
  #baseLayers;
  #baseKey;
  #featureLayer = null;
  #featureKey;
  // Identifies the latest imagery request, so that stale responses are discarded.
  #requestToken;

  constructor(map, name) {
    this.#map = map;
    this.#name = name;
    this.element = map.createPane(name);
    this.element.style.zIndex = 300;
    this.#baseLayers = L.layerGroup().addTo(map);
  }

  /** Shows a year with the groups of `layerName` that have an entry in `colors`. */
  showYear(summary, layerName, colors) {
    this.summary = summary;
    const baseKey = `${summary?.year} ${summary?.scan_version}`;
    if (baseKey !== this.#baseKey) {
      this.#baseKey = baseKey;
      this.#resetBaseLayers();
    }
    const featureKey = JSON.stringify([summary?.year, summary?.version, layerName, colors]);
    if (featureKey === this.#featureKey) return;
    this.#featureKey = featureKey;
    this.#featureLayer?.remove();
    this.#featureLayer = null;
    if (summary && layerName) this.#addFeatureLayer(summary, layerName, colors);
  }

  /** Requests all tiles again, including those that failed. */
  reloadTiles() {
    this.#resetBaseLayers();
    this.#featureLayer?.redraw();
  }

  #resetBaseLayers() {
    this.#requestToken = null;
    this.#baseLayers.clearLayers();
    setNotice(this.#name, null);
    if (this.summary) this.#addBaseLayers(this.summary);
  }

  #buildTileOptions(bounds) {
    return { ...TILE_OPTIONS, pane: this.#name, zoomOffset: -1, bounds: toLatLngBounds(bounds ?? [0, 0, 0, 0]) };
  }

  #addFeatureLayer(summary, layerName, colors) {
    const path = `${summary.year}/${layerName}`;
    const layer = new FeatureLayer({
      ...this.#buildTileOptions(summary.feature_bounds), path, colors, zIndex: 3, className: "features",
      version: summary.version,
    });
    layer.on("loading", () => delete this.element.dataset.rendered);
    layer.on("load", () => { this.element.dataset.rendered = path; });
    this.#featureLayer = layer;
    layer.addTo(this.#map);
  }

  async #addBaseLayers(summary) {
    const token = Symbol();
    this.#requestToken = token;
    const isCurrent = () => this.#requestToken === token;
    const { year } = summary;
    const options = { ...this.#buildTileOptions(summary.bounds), zIndex: 1, opacity: 0.6 };
    this.#baseLayers.addLayer(L.tileLayer(`${year}/coverage/{z}/{x}/{y}?version=${summary.scan_version}`, options));
    if (!summary.has_imagery) return;

    let status = await getJson(`${year}/imagery`);
    while (isCurrent() && status.native_zoom === null && !status.error) {
      setNotice(this.#name, `Opening the imagery of ${year}…`);
      status = await getJson(`${year}/imagery`);
    }
    if (!isCurrent()) return;
    setNotice(this.#name, status.error);
    if (!status.error) this.#addImageryLayer(summary, status.native_zoom);
  }

  #addImageryLayer(summary, nativeZoom) {
    const layer = L.tileLayer(`${summary.year}/imagery/{z}/{x}/{y}?version=${summary.scan_version}`, {
      ...this.#buildTileOptions(summary.bounds), zIndex: 2, maxNativeZoom: nativeZoom + 1, className: "imagery",
    });
    const updateNotice = () => {
      const hasFailedTiles = layer.getContainer()?.querySelector("img[data-failed]");
      const message = this.#map.getZoom() < nativeZoom
        ? "Zoom in to see the imagery."
        : "Some imagery cannot be read. See the terminal.";
      setNotice(this.#name, hasFailedTiles ? message : null);
    };
    layer.on("tileerror", ({ tile }) => { tile.dataset.failed = true; });
    layer.on("load tileunload", updateNotice);
    layer.on("remove", () => layer.off("load tileunload", updateNotice));
    this.#baseLayers.addLayer(layer);
  }
}
