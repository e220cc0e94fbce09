from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

from PIL import Image, ImageDraw, ImageFont

from gta_grader.evidence import Source


def saved(document, path):
    document.save(path)
    return Source(path, path.name)


def patched(source, changes):
    """Rewrites parts. A change is the new text, or a function of the old."""
    with ZipFile(source.path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    for name, change in changes.items():
        parts[name] = (change(parts[name].decode()) if callable(change) else change).encode()
    with ZipFile(source.path, "w", ZIP_DEFLATED) as archive:
        for name, data in parts.items():
            archive.writestr(name, data)
    return source


def linked(link_id, kind, target, mode="Internal"):
    """A change that adds a relationship."""
    kind = f"http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}"
    link = f'<Relationship Id="{link_id}" Type="{kind}" Target="{target}" TargetMode="{mode}"/>'
    return lambda links: links.replace("</Relationships>", link + "</Relationships>")


def picture(text="", colour="white"):
    image = Image.new("RGB", (700, 160), colour)
    ImageDraw.Draw(image).text((30, 50), text, fill="black", font=ImageFont.load_default(48))
    image.save(data := BytesIO(), "PNG")
    return BytesIO(data.getvalue())


def by_place(passages):
    places = {}
    for passage in passages:
        places[passage.location] = "\n".join(filter(None, (places.get(passage.location), passage.text)))
    return places


def hidden_text(document):
    return "\n".join(passage.text for passage in document.hidden)
