"""A picture that looks like the rubric author's."""

from functools import lru_cache
from io import BytesIO
from pathlib import Path
from statistics import covariance, fmean
from typing import Annotated, ClassVar

from pydantic import AfterValidator, Field

from gta_grader.checks.base import RULES_VERSION
from gta_grader.checks.each_file import FileCheck, Sighting
from gta_grader.checks.fields import Figure, RubricFile, digest_of
from gta_grader.checks.references import open_reference, trial_library
from gta_grader.evidence import Evidence, Exhibit, Library, Picture
from gta_grader.model import CannotGrade

_SIDE = 64
# Keeps two plain pictures of nearly one colour alike.
_STEADYING = 20


def _picture(path: Path, library: Library) -> Picture:
    with open_reference(path, library) as reference:
        if not (pictures := reference.pictures(1)):
            raise CannotGrade("shows no picture")
        return pictures[0]


def _is_picture(path: Path) -> Path:
    _try_reference(path, digest_of([path]))
    return path


# `content` keys the cache: the tasks of a suite often share one reference.
@lru_cache(maxsize=256)
def _try_reference(path: Path, content: str) -> None:
    with trial_library() as library:
        _picture(path, library)


class ImageSimilarity(FileCheck):
    reads_text: ClassVar[bool] = False

    reference: Annotated[RubricFile, AfterValidator(_is_picture)]
    min: Annotated[Figure, Field(gt=0, le=1)] = 0.9

    @property
    def expected(self) -> str:
        return f"a similarity to {self.reference.name} of at least {self.min:g}"

    def fingerprint(self) -> str:
        return RULES_VERSION + digest_of([self.reference])

    def inspect(self, exhibit: Exhibit, evidence: Evidence) -> Sighting:
        if not (pictures := exhibit.pictures(1)):
            return Sighting(False, "shows no picture")
        likeness = round(_concordance(_samples(_picture(self.reference, evidence.library)), _samples(pictures[0])), 3)
        return Sighting(likeness >= self.min, f"a similarity of {likeness:g}", pictures[0].location or None, True)


def _samples(picture: Picture) -> bytes:
    from PIL import Image

    with Image.open(BytesIO(picture.data)) as image:
        return image.convert("RGB").resize((_SIDE, _SIDE), Image.Resampling.BOX).tobytes()


def _concordance(first: bytes, second: bytes) -> float:
    """Lin's concordance correlation. Unlike a mean difference, it gives nothing for a shared white background."""
    spread = covariance(first, first) + covariance(second, second) + (fmean(first) - fmean(second)) ** 2
    return max((2 * covariance(first, second) + _STEADYING) / (spread + _STEADYING), 0)
