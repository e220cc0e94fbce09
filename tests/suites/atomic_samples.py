"""A small GTA-Atomic dataset, and predictions for it."""

import json

import gta_grader

TOOLS = {
    "OCR": {"image": ...},
    "Calculator": {"expression": ...},
    "DrawBox": {"image": ..., "bbox": ..., "annotation": None},
    "AddText": {"image": ..., "text": ..., "color": "red"},
}
FOLDER = "/data/gta/"


def call(tool, error=None, **arguments):
    step = {
        "role": "assistant",
        "tool_calls": [{"type": "function", "function": {"name": tool, "arguments": arguments}}],
    }
    return step | ({"error": {"type": "API_ERROR", "msg": error}} if error else {})


def answer(text, **meta):
    return {"role": "assistant", "content": text} | ({"meta": meta} if meta else {})


def ocr(image):
    return call("OCR", image=f"{FOLDER}image/{image}.jpg")


def task(question, image, steps, reference):
    tools = [
        {
            "name": tool,
            "inputs": [
                {"name": name, "optional": value is not ..., "default": value if value is not ... else None}
                for name, value in inputs.items()
            ],
        }
        for tool, inputs in TOOLS.items()
    ]
    relative = json.loads(json.dumps(steps).replace(FOLDER, ""))
    return {
        "tools": tools,
        "files": [{"type": "image", "path": f"image/{image}.jpg"}],
        "dialogs": [{"role": "user", "content": question}, *relative],
        "gt_answer": {"whitelist": [[reference]], "blacklist": None} if isinstance(reference, str) else reference,
    }


def with_results(steps):
    result = {"role": "tool", "content": [{"type": "text", "content": "done"}]}
    return [part for step in steps for part in ([step, result] if "tool_calls" in step else [step])]


def record(entry, steps=None, *, step_by_step=False):
    """What OpenCompass writes for a task of the dataset. With no steps, the reference ones are replayed."""
    asked, *gold = json.loads(json.dumps(entry["dialogs"]).replace('"image/', f'"{FOLDER}image/'))
    steps = gold if steps is None else steps
    if step_by_step:
        return {"gold": gold, "prediction": steps, "origin_prompt": [[asked, *gold[:end]] for end in range(len(gold))]}
    return {"gold": [with_results(gold)], "prediction": [with_results(steps)], "origin_prompt": [asked["content"]]}


def write(path, entries):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(dict(enumerate(entries))))
    return path


def grade(folder, tasks, *runs):
    """Each run is a path or a list of records."""
    paths = [write(folder / "run.json", run) if isinstance(run, list) else run for run in runs]
    return gta_grader.grade(write(folder / "dataset.json", tasks), paths, out=folder / "out")


def only_run(results):
    (run,) = results.runs.values()
    return run


BEER = task("What do the beers cost?", "beer", [ocr("beer"), call("Calculator", expression="3*4"), answer("12")], "12")
BOX = task(
    "Circle the cat.", "cat", [call("DrawBox", image=f"{FOLDER}image/cat.jpg", bbox="1,2"), answer("Done.")], None
)
MEME = task("Explain it.", "meme", [ocr("meme"), answer("A joke.")], ["A joke on cats.", "Cats are funny."])
# They share their question.
EQUATIONS = [task("What is x?", f"eq{x}", [ocr(f"eq{x}"), answer(f"{x}")], f"{x}") for x in range(3)]
