"""A hash of a function that covers all the code and data that it can reach."""

import dis
import hashlib
import pickle
import site
import sys
import sysconfig
from collections.abc import Iterator
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import CodeType, FunctionType, MappingProxyType, ModuleType, SimpleNamespace

_LIBRARY_FOLDERS = [
    sysconfig.get_path("stdlib"),
    *site.getsitepackages(),
    site.getusersitepackages(),
]


def fingerprint(value: object) -> str:
    """The same in every process, and wherever in a notebook the code stands."""
    digest = hashlib.sha256()
    _Describer(SimpleNamespace(write=digest.update), protocol=5).dump(value)
    return digest.hexdigest()


def _is_library(name: str) -> bool:
    module = sys.modules.get(name)
    if name == "__main__" or module is None:
        return False
    file = getattr(module, "__file__", None)
    return file is None or any(Path(file).is_relative_to(folder) for folder in _LIBRARY_FOLDERS)


def _version(module: str) -> str:
    return str(getattr(sys.modules[module.partition(".")[0]], "__version__", sys.version_info[:2]))


def _names(code: CodeType, *operations: str) -> Iterator[str]:
    yield from (step.argval for step in dis.get_instructions(code) if step.opname in operations)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant, *operations)


def _reached(function: FunctionType) -> dict[str, object]:
    """The global variables that a function reads, and the modules that it imports."""
    code, scope = function.__code__, function.__globals__
    read = {name: scope[name] for name in _names(code, "LOAD_GLOBAL", "LOAD_NAME") if name in scope}
    imports = [
        name for name in _names(code, "IMPORT_NAME") if name and find_spec(name.partition(".")[0])
    ]
    return read | {f"import {name}": import_module(name) for name in imports}


def _members(owner: type | ModuleType) -> dict[str, object]:
    """Its attributes, without those that Python keeps for itself."""
    return {
        name: member
        for name, member in vars(owner).items()
        if isinstance(member, FunctionType) or not name.startswith(("__", "_abc_"))
    }


class _Describer(pickle.Pickler):
    """Pickle names a function. This writes out its content, unless a library's version fixes it."""

    def __init__(self, file: SimpleNamespace, protocol: int) -> None:
        super().__init__(file, protocol)
        self.seen: dict[object, int] = {}

    def persistent_id(self, value: object) -> object:
        match value:
            case FunctionType() | type() | ModuleType():
                return self._definition(value)
            case CodeType():
                signature = value.co_argcount, value.co_kwonlyargcount, value.co_varnames
                return signature, value.co_code, value.co_consts, value.co_names
            case str():  # Pickle would also record which equal strings are one object.
                return value.encode(errors="surrogatepass")
            case set() | frozenset():
                return sorted(map(fingerprint, value))
            case MappingProxyType():
                return dict(value)
            case property():
                return value.fget, value.fset
            case Path() if value.is_file():
                return str(value), value.read_bytes()
            case Path() if value.is_dir():
                return str(value), sorted(value.iterdir())
            case object(__wrapped__=function):  # A static method, or a function with a cache.
                return type(value), function
        if "torch" in sys.modules and isinstance(value, sys.modules["torch"].Tensor):
            return "tensor", value.numpy(force=True)  # Its pickle holds a memory address.
        return None

    def _definition(self, value: FunctionType | type | ModuleType) -> object:
        if value in self.seen:
            return [self.seen[value]]
        self.seen[value] = len(self.seen)
        home = value.__name__ if isinstance(value, ModuleType) else value.__module__ or "builtins"
        name = getattr(value, "__qualname__", "")
        if _is_library(home) and "<locals>" not in name:
            return home, name, _version(home)
        if not isinstance(value, FunctionType):
            return name, getattr(value, "__bases__", ()), _members(value)
        closure = [cell.cell_contents for cell in value.__closure__ or ()]
        return value.__code__, value.__defaults__, value.__kwdefaults__, closure, _reached(value)
