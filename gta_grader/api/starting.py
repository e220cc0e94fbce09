"""`init`: a starter rubric, with its input and a run."""

import os
from pathlib import Path

from gta_grader import authoring
from gta_grader.api.common import PathLike
from gta_grader.authoring.schema import schema_text
from gta_grader.model import InputError


def init(folder: PathLike = ".") -> list[Path]:
    """Returns the files that it wrote. If any of them exists, it raises InputError and writes none."""
    starter, target = Path(authoring.__file__).with_name("starter"), Path(folder).expanduser()
    files = {target / one.relative_to(starter): one.read_bytes() for one in sorted(starter.rglob("*")) if one.is_file()}
    files[target / "rubric.schema.json"] = schema_text().encode()
    if taken := [
        f"{path}: exists, so nothing was written; name another folder" for path in files if os.path.lexists(path)
    ]:
        raise InputError(*taken)
    try:
        for path in files:
            path.parent.mkdir(parents=True, exist_ok=True)
        for path, content in files.items():
            with path.open("xb") as file:
                file.write(content)
    except OSError as error:
        raise InputError(f"{error.filename or target}: {error.strerror}") from error
    return list(files)
