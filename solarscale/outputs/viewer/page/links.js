// The view as a URL fragment. Browsers never send a fragment to the server.

const MODES = ["installations", "changes", "review"];
const LISTS = ["systems", "changes", "regions", "places"];
const SELECTION_PATTERN = /^(installation|site|system|region):(.+)$/s;

function parseNumber(text) {
  return text && Number.isFinite(Number(text)) ? Number(text) : undefined;
}

/** Returns the view that a fragment describes. Missing and invalid values get their defaults. */
export function parseFragment(fragment) {
  const parameters = new URLSearchParams(fragment.replace(/^#/, ""));
  const [zoom, lat, lon] = (parameters.get("at") ?? "").split("/").map(parseNumber);
  const [, kind, id] = SELECTION_PATTERN.exec(parameters.get("select") ?? "") ?? [];
  return {
    year: parseNumber(parameters.get("year")),
    mode: MODES.find((mode) => mode === parameters.get("mode")) ?? MODES[0],
    // The year to the left of the swipe control, if any.
    swipeYear: parseNumber(parameters.get("before")),
    swipeFraction: parseNumber(parameters.get("swipe")) ?? 0.5,
    hiddenStatuses: (parameters.get("hide") ?? "").split(",").filter(Boolean),
    regionSet: parameters.get("regions") ?? undefined,
    list: LISTS.find((list) => list === parameters.get("list")),
    sort: parameters.get("sort") ?? undefined,
    page: Math.max(Math.trunc(parseNumber(parameters.get("page")) ?? 1), 1) - 1,
    isListInView: parameters.has("in_view"),
    selection: kind && { kind, id, year: parseNumber(parameters.get("select_year")) },
    position: Number.isFinite(zoom + lat + lon) ? { zoom, lat, lon } : undefined,
  };
}

/** Returns the fragment of a view, with the leading #. */
export function formatFragment(view) {
  const { selection, position: { zoom, lat, lon } } = view;
  const entries = Object.entries({
    year: view.year,
    mode: view.mode,
    before: view.swipeYear,
    swipe: view.swipeYear && view.swipeFraction.toFixed(3),
    hide: view.hiddenStatuses.join(","),
    regions: view.regionSet,
    list: view.list,
    sort: view.list && view.sort,
    page: view.list && view.page > 0 && view.page + 1,
    in_view: view.list && view.isListInView && 1,
    select: selection && `${selection.kind}:${selection.id}`,
    select_year: selection?.year !== view.year && selection?.year,
    at: `${zoom}/${lat.toFixed(6)}/${lon.toFixed(6)}`,
  });
  const query = new URLSearchParams(entries.filter(([, value]) => value)).toString();
  return `#${query.replace(/%2[CF]|%3A/g, decodeURIComponent)}`;
}

/** Returns the fragment if `text` is a link to any solarscale map. */
export function findFragment(text) {
  return /#(?:\S*&)?(?:year|at|select)=\S+/.exec(text)?.[0];
}
