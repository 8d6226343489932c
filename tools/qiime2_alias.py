"""Test environments only: lets `import qiime2` reach PyPI's rachis, which ships no such module."""

import importlib
import importlib.util
import sys

import rachis


class _Alias:
    def find_spec(self, name, path=None, target=None):
        if name.startswith("qiime2."):
            return importlib.util.spec_from_loader(name, self)

    def create_module(self, spec):
        return None

    def exec_module(self, module):
        name = module.__name__
        sys.modules[name] = importlib.import_module("rachis" + name.removeprefix("qiime2"))


sys.meta_path.insert(0, _Alias())
sys.modules["qiime2"] = rachis
