import json
from io import BytesIO

from PIL import Image


def has(word, **more):
    """A leaf that passes if the work holds its id."""
    return {"id": word, "requirement": f"It says {word}.", "check": {"type": "contains", "text": word}, **more}


def judged(name, **more):
    """A leaf that stays ungraded with no judge."""
    return {"id": name, "requirement": f"The {name} is sound.", **more}


def group(name, *parts, **more):
    return {"id": name, "requirement": f"Part {name}.", "checkpoints": list(parts), **more}


def png(colour):
    Image.new("RGB", (60, 40), colour).save(data := BytesIO(), "PNG")
    return data.getvalue()


def pdf(*pages):
    """A line of text on each page."""
    kids = " ".join(f"{4 + 2 * place} 0 R" for place in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]/MediaBox[0 0 400 100]/Resources<</Font<</F 3 0 R>>>>>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    for text in pages:
        drawing = f"BT /F 12 Tf 20 50 Td ({text}) Tj ET"
        objects.append(f"<</Type/Page/Parent 2 0 R/Contents {len(objects) + 2} 0 R>>")
        objects.append(f"<</Length {len(drawing)}>>stream\n{drawing}\nendstream")
    body = "".join(f"{number} 0 obj\n{one}\nendobj\n" for number, one in enumerate(objects, start=1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R>>\n%%EOF".encode()


def web_trace(actions, search=None):
    """The web agent's trace. `actions` are (tool, text, error)."""
    records = [{"type": "operator", "format": 1}]
    for tool, text, error in actions:
        records += [{"type": "action", "tool": tool, "arguments": {"text": text}}, {"type": "effect", "error": error}]
    records.append({"type": "end", "answer": "Done.", "search": search or {"branches": [{"id": 0}]}})
    return "\n".join(map(json.dumps, records))
