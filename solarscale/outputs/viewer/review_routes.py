"""The HTTP routes of the review mode."""

from http import HTTPStatus
from typing import Any

from flask import Blueprint, request

from solarscale.analysis.review.conflicts import StaleAnnotationError
from solarscale.analysis.review_commands import review_queue, review_sample
from solarscale.core.fingerprint import compute_fingerprint
from solarscale.core.locations import redact_url
from solarscale.outputs.viewer.atlas_state import AtlasState


def create_review_blueprint(state: AtlasState) -> Blueprint:
    """Create the routes. The application converts their results and errors to JSON."""
    blueprint = Blueprint("review", __name__)

    @blueprint.get("/review/storage-key")
    def get_storage_key() -> dict[str, str]:
        return {"key": compute_fingerprint(redact_url(state.atlas.root.location))}

    @blueprint.get("/<int:year>/review")
    def get_review_state(year: int) -> dict[str, Any]:
        return state.get_layers(year).review_service.read_state()

    @blueprint.post("/<int:year>/review/lease")
    def lease_item(year: int) -> dict[str, Any]:
        return state.get_layers(year).review_service.lease_item(request.get_json())

    @blueprint.post("/<int:year>/review/release")
    def release_lease(year: int) -> dict[str, Any]:
        state.get_layers(year).review_service.release_lease(request.get_json())
        return {}

    @blueprint.post("/<int:year>/review")
    def create_sample(year: int) -> dict[str, Any]:
        if get_review_state(year)["sample"] is None:
            review_sample(state.atlas.root.location, year=year)
        return get_review_state(year)

    @blueprint.post("/<int:year>/review/queue")
    def create_queue(year: int) -> dict[str, Any]:
        state.get_layers(year)
        review_queue(state.atlas.root.location, year=year)
        return {}

    @blueprint.post("/<int:year>/annotations")
    def create_annotation(year: int) -> tuple[dict[str, Any], HTTPStatus]:
        service = state.get_layers(year).review_service
        try:
            return {"overwritten": service.add_annotation(request.get_json())}, HTTPStatus.OK
        except StaleAnnotationError as error:
            return {"error": str(error), "conflicts": error.conflicts}, HTTPStatus.CONFLICT
        except TimeoutError as error:
            return {"error": str(error)}, HTTPStatus.SERVICE_UNAVAILABLE

    return blueprint
