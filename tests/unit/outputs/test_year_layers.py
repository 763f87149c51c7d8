"""The text of the errors that the viewer's page shows."""

from solarscale.atlas.manifest import Manifest
from solarscale.atlas.store import Atlas
from solarscale.core.errors import InputError, Message, Parameter
from solarscale.core.storage import StoragePrefix
from solarscale.outputs.viewer.year_layers import redact_error, render_for_page


def test_redact_error_removes_signature_and_keeps_parameters():
    error = InputError("Cannot read maps/a.tif?sig=secret with ", Parameter("crs"))
    assert redact_error(error).parts == ("Cannot read maps/a.tif with ", Parameter("crs"))


def test_render_for_page_spells_parameters_as_options(tmp_path):
    message = Message(Parameter("imagery", "2024=SOURCE"), " or ", Parameter("accept_gaps", True))
    atlas = Atlas(StoragePrefix.from_location(tmp_path), Manifest())
    assert render_for_page(message, atlas) == "--imagery 2024=SOURCE or --accept-gaps"
