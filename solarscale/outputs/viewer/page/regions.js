// The outlines of a region set, shaded by installed or added capacity.

import { getJson } from "./api.js";
import { createElement, formatNumber, getElement } from "./dom.js";
import { formatViewBounds } from "./geometry.js";

const MAX_FILL_OPACITY = 0.55;
// From this zoom, shading would hide the imagery.
const UNSHADED_ZOOM = 17;
// Keeps the edges of the clipped polygons out of view.
const VIEW_PADDING = 0.5;

export class RegionLayer {
  #map;
  #layerGroup;
  // The latest request, so that repeated requests and stale responses are discarded.
  #requestKey;

  constructor(map) {
    this.#map = map;
    map.createPane("regions").style.zIndex = 350;
    this.#layerGroup = L.layerGroup().addTo(map);
  }

  /** Shows the regions of `regionSet`, or none. `version` changes whenever their figures may have. */
  async showRegions({ year, mode, regionSet }, colors, version) {
    if (!regionSet || mode === "review") {
      this.#requestKey = undefined;
      this.#layerGroup.clearLayers();
      getElement("region-note").textContent = "";
      return;
    }
    const query = new URLSearchParams({ set: regionSet, bounds: formatViewBounds(this.#map, VIEW_PADDING), mode, version });
    const path = `${year}/regions?${query}`;
    if (path === this.#requestKey) return;
    this.#requestKey = path;
    const layer = await getJson(path);
    if (path !== this.#requestKey) return;
    if (mode === "changes") this.#renderLayer(layer, "added_kwp", "kWp added", colors.added);
    else this.#renderLayer(layer, "kwp", "kWp", colors.installation);
  }

  #renderLayer({ features, maxima, note }, column, unit, fillColor) {
    const maximum = maxima[column];
    const isShaded = maximum > 0 && this.#map.getZoom() < UNSHADED_ZOOM;
    const scale = isShaded ? `Shaded from 0 to ${formatNumber(maximum, 0, unit)}.` : "";
    getElement("region-note").textContent = [features ? scale : "Zoom in to see the regions.", note].join(" ").trim();
    const layer = L.geoJSON(features, {
      pane: "regions",
      style: ({ properties }) => ({
        color: "#dfe6ef", weight: 1, fillColor, dashArray: properties[column] === null ? "3 4" : null,
        fillOpacity: isShaded ? MAX_FILL_OPACITY * Math.max(properties[column] ?? 0, 0) / maximum : 0,
      }),
      onEachFeature: ({ properties }, polygon) => {
        // Leaflet would parse a string as markup.
        const text = `${properties.name}: ${formatNumber(properties[column], 1, unit) ?? "unknown"}`;
        if (isShaded) polygon.bindTooltip(createElement("span", {}, text), { sticky: true });
      },
    });
    this.#layerGroup.clearLayers().addLayer(layer);
  }
}
