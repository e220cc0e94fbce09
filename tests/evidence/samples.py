"""Builds small files of each format."""

import subprocess
import zipfile
from io import BytesIO

from PIL import Image, ImageDraw, ImageFont


def words_of(passages):
    return " ".join(" ".join(passage.text for passage in passages).split())


def notes_of(document):
    return "\n".join(passage.notes for passage in document.passages)


def encoded(image, kind="PNG", **options):
    image.save(data := BytesIO(), kind, **options)
    return data.getvalue()


def poster(text, size=(700, 160)):
    image = Image.new("RGB", size, "white")
    ImageDraw.Draw(image).text((40, 50), text, fill="black", font=ImageFont.load_default(44))
    return image


def zipped(files):
    with zipfile.ZipFile(data := BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def say(text, x=72, y=700, size=12, before="", font="F"):
    """PDF drawing commands for one line of text."""
    return f"q {before} BT /{font} {size} Tf {x} {y} Td ({text}) Tj ET Q\n"


def pdf(*pages, entries="", catalog="", objects=()):
    """`entries` go into each page, and `objects` are numbered from 3."""
    fonts = "".join(
        f"/{name} << /Type /Font /Subtype /Type1 /BaseFont /{font} >>"
        for name, font in (("F", "Helvetica"), ("B", "Helvetica-Bold"))
    )
    first = 3 + len(objects)
    kids = " ".join(f"{first + 2 * index} 0 R" for index in range(len(pages)))
    bodies = [f"<< /Type /Catalog /Pages 2 0 R {catalog} >>", f"<< /Type /Pages /Count {len(pages)} /Kids [{kids}] >>"]
    bodies += objects
    for content in pages:
        page = f"/Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Resources << /Font << {fonts} >> >> {entries}"
        bodies += [
            f"<< {page} /Contents {len(bodies) + 2} 0 R >>",
            f"<< /Length {len(content)} >>\nstream\n{content}\nendstream",
        ]
    data, offsets = "%PDF-1.7\n", ""
    for number, body in enumerate(bodies, 1):
        offsets += f"{len(data):010} 00000 n \n"
        data += f"{number} 0 obj\n{body}\nendobj\n"
    size = len(bodies) + 1
    trailer = f"trailer << /Size {size} /Root 1 0 R >>\nstartxref\n{len(data)}\n%%EOF"
    return f"{data}xref\n0 {size}\n0000000000 65535 f \n{offsets}{trailer}".encode("latin-1")


def ffmpeg(target, *arguments):
    subprocess.run(["ffmpeg", "-v", "error", *map(str, arguments), target], check=True)
    return target
