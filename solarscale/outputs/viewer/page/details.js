// The panel that describes the selected installation, site, system or region.

import { getJson } from "./api.js";
import { formatNumber, getElement, renderDescriptionList } from "./dom.js";
import { fitMap, formatViewBounds } from "./geometry.js";
import { saveAnnotation } from "./save_queue.js";

const SEARCH_RADIUS_PX = matchMedia("(pointer: coarse)").matches ? 16 : 8;
// The server's limit. A click that needs a larger radius zooms in instead.
const MAX_SEARCH_RADIUS_M = 200;

function formatSeen(site, prefix) {
  return site?.dated ? site[`${prefix}_seen`] : site?.[`${prefix}_year`];
}

function formatChange(change) {
  if (!change) return null;
  const qualifiers = [
    change.confirmed === false && "unconfirmed", change.inferred && "inferred", change.provisional && "provisional",
  ].filter(Boolean);
  return qualifiers.length ? `${change.status} (${qualifiers.join(", ")})` : change.status;
}

function formatCommissioning(system) {
  if (!system?.commissioned_by) return null;
  const start = system.commissioned_after ? `${system.commissioned_after} to` : "by";
  return `${start} ${system.commissioned_by}`;
}

function formatSystemState({ state, provisional_reason: reason }) {
  return reason ? `${state} (${reason.replace("_", " ")})` : state;
}

function buildFeatureRows({ installations: installation, changes: change, site, system }) {
  const systemSize = system && [formatNumber(system.kwp, 1, "kWp"), formatNumber(system.area_m2, 1, "m²")];
  return [
    ["Site", change?.site_id ?? site?.site_id],
    [change?.previous_year ? `Since ${change.previous_year}` : "Change", formatChange(change)],
    ["First seen", site ? formatSeen(site, "first") : system?.first_year],
    ["Last seen", site ? formatSeen(site, "last") : system?.last_year],
    ["System", system && `${system.system_id}, ${formatSystemState(system)}`],
    ["System size", systemSize?.filter(Boolean).join(", ")],
    ["Commissioned", formatCommissioning(system)],
    ["Mounting", system?.mounting],
    ["Area", formatNumber(installation?.area_m2, 1, "m²")],
    ["Area before", formatNumber(change?.area_before_m2, 1, "m²")],
    ["Capacity", formatNumber(installation?.kwp, 1, "kWp")],
    ["Confidence", formatNumber((installation ?? change ?? system)?.confidence, 2)],
    ["Review state", installation?.review_state === "unreviewed" ? null : installation?.review_state],
    ["Verdict", installation?.annotation],
    ["Class", installation?.class],
    ["Acquired", installation?.acquired],
    ["Truncated", installation?.truncated ? "by unobserved ground" : null],
    ["Building", system?.building_id],
    ["Id", installation?.id],
  ];
}

function formatCapacity(region, column) {
  const [low, high] = [region[`${column}_low`], region[`${column}_high`]].map((value) => formatNumber(value));
  const value = formatNumber(region[column], 1, "kWp");
  return value && low && high ? `${value} (${low} to ${high})` : value;
}

function buildRegionRows(region) {
  const comparedYears = new Set([region.first_compared_year, region.last_compared_year]);
  const sharePercent = region.pv_building_share === null ? null : 100 * region.pv_building_share;
  return [
    ["Region", `${region.id} in ${region.set}`],
    ["Capacity", formatCapacity(region, "kwp")],
    ["Compared with", [...comparedYears].filter(Boolean).join(" to ")],
    ["Added", formatCapacity(region, "added_kwp")],
    ["Removed", formatCapacity(region, "removed_kwp")],
    ["Net", formatCapacity(region, "net_kwp")],
    ["Installations", formatNumber(region.installations)],
    ["Systems", formatNumber(region.systems)],
    ["Panel area", formatNumber(region.area_m2, 0, "m²")],
    ["Buildings with PV", formatNumber(sharePercent, 1, "%")],
    ["Observed", formatNumber(region.observed_km2, 3, "km²")],
  ];
}

