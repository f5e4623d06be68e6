"""Compiles as far as the hsaco, which needs Triton, ms and LLVM, but no GPU."""

import importlib
import io
import json
import os
import re
import shutil
import sys
import tempfile
import unittest
import warnings
from pathlib import Path
from unittest import mock

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource, make_backend
from triton.language.extra import libdevice
from triton.runtime.jit import MockTensor

import ms_triton

MS = ["node", str(Path(__file__).resolve().parents[2] / "cli/bin/ms.js")]
GFX942 = GPUTarget("hip", "gfx942", 64)
QUICK = ["--effort", "0.1"]

# Issues everything as early as it can, whatever that costs in registers.
EAGER = """export default { apiVersion: 1, name: 'eager', order: ({ dag, exit }) =>
  dag.topologicalOrder().filter((n) => n !== exit).sort((a, b) => dag.depth(a) - dag.depth(b)) };"""

# Stands between the package and ms. It notes each call, and can play a fault.
SPY = """
import json, pathlib, subprocess, sys
here, args = pathlib.Path(__file__).parent, sys.argv[1:]
fault = here / "fault"
if "--cache-key" not in args and args[0] != "time":
    with open(here / "calls", "a") as calls:
        print(json.dumps(args), file=calls)
    if fault.exists() and fault.read_text() == "exit":
        sys.exit("out of luck")
    if fault.exists():
        baseline, output = (pathlib.Path(args[args.index(flag) + 1]) for flag in ("--baseline", "-o"))
        output.write_text(baseline.read_text().replace("s_barrier", "s_no_such_instruction", 1))
        sys.exit()
sys.exit(subprocess.call([*%r, *args]))
"""


@triton.jit
def matmul(a, b, c, k, BLOCK: tl.constexpr):
    tile = tl.arange(0, BLOCK)[:, None] * BLOCK + tl.arange(0, BLOCK)[None, :]
    total = tl.zeros((BLOCK, BLOCK), tl.float32)
    for step in range(k):
        total += tl.dot(tl.load(a + step * BLOCK * BLOCK + tile), tl.load(b + step * BLOCK * BLOCK + tile))
    tl.store(c + tile, total * tl.load(c + tile) + 3.0)


@triton.jit
def log_gamma(x):
    at = x + tl.arange(0, 1024)
    tl.store(at, libdevice.lgamma(tl.load(at)))


@triton.jit
def long_sum(x):
    total = tl.zeros((256,), tl.float32)
    for step in tl.static_range(96):
        total = total * total + tl.load(x + step * 4096 + tl.arange(0, 256))
    tl.store(x + tl.arange(0, 256), total)


def compiled(target=GFX942, **options):
    signature = {"a": "*fp16", "b": "*fp16", "c": "*fp32", "k": "i32", "BLOCK": "constexpr"}
    return triton.compile(ASTSource(matmul, signature, {"BLOCK": 32}), target, {"num_warps": 2, **options})


def instructions(assembly):
    return re.findall(r"^\t((?:[sv]|ds|global|buffer)_.*)", assembly, re.MULTILINE)


def code(kernel):
    return instructions(kernel.asm["amdgcn"])


