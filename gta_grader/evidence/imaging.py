"""Any picture, made ready for a judge."""

from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO

from PIL import Image, ImageOps, ImageStat, UnidentifiedImageError

from gta_grader.evidence import limits
from gta_grader.evidence.document import Picture
from gta_grader.model import BrokenDeliverable

LONGEST_SIDE = 1_600
EXIF_ORIENTATION = 0x0112
# Past this a PNG is a photograph, which JPEG stores in a fraction of the space.
_PNG_BYTES = 400_000
_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF", "ICO", "AVIF")

Image.MAX_IMAGE_PIXELS = None  # limits.PIXELS takes its place.


def to_picture(data: bytes, location: str) -> Picture:
    """Raises BrokenDeliverable if the data is no picture."""
    with open_image(data) as image:
        return picture_of(as_seen(image, LONGEST_SIDE), location, photograph=image.format in ("JPEG", "MPO"))


@contextmanager
def open_image(data: bytes) -> Iterator[Image.Image]:
    """Pixels are decoded on first use, so damage found within the block is reported too."""
    try:
        with Image.open(BytesIO(data), formats=_FORMATS) as image:
            limits.check(image.width * image.height, limits.PIXELS, "pixels")
            yield image
    except UnidentifiedImageError:
        raise BrokenDeliverable("the picture is damaged or in no known format") from None
    except (OSError, SyntaxError, EOFError) as error:
        if getattr(error, "errno", None) or "out of memory" in str(error):  # Pillow's own OSErrors have no number.
            raise
        raise BrokenDeliverable(f"the picture is damaged: {error}") from None


def as_seen(image: Image.Image, longest_side: int, *, grey: bool = False) -> Image.Image:
    """An upright, opaque copy that fits the size, in RGB or grey."""
    image.draft(None, (longest_side, longest_side))
    if image.getexif().get(EXIF_ORIENTATION, 1) != 1:
        image = ImageOps.exif_transpose(image)
    if image.mode.startswith("I;16"):  # convert() would clip these, not scale them.
        image = image.convert("I").point(lambda level: level / 256)
    # Plotting libraries save a channel of transparency that they do not use.
    is_clear = image.getchannel("A").getextrema() != (255, 255) if image.mode == "RGBA" else image.has_transparency_data
    mode = "L" if grey else "RGB"
    image = image.convert("RGBA" if is_clear else mode)
    image.thumbnail((longest_side, longest_side))
    return _flatten(image, mode) if is_clear else image


def _flatten(image: Image.Image, mode: str) -> Image.Image:
    alpha = image.getchannel("A")
    # A white logo on nothing was made for a dark page.
    all_white = alpha.getbbox() and ImageStat.Stat(image.convert("L"), alpha).mean[0] > 250
    ground = Image.new(mode, image.size, "dimgray" if all_white else "white")
    ground.paste(image, mask=alpha)
    return ground


def picture_of(image: Image.Image, location: str, *, photograph: bool = False) -> Picture:
    """Encodes an RGB image that is already of the right size. Its metadata stays behind."""
    image.info.clear()
    if not photograph:
        image.save(png := BytesIO(), "PNG", compress_level=3)
        if png.tell() <= _PNG_BYTES:
            return Picture(location, "image/png", png.getvalue())
    image.save(jpeg := BytesIO(), "JPEG", quality=85)
    return Picture(location, "image/jpeg", jpeg.getvalue())
