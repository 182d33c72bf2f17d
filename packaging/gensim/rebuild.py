"""A build backend that compiles gensim's own release for this Python.

gensim 4.4.0 has no wheel for Python 3.14, and the C in its source archive comes from a Cython too old for it. Its other
wheels hold newer C. Once it has a wheel, depend on plain `gensim` and delete this folder.
"""

import subprocess
import sys
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

VERSION = "4.4.0"


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    with TemporaryDirectory() as work:
        download = "download", f"gensim=={VERSION}", f"--dest={work}"
        _pip(*download, "--no-binary=gensim")
        _pip(*download, "--python-version=3.13", "--platform=manylinux_2_28_x86_64")
        source = Path(work, f"gensim-{VERSION}")
        with tarfile.open(f"{source}.tar.gz") as archive, ZipFile(_wheel_in(work)) as wheel:
            archive.extractall(work)
            wheel.extractall(source, [name for name in wheel.namelist() if name.endswith((".c", ".cpp"))])
        _pip("wheel", str(source), f"--wheel-dir={wheel_directory}")
    return _wheel_in(wheel_directory).name


def _pip(*arguments: str) -> None:
    subprocess.run([sys.executable, "-m", "pip", *arguments, "--no-deps", "--no-build-isolation"], check=True)


def _wheel_in(folder: str) -> Path:
    return next(Path(folder).glob("gensim-*.whl"))