class Test(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="ms triton ")))
        self.enterContext(mock.patch.dict(os.environ, TRITON_CACHE_DIR=str(self.folder / "cache")))
        self.enterContext(warnings.catch_warnings(action="error", category=ms_triton.FallbackWarning))
        self.addCleanup(ms_triton.uninstall)
        (self.folder / "spy.py").write_text(SPY % (MS,))
        (self.folder / "calls").touch()

    def install(self, **settings):
        ms_triton.install(ms=[sys.executable, str(self.folder / "spy.py")], schedules=self.folder / "kept", **settings)

    def calls(self):
        return [json.loads(line) for line in (self.folder / "calls").read_text().splitlines()]

    def test_tunes_with_the_real_launch_and_searches_once(self):
        plain = compiled()
        self.install(args=QUICK)
        tuned = compiled()
        [call] = self.calls()
        self.assertGreater(plain.metadata.shared, 0)
        [kept] = (self.folder / "kept").iterdir()
        launch = json.loads((kept / "kernel.json").read_text())
        self.assertEqual((launch["shared"], launch["num_warps"]), (plain.metadata.shared, 2))
        self.assertEqual(call[0], "tune")
        self.assertEqual((kept / "kernel.amdgcn").read_text(), plain.asm["amdgcn"])
        self.assertEqual(tuned.asm["amdgcn"], (kept / "best.s").read_text())
        self.assertEqual((tuned.asm["hsaco"][:4], tuned.metadata.name), (b"\x7fELF", "matmul"))

        os.environ["TRITON_CACHE_DIR"] = str(self.folder / "another cache")
        self.assertEqual(compiled().asm["amdgcn"], tuned.asm["amdgcn"])
        self.assertEqual(len(self.calls()), 1)

    def test_the_cache_tells_settings_apart(self):
        plain = compiled()
        self.install(strategy="random")
        first = compiled()
        self.install(strategy="random", args="--seed 7")
        self.assertEqual(len({kernel.asm["hsaco"] for kernel in (plain, first, compiled())}), 3)
        ms_triton.uninstall()
        self.assertEqual(compiled().asm["hsaco"], plain.asm["hsaco"])

    def test_the_cache_notices_a_change_in_what_a_plugin_imports_or_reads(self):
        (self.folder / "lib").mkdir()
        (self.folder / "mine.mjs").write_text("export { default } from './lib/other.mjs';")
        self.install(strategy=self.folder / "mine.mjs")
        for name, knob in ("one", "a"), ("one", "a"), ("two", "a"), ("two", "b"):
            (self.folder / "lib/other.mjs").write_text(
                f"export default {{ apiVersion: 1, name: '{name}' + process.env.KNOB, heuristics: [] }};"
            )
            os.environ.update(KNOB=knob, UNREAD=str(len(self.calls())))
            compiled()
        self.assertEqual(len(self.calls()), 3)

    def test_the_cache_notices_another_ms_or_llc(self):
        cli, llvm = self.folder / "cli", self.folder / "llvm"
        shutil.copytree(Path(MS[1]).parents[1], cli, ignore=shutil.ignore_patterns("src", "test", "node_modules"))
        llvm.mkdir()
        os.environ["MS_LLVM_BIN"] = str(llvm)
        (llvm / "llc").touch(0o755)
        ms_triton.install(ms=["node", str(cli / "bin/ms.js")], schedules=self.folder)
        keys = []
        for version, edit in ("22.1.8", ""), ("22.1.8", ""), ("22.1.9", ""), ("22.1.9", "\n"):
            if version not in (llvm / "llc").read_text():
                (llvm / "llc").write_text(f"#!/bin/sh\necho LLVM version {version}\n")
            with (cli / "dist/lib/ms-search.js").open("a") as entry:
                entry.write(edit)
            keys.append(make_backend(GFX942).hash())
        self.assertEqual([keys.index(key) for key in keys], [0, 0, 2, 3])

    def test_a_damaged_result_is_made_again(self):
        self.install(strategy="random")
        first = compiled()
        [kept] = (self.folder / "kept").iterdir()
        (kept / "best.s").write_text("")
        os.environ["TRITON_CACHE_DIR"] = str(self.folder / "another cache")
        self.assertEqual((code(compiled()), len(self.calls())), (code(first), 2))

    def test_inlines_as_triton_does(self):
        source = ASTSource(log_gamma, {"x": "*fp64"})
        plain = triton.compile(source, GFX942)
        self.assertRegex(plain.asm["llir"], r"call .*@__ocml")
        self.install(strategy="default")
        for kernel in plain, triton.compile(source, GFX942):
            self.assertNotIn("s_swappc", kernel.asm["amdgcn"])

    def test_ir_that_llc_cannot_compile_goes_by_its_assembly(self):
        plain = compiled()
        self.install(strategy="random")
        backend = make_backend(GFX942)
        options = backend.parse_options({})
        ir = Path(MS[1]).parents[1].joinpath("test/cases/defaults/new-intrinsics.ll").read_text()
        metadata = {**plain.metadata._asdict()}
        with mock.patch.object(sys, "stderr", io.StringIO()) as stderr:
            scheduled = backend.schedule(ir, plain.asm["amdgcn"], metadata, options)
        self.assertIn("llvm.amdgcn.asyncmark", stderr.getvalue())
        self.assertEqual([call[0] for call in self.calls()], ["compile", "schedule"])
        self.assertNotEqual(instructions(scheduled), code(plain))

    def test_a_cooperative_launch_keeps_its_waves(self):
        def waves(**options):
            kernel = triton.compile(ASTSource(long_sum, {"x": "*fp32"}), GFX942, options)
            return int(re.search(r"; Occupancy: (\d+)", kernel.asm["amdgcn"])[1])

        plain = waves()
        (self.folder / "eager.mjs").write_text(EAGER)
        self.install(strategy=self.folder / "eager.mjs")
        self.assertLess(waves(), plain)
        self.assertEqual(waves(launch_cooperative_grid=True), plain)

    def test_is_silent_on_a_config_that_cannot_be_launched(self):
        self.install(args=QUICK)
        compiled(num_warps=32)
        backend = make_backend(GFX942)
        options = backend.parse_options({})
        metadata = {**vars(options), "name": "k", "shared": 65537}
        self.assertEqual((backend.schedule("", "Triton's", metadata, options), self.calls()), ("Triton's", []))

    def test_of_another_version_of_triton_the_assembly_is_tuned(self):
        with mock.patch.object(triton, "__version__", "3.7.0"):
            self.install(args=QUICK)
        tuned = compiled()
        [kept] = (self.folder / "kept").iterdir()
        self.assertEqual(tuned.asm["amdgcn"], (kept / "best.s").read_text())
        self.assertEqual([(call[0], Path(call[1]).name) for call in self.calls()], [("tune", "kernel.amdgcn")])
        with self.assertWarnsRegex(ms_triton.FallbackWarning, "assembly only for gfx90a"):
            compiled(GPUTarget("hip", "gfx1100", 32))

    def test_says_that_it_does_not_reach_inductors_workers(self):
        (self.folder / "torch/_inductor").mkdir(parents=True)
        (self.folder / "torch/_inductor/async_compile.py").touch()
        self.enterContext(mock.patch.dict(sys.modules))
        self.enterContext(mock.patch.object(sys, "path", [str(self.folder), *sys.path]))
        self.install()
        with self.assertWarnsRegex(ms_triton.FallbackWarning, "TORCHINDUCTOR_COMPILE_THREADS=1"):
            importlib.import_module("torch._inductor.async_compile")
        os.environ["TORCHINDUCTOR_COMPILE_THREADS"] = "1"
        self.install()

    def test_fuses_as_triton_does(self):
        def fuses(kernel):
            return any(re.match(r"v_(pk_|dual_)?fma", line) for line in code(kernel))

        for target, fusion in ((GFX942, True), (GFX942, False), (GPUTarget("hip", "gfx1100", 32), True)):
            ms_triton.uninstall()
            self.assertEqual(fuses(compiled(target, enable_fp_fusion=fusion)), fusion)
            self.install(strategy="default")
            self.assertEqual(fuses(compiled(target, enable_fp_fusion=fusion)), fusion)

    def test_leaves_other_kernels_alone(self):
        plain = compiled()
        self.install(strategy="random", kernels="softmax")
        self.assertEqual((code(compiled()), self.calls()), (code(plain), []))
        self.install(strategy="random", kernels=["softmax", "mat*"])
        self.assertNotEqual(code(compiled()), code(plain))

    def test_a_failure_warns_and_is_tried_again(self):
        plain = compiled()
        self.install(strategy="random")
        (self.folder / "fault").write_text("exit")
        with self.assertWarnsRegex(ms_triton.FallbackWarning, "matmul keeps Triton's code: out of luck"):
            self.assertEqual(code(compiled()), code(plain))
        self.assertEqual(list((self.folder / "kept").iterdir()), [])
        (self.folder / "fault").unlink()
        self.assertNotEqual(code(compiled()), code(plain))

    def test_any_failure_gives_tritons_code(self):
        plain = compiled()
        (self.folder / "fault").write_text("nonsense")
        for install in (
            self.install,
            lambda: ms_triton.install(ms=self.folder / "missing", schedules=self.folder),
            lambda: ms_triton.install(ms=MS, schedules=self.folder, strategy="no-such-strategy"),
            lambda: ms_triton.install(ms=MS, schedules=self.folder / "calls"),
        ):
            install()
            with self.assertWarns(ms_triton.FallbackWarning):
                self.assertEqual(code(compiled()), code(plain))

    def test_the_autotuner_gets_tritons_code_and_the_best_candidates(self):
        driver = mock.Mock(get_current_target=lambda: GFX942, get_current_device=lambda: 0)
        self.enterContext(mock.patch.object(triton.runtime.driver, "_active", driver))
        # To use them, Triton would ask PyTorch about each tensor.
        os.environ["AMDGCN_USE_BUFFER_OPS"] = "0"
        configs = ms_triton.candidates([triton.Config({"BLOCK": 32}, num_warps=2)], top=2)
        self.install(args=QUICK)
        tensors = map(MockTensor, (tl.float16, tl.float16, tl.float32))
        kernels = triton.autotune(configs, key=[])(matmul).warmup(*tensors, 8, grid=(1,))
        [kept] = (self.folder / "kept").iterdir()
        expected = [(kept / name).read_text() for name in ("kernel.amdgcn", "best.1.s", "best.2.s")]
        self.assertEqual([kernel.asm["amdgcn"] for kernel in kernels], expected)
        self.assertEqual(len(self.calls()), 1)
