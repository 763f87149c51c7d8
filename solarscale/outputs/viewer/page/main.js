// Entry point. One view state determines the map, the sidebar and the URL fragment.

import { getJson } from "./api.js";
import { DetailsPanel } from "./details.js";
import { clearError, getElement, setError, setNotice } from "./dom.js";
import { fitMap } from "./geometry.js";
import { YearPane } from "./layers.js";
import { formatFragment, parseFragment } from "./links.js";
import { ListPanel } from "./lists.js";
import { PlaceMarkers } from "./places.js";
import { RegionLayer } from "./regions.js";
import { ReviewPanel } from "./review.js";
import { SearchBox } from "./search.js";
import { addSidebarListeners, getStatusColors, renderSidebar } from "./sidebar.js";
import { SwipeControl } from "./swipe.js";
import { watchAtlas } from "./updates.js";

const WORLD_BOUNDS = [-180, -60, 180, 75];
const REJECTED_COLOR = "#8c8c8c";
const POINT_ZOOM = 19;
// Browsers limit the rate of history updates.
const SWIPE_FRAGMENT_DELAY_MS = 150;

let atlas = await getJson("atlas");
// The result of `parseFragment`. The map, the swipe control and the details panel own the rest.
const view = {};
let swipeFragmentTimer;

const map = createMap();
const leftPane = new YearPane(map, "left");
const rightPane = new YearPane(map, "right");
const swipeControl = new SwipeControl(map, leftPane, rightPane, scheduleFragmentUpdate);
const detailsPanel = new DetailsPanel(map, reloadAtlas, updateFragment);
const reviewPanel = new ReviewPanel(map, atlas.colors, swipeControl, showPreviousYear);
const listPanel = new ListPanel(map, updateView, openListRow);
const regionLayer = new RegionLayer(map);
const placeMarkers = new PlaceMarkers(map);
const pointMarker = L.circleMarker([0, 0], { radius: 9, color: "white", fill: false, interactive: false });
new SearchBox(() => view.year, openSearchResult);

openFragment(location.hash);
addEventListeners();
watchAtlas(() => atlas, reloadAtlas, recoverConnection);

function findSummary(year) {
  return atlas.years.find((summary) => summary.year === year);
}

function createMap() {
  const leafletMap = L.map("map", {
    minZoom: 1, maxZoom: 22, zoomSnap: 0.5, attributionControl: false, fadeAnimation: false,
  });
  L.control.scale({ imperial: false }).addTo(leafletMap);
  if (atlas.basemap) L.tileLayer(atlas.basemap, { maxZoom: 22, maxNativeZoom: 19 }).addTo(leafletMap);
  return leafletMap;
}

function showAll() {
  const summary = findSummary(view.year);
  fitMap(map, (view.mode === "changes" ? summary.feature_bounds : summary.bounds) ?? WORLD_BOUNDS);
}

/** Replaces the whole view with that of a URL fragment. */
async function openFragment(fragment) {
  const { position, selection, swipeFraction, ...fields } = parseFragment(fragment);
  Object.assign(view, fields);
  validateView();
  if (position) map.setView([position.lat, position.lon], position.zoom, { animate: false });
  else showAll();
  pointMarker.remove();
  swipeControl.setFraction(swipeFraction);
  detailsPanel.clearSelection();
  renderView();
  setError(describeReplacedFields(fields));
  if (!selection) return;
  const { kind, id, year = view.year } = selection;
  if (await selectFeature({ kind, id, year }, { shouldFit: !position }) === null) {
    setError(`The link's ${kind} ${id} is not in the results of ${year}.`);
  }
}

/** Returns a message about the parsed `fields` of a link that `validateView` has replaced, or null. */
function describeReplacedFields({ year, mode, regionSet }) {
  if (year && year !== view.year) return `The atlas has no scan of ${year}, so this is ${view.year}.`;
  if (mode !== view.mode) return `The atlas has no changes for ${view.year}.`;
  return regionSet && regionSet !== view.regionSet ? `The atlas has no region set “${regionSet}”.` : null;
}

function updateFragment() {
  const { lat, lng: lon } = map.getCenter();
  const position = { zoom: map.getZoom(), lat, lon };
  const { selection } = detailsPanel;
  history.replaceState(null, "", formatFragment({ ...view, position, selection, swipeFraction: swipeControl.fraction }));
}

function scheduleFragmentUpdate() {
  clearTimeout(swipeFragmentTimer);
  swipeFragmentTimer = setTimeout(updateFragment, SWIPE_FRAGMENT_DELAY_MS);
}

/** Replaces the fields that name something that the atlas does not have. */
function validateView() {
  if (!findSummary(view.year)) view.year = atlas.years.at(-1).year;
  if (view.swipeYear === view.year || !findSummary(view.swipeYear)) view.swipeYear = undefined;
  if (view.mode === "changes" && !findSummary(view.year).changes) view.mode = "installations";
  if (!atlas.region_sets.includes(view.regionSet)) view.regionSet = undefined;
}

/** Merges `updates` into the view and renders the result. */
function updateView(updates) {
  const previous = { ...view };
  Object.assign(view, updates);
  validateView();
  clearError();
  renderView();
  if (view.mode === "review" || view.regionSet !== previous.regionSet && detailsPanel.selection?.kind === "region") {
    detailsPanel.clearSelection();
  } else if (view.year !== previous.year && detailsPanel.selection) {
    selectFeature({ ...detailsPanel.selection, year: view.year });
  }
  if (previous.mode === "review" && view.mode !== "review") reloadAtlas();
}

