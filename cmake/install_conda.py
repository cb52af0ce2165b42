"""Installs a package of conda-forge's without conda: install_conda.py SPEC PREFIX DOWNLOADS."""

import asyncio
import os
import sys
from pathlib import Path

import rattler


async def install(spec: str, prefix: Path, downloads: Path) -> None:
    records = await rattler.solve(
        ["conda-forge"],
        [spec],
        gateway=rattler.Gateway(cache_dir=downloads),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, cache_dir=downloads)


if __name__ == "__main__":
    asyncio.run(install(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])))
    # rattler's threads can crash an interpreter that shuts down under them, on a busy machine.
    os._exit(0)
