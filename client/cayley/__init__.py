"""The library of cayleyd, which finds short paths in permutation puzzles.

Its names are loaded on first use, so that the command is ready for Ctrl-C before gRPC is imported.
"""

TYPE_CHECKING = False

if TYPE_CHECKING:
    from cayley.api import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        from importlib import import_module, util

        if name.isidentifier() and util.find_spec(f"{__name__}.{name}"):
            return import_module(f"{__name__}.{name}")
        if name[:1].isupper() or name in ("__all__", "__version__"):
            api = import_module(f"{__name__}.api")
            globals().update({it: getattr(api, it) for it in ("__all__", *api.__all__)})
        if name not in globals():
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted({*__getattr__("__all__"), *globals()})
