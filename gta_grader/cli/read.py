"""`gta-grader read`"""

import argparse

from gta_grader.cli.output import DONE, AddParser, show, show_json


def declare(add_parser: AddParser) -> argparse.ArgumentParser:
    parser = add_parser("read", help="show what judges see of files", description="Shows what judges see of files.")
    parser.add_argument("files", metavar="FILE", nargs="+", help="a file, or a folder of files")
    parser.add_argument("--json", action="store_true", help="a line for each file: {file, kind, text, hidden, error}")
    return parser


def execute(options: argparse.Namespace) -> int:
    from gta_grader.api.reading import read

    for reading in read(options.files):
        if options.json:
            show_json(reading)
            continue
        facts = ", ".join([reading.kind, *(f"{name}: {value}" for name, value in reading.properties.items())])
        show(f"==> {reading.file} ({facts})")
        show(f"[error] {reading.error}" if reading.error else reading.text)
        for label, texts in (("not read", reading.gaps), ("hidden", reading.hidden)):
            for text in texts:
                show(f"[{label}] {text}")
    return DONE
