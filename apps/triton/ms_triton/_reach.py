"""Says where Triton compiles without `ms`."""

import os
import sys
import warnings
from importlib.abc import MetaPathFinder

import triton

# The back end that we subclass, and the IR that it makes, change with each of Triton's minor versions.
SERVED_VERSION = "3.6"
INDUCTOR_POOL = "torch._inductor.async_compile"


class FallbackWarning(RuntimeWarning):
    """A kernel has Triton's own code, because `ms` failed or cannot reach it."""


def serves_this_triton() -> bool:
    if triton.__version__.split(".")[:2] == SERVED_VERSION.split("."):
        return True
    message = f"ms_triton serves Triton {SERVED_VERSION}, so the kernels of {triton.__version__} keep Triton's code"
    warnings.warn(message, FallbackWarning, stacklevel=3)
    return False


def warn_of_inductor() -> None:
    threads = getattr(sys.modules.get("torch._inductor.config"), "compile_threads", None)
    if str(threads or os.environ.get("TORCHINDUCTOR_COMPILE_THREADS")) != "1":
        warnings.warn(
            "ms_triton does not reach the processes in which PyTorch's Inductor compiles, so its kernels keep "
            "Triton's code; set TORCHINDUCTOR_COMPILE_THREADS=1 to have it compile in this one",
            FallbackWarning,
            stacklevel=1,
        )


class InductorWatch(MetaPathFinder):
    """Finds no module. It is asked first, and so hears when `torch.compile` loads Inductor."""

    def find_spec(self, name: str, *_: object, **__: object) -> None:
        if name == INDUCTOR_POOL:
            warn_of_inductor()


def watch_inductor() -> None:
    if INDUCTOR_POOL in sys.modules:
        warn_of_inductor()
    else:
        sys.meta_path.insert(0, InductorWatch())


def stop_watching() -> None:
    sys.meta_path[:] = [finder for finder in sys.meta_path if not isinstance(finder, InductorWatch)]
