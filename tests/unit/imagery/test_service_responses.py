"""The image types that services return are decoded to RGBA."""

import io

import numpy as np
import pytest
from PIL import Image, ImageDraw

from solarscale.imagery.readers.service import _is_blank
from solarscale.imagery.services.responses import ImageSizeError, decode_image

SHAPE = (16, 16)


def encode_image(image, image_format="PNG", **options):
    output = io.BytesIO()
    image.save(output, image_format, **options)
    return output.getvalue()


@pytest.mark.parametrize(
    ("mode", "image_format", "options"),
    [
        ("RGBA", "WEBP", {"lossless": True, "exact": True}),
        ("RGBA", "TIFF", {}),
        ("RGB", "PNG", {"transparency": (0, 0, 0)}),
        ("P", "PNG", {}),
        ("LA", "PNG", {}),
        ("L", "PNG", {}),
    ],
)
def test_image_is_decoded(mode, image_format, options):
    image = Image.new("RGBA", SHAPE)
    image.paste((0, 90, 200, 255), (0, 0, 8, 16))
    body = encode_image(image.convert(mode), image_format, **options)
    expected = np.asarray(Image.open(io.BytesIO(body)).convert("RGBA"))
    assert np.array_equal(decode_image(body, SHAPE).transpose(1, 2, 0), expected)


def test_only_a_placeholder_may_have_another_size():
    assert not decode_image(encode_image(Image.new("L", (1, 1), 9), "GIF"), SHAPE).any()
    assert not decode_image(encode_image(Image.new("RGBA", (8, 8))), SHAPE).any()
    with pytest.raises(ImageSizeError, match="8 x 8 px"):
        decode_image(encode_image(Image.new("RGB", (8, 8))), SHAPE)


@pytest.mark.parametrize(("color", "is_blank"), [("white", True), ("navy", False)])
def test_gray_notice_is_blank(color, is_blank):
    image = Image.new("RGB", (256, 256), (204, 204, 204))
    ImageDraw.Draw(image).text((20, 120), "No imagery at this level", color, font_size=18)
    assert _is_blank(decode_image(encode_image(image, "JPEG"), None)[:3]) == is_blank
