// Markers with counts, on places that are too small to see at the current zoom.

import { getJson } from "./api.js";
import { createElement, formatNumber } from "./dom.js";
import { fitMap, formatViewBounds, toLatLngBounds } from "./geometry.js";

const MAX_PLACE_PX = 32;
const MARKER_SIZE_PX = [44, 24];
const MAX_PAGES = 4;
const MAX_SCATTERED_FRACTION = 0.2;

/** Returns whether a year observed only a small part of its bounds. */
function isScattered({ bounds, totals }) {
  if (!bounds) return false;
  const box = toLatLngBounds(bounds);
  const corner = box.getSouthWest();
  const areaM2 = corner.distanceTo(box.getSouthEast()) * corner.distanceTo(box.getNorthWest());
  return totals.observed_m2 < MAX_SCATTERED_FRACTION * areaM2;
}

export class PlaceMarkers {
  #map;
  #layerGroup;
  // The latest request, so that repeated requests and stale responses are discarded.
  #requestKey;

  constructor(map) {
    this.#map = map;
    this.#layerGroup = L.layerGroup().addTo(map);
  }

  /** Marks the places of a year's summary, or none. */
  async showPlaces(summary) {
    const path = summary && isScattered(summary) && `${summary.year}/lists/places?sort=-installations` +
      `&bounds=${formatViewBounds(this.#map)}&version=${summary.version}`;
    if (path === this.#requestKey) return;
    this.#requestKey = path;
    const places = path ? await this.#loadPlaces(path) : [];
    if (path !== this.#requestKey) return;
    this.#layerGroup.clearLayers();
    for (const group of this.#groupPlaces(places)) this.#addMarker(group);
  }

  /** Returns no places if there are too many for their counts to be complete. */
  async #loadPlaces(path) {
    const { rows, row_count: rowCount, page_size: pageSize } = await getJson(path);
    if (rowCount > MAX_PAGES * pageSize) return [];
    for (let page = 1; page * pageSize < rowCount; page++) rows.push(...(await getJson(`${path}&page=${page}`)).rows);
    return rows;
  }

  /** Groups the small places whose markers would overlap. */
  #groupPlaces(places) {
    const groups = [];
    for (const place of places) {
      const bounds = toLatLngBounds(place.bounds);
      const [northWest, southEast, center] = [bounds.getNorthWest(), bounds.getSouthEast(), bounds.getCenter()]
        .map((latlng) => this.#map.latLngToContainerPoint(latlng));
      if (northWest.distanceTo(southEast) > MAX_PLACE_PX) continue;
      const group = groups.find((other) => other.center.distanceTo(center) < MARKER_SIZE_PX[0]);
      if (group) {
        group.bounds.extend(bounds);
        group.count += place.installations;
        group.names.push(place.name);
      } else {
        groups.push({ center, bounds, count: place.installations, names: [place.name] });
      }
    }
    return groups;
  }

  #addMarker({ center, bounds, count, names }) {
    const icon = L.divIcon({
      html: createElement("span", {}, formatNumber(count)), className: "place-marker", iconSize: MARKER_SIZE_PX,
    });
    const marker = L.marker(this.#map.containerPointToLatLng(center), { icon, title: names.join("; ") });
    marker.on("click", () => fitMap(this.#map, bounds.toBBoxString().split(",").map(Number)));
    this.#layerGroup.addLayer(marker);
  }
}
