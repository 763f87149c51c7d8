// Conversions between Leaflet's bounds and the server's: west, south, east and north.

const MAX_FIT_ZOOM = 20;
const FIT_PADDING_PX = 32;

export function toLatLngBounds([west, south, east, north]) {
  return L.latLngBounds([south, west], [north, east]);
}

export function fitMap(map, bounds) {
  const padding = [FIT_PADDING_PX, FIT_PADDING_PX];
  map.fitBounds(toLatLngBounds(bounds), { padding, maxZoom: MAX_FIT_ZOOM, animate: false });
}

/** Returns the map's bounds, extended on each side by the fraction `padding`, as a query value. */
export function formatViewBounds(map, padding = 0) {
  return map.getBounds().pad(padding).toBBoxString();
}
