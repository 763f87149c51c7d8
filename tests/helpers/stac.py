"""STAC and VRT documents that describe the files of `write_tiles`."""

import json

from tests.helpers.synthetic import GRID, build_panel_frame, write_raster

_TILE_PX = 256


def build_item(href, column):
    """Return an item for the tile in `column`, acquired on June `column + 1`, 2024."""
    left = _TILE_PX * column
    footprint = build_panel_frame([(0, left, _TILE_PX, left + _TILE_PX)])
    return {
        "type": "Feature",
        "id": f"tile-{column}",
        "bbox": footprint.total_bounds.tolist(),
        "properties": {"datetime": f"2024-06-0{column + 1}T10:00:00Z"},
        "assets": {
            "rgb": {"href": href, "type": "image/tiff; application=geotiff", "roles": ["data"]},
            "thumbnail": {"href": "small.png", "type": "image/png"},
        },
    }


def write_band_item(directory, pixels, query="", **options):
    """Write an item with one file per RGB and NIR band, and a finer panchromatic asset."""
    item = build_item("", 0)
    item["assets"] = {"pan": {"href": "pan.tif", "gsd": 0.1}}
    bands = {"B2": ("blue", 2), "B3": ("green", 1), "B4": ("red", 0), "B8": ("nir", 1)}
    for key, (name, index) in bands.items():
        write_raster(directory / f"{key}.tif", pixels[..., index : index + 1], **options)
        item["assets"][key] = {
            "href": f"{key}.tif{query}",
            "gsd": 0.3,
            "eo:bands": [{"common_name": name}],
        }
    path = directory / "item.json"
    path.write_text(json.dumps(item))
    return path


def write_catalog(directory, tiles_href):
    """Write a catalog whose links form a cycle. `tiles_href` is relative to `directory/2024`."""
    item_links = [{"rel": "item", "href": f"./{column}.json"} for column in range(3)]
    documents = {
        "catalog.json": {"type": "Catalog", "links": [{"rel": "child", "href": "2024/all.json"}]},
        "2024/all.json": {
            "type": "Collection",
            "links": [*item_links, {"rel": "child", "href": "../catalog.json"}],
        },
    }
    for column in range(3):
        documents[f"2024/{column}.json"] = build_item(f"{tiles_href}/0-{column}.tif", column)
    (directory / "2024").mkdir(parents=True)
    for name, document in documents.items():
        (directory / name).write_text(json.dumps(document))
    return directory / "catalog.json"


def write_vrt(path, members, bands=(1, 2, 3)):
    """Write a VRT as gdalbuildvrt does. `members` maps tile paths to their left pixel column."""
    rectangle = f'yOff="0" xSize="{_TILE_PX}" ySize="{_TILE_PX}"'
    geotransform = ", ".join(map(str, GRID.transform.to_gdal()))
    width = max(members.values()) + _TILE_PX
    text = f'<VRTDataset rasterXSize="{width}" rasterYSize="{_TILE_PX}">'
    text += f"<SRS>{GRID.crs}</SRS><GeoTransform>{geotransform}</GeoTransform>"
    for number, band in enumerate(bands, start=1):
        text += f'<VRTRasterBand dataType="Byte" band="{number}">'
        for name, left in members.items():
            text += f"""<SimpleSource>
                <SourceFilename relativeToVRT="1">{name}</SourceFilename>
                <SourceBand>{band}</SourceBand>
                <SourceProperties RasterXSize="{_TILE_PX}" RasterYSize="{_TILE_PX}"
                    DataType="Byte" BlockXSize="128" BlockYSize="128"/>
                <SrcRect xOff="0" {rectangle}/>
                <DstRect xOff="{left}" {rectangle}/>
            </SimpleSource>"""
        text += "</VRTRasterBand>"
    path.write_text(text + "</VRTDataset>")
    return path
