"""Says where Triton compiles without `ms`."""

import importlib
import os
import sys
import warnings
from importlib.abc import MetaPathFinder

import triton

# The IR, and how Triton compiles it, change with each minor version. Of any other, only the assembly is tuned.
IR_VERSION = "3.6"
INDUCTOR_POOL = "torch._inductor.async_compile"


class FallbackWarning(RuntimeWarning):
    """A kernel has Triton's own code, because `ms` failed or cannot reach it."""


def trusts_ir() -> bool:
    return str(triton.__version__).split(".")[:2] == IR_VERSION.split(".")


def can_serve() -> bool:
    """Whether this Triton has what the back end builds on."""
    try:
        importlib.import_module(f"{__package__}._backend")
    except ImportError as error:
        message = f"ms_triton cannot serve Triton {triton.__version__}, so its kernels keep Triton's code: {error}"
        warnings.warn(message, FallbackWarning, stacklevel=3)
        return False
    return True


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
