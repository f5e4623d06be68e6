"""Schedules Triton's kernels for AMD GPUs with ms."""

import copy
import os
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

import triton

from . import _reach
from ._reach import FallbackWarning
from ._tuner import CANDIDATE, MOST_CANDIDATES, Tuner, default_command, default_folder

__all__ = ["FallbackWarning", "candidates", "install", "uninstall"]


def install(
    *,
    kernels: str | Iterable[str] | None = None,
    strategy: str | os.PathLike[str] | None = None,
    schedules: str | os.PathLike[str] | None = None,
    args: str | Sequence[str] = (),
    ms: str | os.PathLike[str] | Sequence[str] | None = None,
) -> None:
    """Sends each AMD kernel that Triton compiles from now on through `ms tune`. It replaces an earlier call.

    Args:
        kernels: Only these, by name or by a pattern such as `attn_*`.
        strategy: Compiles with this strategy, a name or a plug-in's file, and does not search.
        schedules: The folder that keeps the results. By default it is in the cache of `ms`.
        args: Further options for `ms`, such as `["--effort", "4"]`.
        ms: The program, or the words of a command that runs it.
    """
    uninstall()
    if not _reach.can_serve():
        return
    from . import _backend

    if isinstance(ms, str | os.PathLike):
        ms = [os.fspath(ms)]
    tuner = Tuner(
        command=tuple(ms or default_command()),
        strategy=None if strategy is None else os.fspath(strategy),
        args=tuple(args.split() if isinstance(args, str) else map(str, args)),
        folder=Path(schedules or default_folder()).expanduser().absolute(),
        cwd=Path.cwd(),
        trusts_ir=_reach.trusts_ir(),
    )
    patterns = ["*"] if kernels is None else [kernels] if isinstance(kernels, str) else kernels
    _backend.register(tuner, tuple(sorted(patterns)))
    _reach.watch_inductor()


def uninstall() -> None:
    """Leaves the kernels that are compiled from now on to Triton."""
    _reach.stop_watching()
    if backend := sys.modules.get(f"{__name__}._backend"):
        backend.unregister()


def candidates(configs: Iterable[triton.Config], top: int = 3) -> list[triton.Config]:
    """Repeats each config for `triton.autotune`: with Triton's own code, and with each of the `top` best of `ms tune`.

    One search serves all the repeats of a config. They need `install`, and an AMD GPU.
    """
    if not 1 <= top <= MOST_CANDIDATES:
        raise ValueError(f"top must be from 1 to {MOST_CANDIDATES}, not {top}")
    if not _reach.can_serve():
        return list(configs)
    repeats = []
    for config in configs:
        for rank in range(top + 1):
            repeat = copy.copy(config)
            repeat.kwargs = {**config.kwargs, CANDIDATE: rank}
            repeats.append(repeat)
    return repeats
