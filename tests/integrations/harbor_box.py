"""A Harbor environment made with bubblewrap, for machines with no container engine. Harbor's Python imports it."""

import asyncio
import os
import shutil
import sys
from pathlib import Path

from harbor.environments.base import BaseEnvironment, ExecResult

_OWN = ("app", "logs", "solution", "tests")


class Box(BaseEnvironment):
    """The host's files, read-only, with four folders of its own and no network."""

    @staticmethod
    def type():
        return "box"

    def _validate_definition(self):
        pass

    def _here(self, path):
        return self.trial_paths.trial_dir / "box" / str(path).lstrip("/")

    async def start(self, force_build):
        for name in (*_OWN, "logs/agent", "logs/verifier", "logs/artifacts"):
            self._here(name).mkdir(parents=True, exist_ok=True)

    async def stop(self, delete):
        shutil.rmtree(self._here(""))

    async def upload_file(self, source_path, target_path):
        shutil.copy(source_path, self._here(target_path))

    async def upload_dir(self, source_dir, target_dir):
        shutil.copytree(source_dir, self._here(target_dir), dirs_exist_ok=True)

    async def download_file(self, source_path, target_path):
        shutil.copy(self._here(source_path), target_path)

    async def download_dir(self, source_dir, target_dir):
        shutil.copytree(self._here(source_dir), target_dir, symlinks=True, dirs_exist_ok=True)

    async def exec(self, command, cwd=None, env=None, timeout_sec=None, user=None):
        words = ["bwrap", "--unshare-net", "--die-with-parent", "--dev", "/dev", "--chdir", cwd or "/app"]
        for path in Path("/").iterdir():
            if path.name not in (*_OWN, "dev"):
                words += ["--ro-bind-try", path, path]
        for name in _OWN:
            words += ["--bind", self._here(name), f"/{name}"]
        variables = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}", "TMPDIR": "/logs", **(env or {})}
        pipe = asyncio.subprocess.PIPE
        child = await asyncio.create_subprocess_exec(
            *words, "bash", "-c", command, env=variables, stdout=pipe, stderr=pipe
        )
        output, errors = await child.communicate()
        return ExecResult(stdout=output.decode(), stderr=errors.decode(), return_code=child.returncode)
