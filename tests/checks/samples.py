from io import BytesIO

from docx import Document
from PIL import Image, ImageDraw


def saved(document):
    document.save(data := BytesIO())
    return data.getvalue()


def docx(*paragraphs):
    document = Document()
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    return saved(document)


def chart(heights, size=(400, 300), form="PNG"):
    image = Image.new("RGB", (400, 300), "white")
    for index, height in enumerate(heights):
        ImageDraw.Draw(image).rectangle((40 + index * 110, 300 - height, 100 + index * 110, 300), "navy")
    image.resize(size).save(data := BytesIO(), form)
    return data.getvalue()
