"""Puts a subclass in the place of Triton's AMD back end.

Triton's hook for stages would not do: it has no part in the cache's key, and cannot add an option.
"""

import dataclasses
import warnings
from collections.abc import Callable
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, ClassVar

from triton import knobs
from triton.backends import backends
from triton.backends.amd.compiler import HIPBackend
from triton.runtime.cache import get_cache_manager

from ._reach import FallbackWarning
from ._tuner import CANDIDATE, Kernel, Tuner

# In the metadata of a kernel that fell back.
FAILURE = "ms_failure"
# The most that a workgroup can have: bytes of LDS, by processor where it is not the usual, and work-items.
USUAL_LDS, MORE_LDS, MOST_ITEMS = 65536, {"gfx950": 163840, "gfx1250": 327680}, 1024
LAUNCH_KEYS = ("arch", "shared", "num_warps", "warp_size", "enable_fp_fusion", "launch_cooperative_grid")

Metadata = dict[str, Any]
Stage = Callable[[Any, Metadata], Any]


class ScheduledBackend(HIPBackend):
    tuner: ClassVar[Tuner]
    patterns: ClassVar[tuple[str, ...]]

    def hash(self) -> str:
        return f"{super().hash()}-ms-{self.tuner.digest()}-{self.patterns}"

    def parse_options(self, opts: dict[str, Any]) -> Any:
        options = super().parse_options(opts)
        # Triton hashes whatever the frozen options hold, and accepts it as a keyword of a launch.
        object.__setattr__(options, CANDIDATE, opts.get(CANDIDATE))
        return options

    def add_stages(self, stages: dict[str, Stage], options: Any, *others: Any) -> None:
        super().add_stages(stages, options, *others)
        plain = stages["amdgcn"]
        stages["amdgcn"] = lambda ir, metadata: self.schedule(ir, plain(ir, metadata), metadata, options)

    def schedule(self, ir: str, baseline: str, metadata: Metadata, options: Any) -> str:
        name, rank = metadata["name"], getattr(options, CANDIDATE)
        if rank == 0 or not can_launch(metadata) or not any(fnmatchcase(name, pattern) for pattern in self.patterns):
            return baseline
        try:
            kernel = Kernel(name, ir, baseline, {key: metadata[key] for key in LAUNCH_KEYS if key in metadata})
            assembly = self.tuner.assembly(kernel, rank)
            # Triton's assembler is of another LLVM than ours.
            self.make_hsaco(assembly, dict(metadata), options)
        except Exception as error:  # noqa: BLE001 - whatever went wrong, Triton's code is still good
            metadata[FAILURE] = str(error)
            warnings.warn(f"ms_triton: {name} keeps Triton's code: {error}", FallbackWarning, stacklevel=1)
            return baseline
        return assembly


def can_launch(metadata: Metadata) -> bool:
    """Triton's autotuner compiles a config that does not fit, and skips it in silence when it comes to launch it."""
    has_room = metadata["shared"] <= MORE_LDS.get(metadata["arch"], USUAL_LDS)
    return bool(has_room and metadata["num_warps"] * metadata["warp_size"] <= MOST_ITEMS)


@dataclasses.dataclass
class FailureForgetter:
    """Takes a kernel that fell back out of Triton's cache, where it would pass for a tuned one ever after."""

    earlier: Callable[..., None] | None

    def __call__(self, **event: Any) -> None:
        if FAILURE in event["metadata"]:
            [group] = [name for name in event["metadata_group"] if Path(name).suffix == ".json"]
            get_cache_manager(event["metadata"]["hash"]).put_group(group, {})
        if self.earlier:
            self.earlier(**event)


def register(tuner: Tuner, patterns: tuple[str, ...]) -> None:
    ScheduledBackend.tuner, ScheduledBackend.patterns = tuner, patterns
    backends["amd"] = dataclasses.replace(backends["amd"], compiler=ScheduledBackend)
    knobs.compilation.listener = FailureForgetter(knobs.compilation.listener)


def unregister() -> None:
    if backends["amd"].compiler is ScheduledBackend:
        backends["amd"] = dataclasses.replace(backends["amd"], compiler=HIPBackend)
    if isinstance(knobs.compilation.listener, FailureForgetter):
        knobs.compilation.listener = knobs.compilation.listener.earlier
