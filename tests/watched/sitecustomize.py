"""On PYTHONPATH, this notes every forward pass of a run in passes.txt, from outside the product.

If the file kill_at holds a number, the whole run is killed as that many passes have begun.
"""

import importlib.util
import os
import signal
import sys
from pathlib import Path


def watch(extractor):
    plain = extractor.forward

    def noted(self, *arguments):
        with Path("passes.txt").open("a") as file:
            print(Path(self.network.name.removeprefix("in ")).name, file=file)
        begun = len(Path("passes.txt").read_text().split())
        if Path("kill_at").exists() and begun >= int(Path("kill_at").read_text()):
            os.killpg(int(Path("process_group").read_text()), signal.SIGKILL)
            os.kill(os.getpid(), signal.SIGKILL)
        return plain(self, *arguments)

    extractor.forward = noted


class AfterImport:
    def find_spec(self, name, *_):
        if name == "grammetry.models.extractor":
            sys.meta_path.remove(self)
            spec = importlib.util.find_spec(name)
            load = spec.loader.exec_module
            spec.loader.exec_module = lambda module: (load(module), watch(module.Extractor))
            return spec
        return None


sys.meta_path.insert(0, AfterImport())
