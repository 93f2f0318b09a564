import io

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageDraw

from sta_explorer.tables import limits
from sta_explorer.tables.encoders import pictures
from sta_explorer.tables.encoders.pictures import describe_picture
from sta_explorer.tables.errors import InputError


def encoded(picture, form="PNG", **options):
    file = io.BytesIO()
    picture.save(file, form, **options)
    return file.getvalue()


def features(picture, form="PNG", **options):
    return describe_picture(encoded(picture, form, **options))[0].iloc[0]


def thumbnail(content):
    return Image.open(io.BytesIO(describe_picture(content)[1]))


def drawn(shape, box, backdrop="white"):
    picture = Image.new("RGBA", (64, 64), backdrop)
    getattr(ImageDraw.Draw(picture), shape)(box, fill="red")
    return picture


def stripes(period):
    column = np.where(np.arange(64) % period < period // 2, 0, 255).astype(np.uint8)
    return Image.fromarray(np.tile(column[:, None], 64))


def test_there_are_as_many_features_of_each_kind_as_in_the_paper():
    kinds = pictures.COLOUR, pictures.EDGE, pictures.SHAPE, pictures.TEXTURE
    assert [len(kind) for kind in kinds] == [21, 19, 7, 20]
    assert features(stripes(8)).index.nunique() == 67


def test_colour_and_shape_are_those_of_the_subject():
    bar = features(drawn("rectangle", (8, 24, 55, 39)))
    assert bar[["red share", "white share", "box filling", "solidity"]].tolist() == [1, 0, 1, 1]
    assert bar[["area", "wideness"]].tolist() == [48 * 16 / 64**2, 0.75]
    assert features(drawn("ellipse", (8, 8, 55, 55)))["roundness"] > 0.85 > bar["roundness"]
    arrow = features(drawn("polygon", [(8, 8), (55, 31.5), (8, 55)]))
    assert arrow["top-bottom symmetry"] > 0.9 > 0.6 > arrow["left-right symmetry"]


def test_edges_have_a_direction_and_a_place():
    assert features(stripes(16))["edges at 0°"] == 1
    assert features(stripes(16).rotate(90))["edges at 90°"] == 1
    assert features(drawn("polygon", [(0, 63), (63, 0), (63, 63)]))["edges at 45°"] > 0.9
    corner = features(drawn("rectangle", (48, 4, 58, 14)))
    places = corner[[f"edges {region}" for region in pictures.REGIONS]]
    assert places[places > 0].index.tolist() == ["edges top right"]


def test_texture_tells_fine_stripes_from_coarse():
    fine, coarse = features(stripes(4)), features(stripes(8))
    assert fine["fine contrast"] > coarse["fine contrast"]
    assert fine["coarse contrast"] == 0 < coarse["coarse contrast"]


@pytest.mark.parametrize("size", [(1, 1), (3000, 1), (2, 500)])
@pytest.mark.parametrize("colour", [(0, 0, 0, 0), "black", "white"])
def test_a_blank_or_thin_picture_has_finite_features(size, colour):
    assert np.isfinite(features(Image.new("RGBA", size, colour))).all()


@pytest.mark.parametrize(
    ("mode", "form"),
    [("RGB", "PNG"), ("P", "PNG"), ("RGB", "WEBP"), ("RGB", "JPEG"), ("CMYK", "JPEG")],
)
def test_each_format_and_mode_keeps_its_colour(mode, form):
    assert features(Image.new("RGB", (300, 200), "blue").convert(mode), form)["blue share"] == 1


@pytest.mark.parametrize(("mode", "form"), [("RGBA", "PNG"), ("P", "PNG"), ("RGBA", "WEBP")])
def test_colour_under_transparency_is_not_seen(mode, form):
    box = 8, 24, 55, 39
    hidden = drawn("rectangle", box, (0, 255, 0, 0)).convert(mode)
    found = features(hidden, form, lossless=True, exact=True)
    assert found.tolist() == pytest.approx(features(drawn("rectangle", box)).tolist(), abs=0.02)


def test_sixteen_bit_grey_is_scaled_and_not_clipped():
    picture = Image.fromarray(np.full((20, 30), 2**15, np.uint16))
    assert features(picture)["brightness"] == pytest.approx(0.5, abs=0.01)


@pytest.mark.parametrize("form", ["JPEG", "PNG", "WEBP"])
def test_a_camera_rotation_is_applied_and_the_metadata_dropped(form):
    stored = Image.new("RGB", (400, 200), "blue")
    stored.paste("red", (0, 0, 200, 200))
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation], exif[ExifTags.Base.Artist] = 6, "Somebody"
    small = thumbnail(encoded(stored, form, exif=exif))
    assert small.size == (32, 64)
    assert small.getpixel((16, 5)) == pytest.approx((255, 0, 0, 255), abs=8)
    assert not small.getexif()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "not a PNG, JPEG or WebP"),
        (encoded(stripes(4), "GIF"), "not a PNG, JPEG or WebP"),
        (encoded(stripes(4), "JPEG")[:-100], "damaged or cut short"),
        (encoded(Image.new("1", (8001, 8000))), "limit of 64,000,000 pixels"),
    ],
    ids=["empty", "gif", "cut", "huge"],
)
def test_a_bad_picture_says_why(content, message):
    with pytest.raises(InputError, match=message):
        describe_picture(content)


def test_a_picture_file_has_a_size_limit(monkeypatch):
    monkeypatch.setattr(limits, "MAX_PICTURE_BYTES", 20)
    with pytest.raises(InputError, match="over the limit"):
        describe_picture(encoded(stripes(4)))