function renderView() {
  const { year, swipeYear, mode, hiddenStatuses } = view;
  const isReviewing = mode === "review";
  const installationColors = { installation: atlas.colors.installation, rejected: REJECTED_COLOR };
  const visibleStatuses = getStatusColors(atlas).filter(([status]) => !hiddenStatuses.includes(status));
  const colors = mode === "changes" ? Object.fromEntries(visibleStatuses) : installationColors;
  renderSidebar(atlas, view, findSummary(year));
  setNotice("changes", mode === "changes" ? findSummary(year).changes_note : null);
  rightPane.showYear(findSummary(year), isReviewing ? null : mode, colors);
  // While reviewing, the review panel decides what the left pane shows.
  if (!isReviewing) leftPane.showYear(findSummary(swipeYear), "installations", installationColors);
  swipeControl.updateClipping();
  reviewPanel.showYear(isReviewing ? year : undefined);
  renderExtent();
}

/** Renders everything that depends on the map's extent. */
function renderExtent() {
  const summary = findSummary(view.year);
  if (view.mode !== "review") listPanel.showList(view, getListedRegionSet(), summary.version);
  regionLayer.showRegions(view, atlas.colors, summary.version);
  placeMarkers.showPlaces(view.mode === "installations" ? summary : undefined);
  renderCoordinates(map.getCenter());
  updateFragment();
}

function renderCoordinates(latlng) {
  const { lat, lng } = latlng.wrap();
  getElement("coordinates").textContent = `${lat.toFixed(6)}, ${lng.toFixed(6)}`;
}

function getListedRegionSet() {
  return view.regionSet ?? atlas.region_sets[0];
}

/** Loads new scans, results and verdicts. */
async function reloadAtlas() {
  const previous = atlas;
  atlas = await getJson("atlas");
  if (JSON.stringify(atlas) === JSON.stringify(previous)) return;
  const previousScan = previous.years.find(({ year }) => year === view.year)?.scan_version;
  if (previousScan !== findSummary(view.year)?.scan_version) reviewPanel.showYear(undefined);
  validateView();
  renderView();
  if (detailsPanel.selection) await selectFeature(detailsPanel.selection);
}

async function recoverConnection() {
  leftPane.reloadTiles();
  rightPane.reloadTiles();
  await reloadAtlas();
  renderView();
}

/** Resolves to null if the server has no such feature. */
async function selectFeature(selection, options = {}) {
  const isAvailable = findSummary(selection.year) && view.mode !== "review" &&
    (selection.kind !== "region" || view.regionSet);
  if (isAvailable) return detailsPanel.selectById(selection, { regionSet: view.regionSet, ...options });
  detailsPanel.clearSelection();
  return undefined;
}

function openListRow(kind, { id, bounds }) {
  if (kind === "region") updateView({ regionSet: getListedRegionSet() });
  // The details are requested first, or they would wait for the new tiles.
  if (kind !== "place") selectFeature({ kind, id, year: view.year }, { bounds });
  if (bounds) fitMap(map, bounds);
}

function openSearchResult({ kind, id, year = view.year, set, lat, lon, fragment }) {
  if (kind === "link") {
    openFragment(fragment);
    return;
  }
  detailsPanel.clearSelection();
  updateView({ year, regionSet: set ?? view.regionSet, mode: view.mode === "review" ? "installations" : view.mode });
  pointMarker.remove();
  if (kind !== "point") {
    selectFeature({ kind, id, year }, { shouldFit: true });
    return;
  }
  const latlng = L.latLng(lat, lon);
  map.setView(latlng, POINT_ZOOM, { animate: false });
  pointMarker.setLatLng(latlng).addTo(map);
  const { hiddenStatuses, mode: layer } = view;
  detailsPanel.selectAt({ latlng, containerPoint: map.latLngToContainerPoint(latlng) }, { year, layer, hiddenStatuses });
}

/** Shows the imagery of `year`, or of none, to the left of the swipe control. */
function showPreviousYear(year) {
  leftPane.showYear(findSummary(year), null, {});
  swipeControl.updateClipping();
}

function handleMapClick(event) {
  renderCoordinates(event.latlng);
  if (view.mode === "review") {
    reviewPanel.handleMapClick(event);
    return;
  }
  clearError();
  pointMarker.remove();
  const { year } = swipeControl.getSummaryAt(event.containerPoint);
  detailsPanel.selectAt(event, { ...view, year, layer: year === view.year ? view.mode : "installations" });
}

function handleKeyDown(event) {
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("input:not([type=checkbox]), textarea")) return;
  const key = event.key.toLowerCase();
  if (key === "h") {
    event.preventDefault();
    document.body.classList.add("overlays-hidden");
    return;
  }
  if (event.target instanceof HTMLSelectElement) return;
  if (reviewPanel.isDrawing && key === "enter") event.preventDefault();
  if (view.mode === "review") reviewPanel.handleKey(key);
  else if (key === "escape") detailsPanel.clearSelection();
}

function addEventListeners() {
  addSidebarListeners(updateView);
  getElement("show-all").onclick = showAll;
  getElement("error").onclick = clearError;
  map.on("moveend", renderExtent);
  map.on("mousemove", ({ latlng }) => renderCoordinates(latlng));
  map.on("click", handleMapClick);
  addEventListener("hashchange", ({ newURL }) => openFragment(new URL(newURL).hash));
  addEventListener("keydown", handleKeyDown);
  addEventListener("focus", () => {
    if (view.mode !== "review") reloadAtlas();
  });
  for (const eventType of ["keyup", "blur"]) {
    addEventListener(eventType, () => document.body.classList.remove("overlays-hidden"));
  }
}
