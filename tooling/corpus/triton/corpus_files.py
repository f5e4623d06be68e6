"""Writes a Triton or Gluon function's files into the folder that is the script's argument."""

import json
import sys
from pathlib import Path

import triton
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource
from triton.experimental.gluon._runtime import GluonASTSource


def specialized(function: triton.JITFunction, types: dict[str, str], given: dict[str, object]) -> ASTSource:
    """As the JIT would for a usual launch: aligned pointers to less than 2 GB, and integers that 16 divides."""
    constants, signature, attributes = dict(given), {}, {}
    declared = {name: kind for kind, names in types.items() for name in names.split()}
    for index, parameter in enumerate(function.params):
        if parameter.is_constexpr:
            constants.setdefault(parameter.name, parameter.default)
        if parameter.name in constants:
            signature[parameter.name] = "constexpr"
            continue
        kind = signature[parameter.name] = declared.get(
            parameter.name, "i64" if "64" in parameter.annotation else "i32"
        )
        if kind.startswith("*"):
            attributes[index,] = [["tt.divisibility", 16], ["tt.pointer_range", 32]]
        elif parameter.name not in declared:
            attributes[index,] = [["tt.divisibility", 16]]
    return (GluonASTSource if function.is_gluon() else ASTSource)(function, signature, constants, attributes)


def write_files(name: str, cpus: str, source: ASTSource, **options: object) -> None:
    for cpu in cpus.split():
        target = GPUTarget("hip", cpu, 64 if cpu.startswith("gfx9") else 32)
        compiled, stem = triton.compile(source, target=target, options=options), f"{sys.argv[1]}/{name}.{cpu}"
        launch = compiled.metadata
        Path(stem + ".ll").write_text(compiled.asm["llir"])
        Path(stem + ".amdgcn").write_text(compiled.asm["amdgcn"])
        Path(stem + ".json").write_text(
            json.dumps({"cpu": cpu, "workgroupSize": launch.num_warps * launch.warp_size, "lds": launch.shared}) + "\n"
        )
        print(name, cpu, flush=True)
