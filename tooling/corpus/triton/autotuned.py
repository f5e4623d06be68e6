"""Every config in the autotuning lists of the two kernels of open.py that have one, as NAME-INDEX.CPU."""

import ast
from dataclasses import replace

from ahead_of_time import Kernel, write
from open import CHUNK_STATE, flash


def configs_in(kernel: Kernel, function: str) -> list[dict[str, object]]:
    """The triton.Config calls in a function of the kernel's file, or in its decorators."""
    [holder] = [it for it in ast.parse(kernel.file.read_text()).body if getattr(it, "name", "") == function]
    calls = [it for it in ast.walk(holder) if isinstance(it, ast.Call) and ast.unparse(it.func) == "triton.Config"]
    return [
        ast.literal_eval(call.args[0]) | {word.arg: ast.literal_eval(word.value) for word in call.keywords}
        for call in calls
    ]


def write_all(name: str, cpus: str, kernel: Kernel, function: str) -> None:
    for index, config in enumerate(configs_in(kernel, function)):
        constants = {key: value for key, value in config.items() if key.isupper()}
        options = {key: value for key, value in config.items() if not key.isupper()}
        write(f"{name}-{index}", cpus, replace(kernel, constants=kernel.constants | constants), **options)


write_all("flash", "gfx942 gfx950", flash(128, 64, 128), "get_cdna_autotune_configs")
write_all("chunk-state", "gfx950", CHUNK_STATE, CHUNK_STATE.function)
