"""Tests of the options of `evaluate`."""

import inspect

import pytest

from solarscale.core.errors import InputError
from solarscale.evaluation.evaluate import evaluate
from solarscale.evaluation.options import EvaluateKeywords, EvaluateOptions


def test_evaluate_keywords_match_options_model():
    named_keywords = set(inspect.signature(evaluate).parameters) - {"progress", "options"}
    fields = set(EvaluateOptions.model_fields) - {"inherited_white_level"}  # Only scans set it.
    assert named_keywords | EvaluateKeywords.__optional_keys__ == fields


def test_evaluate_rejects_unknown_keyword():
    with pytest.raises(InputError, match="Did you mean 'min_confidence'"):
        evaluate(negatives="images", min_confidense=0.5)


def test_datasets_receive_imagery_options():
    options = EvaluateOptions(
        labels="/masks", images="/images", negatives="/empty", dates=2024, asset="rgb", gsd=0.1
    )
    datasets = [options.build_labeled_dataset(), *options.build_negative_datasets()]
    assert [dataset.images for dataset in datasets] == ["/images", "/empty"]
    assert {(dataset.dates, dataset.asset, dataset.gsd) for dataset in datasets} == {
        ("2024", "rgb", 0.1)
    }


@pytest.mark.parametrize(("labels", "expected"), [(None, "/area.gpkg"), ("/labels.gpkg", None)])
def test_labeled_area_restricts_negatives_only_without_labels(labels, expected):
    options = EvaluateOptions(labels=labels, negatives="/empty", labelled_area="/area.gpkg")
    assert options.build_negative_datasets()[0].labelled_area == expected
