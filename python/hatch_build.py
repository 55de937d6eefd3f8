"""Builds libgfqlc into the wheel. That takes Go and a C compiler, which the wheel's users do not need."""

import os
import platform
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


def platform_tag() -> str:
    libc, version = platform.libc_ver()
    if libc == "glibc":  # the library links nothing else
        return f"manylinux_{version.replace('.', '_')}_{platform.machine()}"
    return sysconfig.get_platform().replace("-", "_").replace(".", "_")


class LibraryHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        repository = Path(self.root).parent
        if sys.platform == "win32":
            raise RuntimeError("the package gfqlc does not build on Windows; use WSL")
        if not (repository / "cmd/libgfqlc").is_dir() or not shutil.which("go"):
            raise RuntimeError("building gfqlc takes its whole repository, Go and a C compiler; a wheel needs none")
        self.scratch = tempfile.TemporaryDirectory()
        # An editable install reads the package where its source is.
        library = Path(Path(self.root, "src/gfqlc") if version == "editable" else self.scratch.name, "libgfqlc.so")
        command = ["go", "build", "-buildmode=c-shared", "-trimpath", "-buildvcs=false", "-ldflags=-s -w"]
        environment = os.environ | {"CGO_ENABLED": "1"}
        subprocess.run([*command, "-o", library, "./cmd/libgfqlc"], cwd=repository, env=environment, check=True)
        library.with_suffix(".h").unlink()
        if version != "editable":
            build_data["force_include"][str(library)] = "gfqlc/libgfqlc.so"
        build_data["force_include"][str(repository / "cmd/libgfqlc/gfqlc.h")] = "gfqlc/gfqlc.h"
        build_data["extra_metadata"][str(repository / "LICENSE")] = "LICENSE"
        # It is loaded by ctypes, so one wheel serves every version of Python.
        build_data.update(pure_python=False, tag=f"py3-none-{platform_tag()}")

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.scratch.cleanup()