/** Returns the kind, the id and the row of the feature in a response, or undefined if it is empty. */
function findSubject({ region, installations: installation, changes: change, site, system }, kind) {
  if (region) return { kind: "region", id: region.id, row: region };
  if (installation && kind !== "site") return { kind: "installation", id: installation.id, row: installation };
  if (site) return { kind: "site", id: (change ?? site).site_id, row: change ?? installation ?? site };
  return system ? { kind: "system", id: system.system_id, row: system } : undefined;
}

export class DetailsPanel {
  // The kind, id and year of the displayed feature, or undefined.
  selection;
  #map;
  #highlight;
  #onVerdict;
  #onSelect;
  // Identifies the latest request, so that stale responses are discarded.
  #requestToken = null;

  constructor(map, onVerdict, onSelect) {
    this.#map = map;
    this.#onVerdict = onVerdict;
    this.#onSelect = onSelect;
    this.#highlight = L.geoJSON(null, { color: "white", weight: 3, fill: false, interactive: false });
    this.#highlight.addTo(map);
    getElement("details-close").onclick = () => this.clearSelection();
  }

  clearSelection() {
    this.#requestToken = null;
    this.#highlight.clearLayers();
    getElement("details").hidden = true;
    this.selection = undefined;
    this.#onSelect();
  }

  /** Selects the feature of a layer that is nearest to a Leaflet mouse event, or else its region. */
  async selectAt({ latlng, containerPoint }, { year, layer, hiddenStatuses, regionSet }) {
    const map = this.#map;
    const radiusM = latlng.distanceTo(map.containerPointToLatLng(containerPoint.add([SEARCH_RADIUS_PX, 0])));
    const isZoomedIn = radiusM <= MAX_SEARCH_RADIUS_M;
    const { lng: lon, lat } = latlng.wrap();
    const paths = [];
    if (isZoomedIn) {
      paths.push(`${year}/nearest?${new URLSearchParams({ lon, lat, radius_m: radiusM, layer, hide: hiddenStatuses })}`);
    }
    if (regionSet) paths.push(`${year}/features/region?${new URLSearchParams({ lon, lat, set: regionSet })}`);
    if (paths.length) await this.#loadFeature(paths, year, layer === "changes" ? "site" : "installation");
    else map.setView(latlng, map.getZoom() + 3);
  }

  /**
   * Selects a feature by its id, with the result of `#loadFeature`.
   * `bounds`, which default to the map's, speed up the search.
   */
  async selectById({ kind, id, year }, { regionSet = "", bounds, shouldFit = false }) {
    this.selection = { kind, id, year };
    const query = new URLSearchParams({ id, set: regionSet, bounds: bounds ?? formatViewBounds(this.#map) });
    const row = await this.#loadFeature([`${year}/features/${kind}?${query}`], year, kind);
    if (row && shouldFit) fitMap(this.#map, row.bounds);
    return row;
  }

  /** Shows the first of `paths` that has a feature. Returns its row, null if none has, or undefined if superseded. */
  async #loadFeature(paths, year, kind) {
    const token = Symbol();
    this.#requestToken = token;
    for (const path of paths) {
      const details = await getJson(path);
      if (token !== this.#requestToken) return undefined;
      const subject = findSubject(details, kind);
      if (!subject) continue;
      this.selection = { kind: subject.kind, id: subject.id, year };
      this.#renderFeature(year, subject, details);
      this.#onSelect();
      return subject.row;
    }
    this.clearSelection();
    return null;
  }

  #renderFeature(year, { kind, id, row }, details) {
    const titleByKind = {
      installation: `Installation in ${year}`, site: `Site ${id} in ${year}`, system: `System ${id}`,
      region: `${row.name} in ${year}`,
    };
    this.#highlight.clearLayers().addData(row.geometry);
    getElement("details").hidden = false;
    getElement("details-title").textContent = titleByKind[kind];
    getElement("details-note").textContent = details.note ?? "";
    renderDescriptionList(getElement("details-rows"), kind === "region" ? buildRegionRows(row) : buildFeatureRows(details));

    const installation = details.installations;
    const actions = getElement("details-actions");
    actions.hidden = !installation;
    actions.onclick = async ({ target }) => {
      const { annotation } = target.dataset;
      if (!annotation) return;
      await saveAnnotation({
        year, kind: "detection", value: annotation, geometry: installation.geometry, className: installation.class,
        label: `Installation ${installation.id}`, seen: [installation.annotation],
      });
      await this.#onVerdict();
    };
  }
}
