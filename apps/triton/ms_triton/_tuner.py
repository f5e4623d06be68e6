"""Runs `ms` on a kernel, and keeps what it makes. Nothing here imports Triton."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

# The option of a launch that picks a candidate: 0 is Triton's code, and 1 the best that the search found.
CANDIDATE = "ms_candidate"
# Every search keeps this many, so that one search serves whatever rank is asked for later.
MOST_CANDIDATES = 8
# In a kept folder: the digest of each file of code, by which a damaged one is told.
DIGESTS = "digests.json"
# The processors whose assembly `ms` can reorder.
REORDERED = ("gfx90a", "gfx942", "gfx950")


@dataclass(frozen=True)
class Kernel:
    name: str
    ir: str
    baseline: str
    launch: dict[str, Any]  # under the keys of Triton's own metadata, which `ms` reads


def default_command() -> list[str]:
    """The `ms` on PATH or, without one, that of the clone that this file is in."""
    bootstrap = Path(__file__).resolve().parent.joinpath("../../../tooling/bootstrap.mjs").resolve()
    return ["node", str(bootstrap), "ms"] if not shutil.which("ms") and bootstrap.exists() else ["ms"]


def default_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "ms" / "triton"


def digest_of(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def digests_in(folder: Path) -> str:
    return json.dumps({path.name: digest_of(path.read_bytes()) for path in sorted(folder.glob("best*.s"))})


def is_whole(folder: Path) -> bool:
    return (folder / DIGESTS).is_file() and (folder / DIGESTS).read_bytes() == digests_in(folder).encode()


def stamp_of(files: list[str]) -> object:
    return dict(os.environ), [os.path.exists(file) and os.stat(file).st_ctime_ns for file in files]


@dataclass
class Tuner:
    command: tuple[str, ...]
    strategy: str | None
    args: tuple[str, ...]
    folder: Path
    cwd: Path  # where the paths in `strategy` and `args` start
    trusts_ir: bool
    key: str = ""
    files: list[str] = field(default_factory=list)  # that the key was made from
    stamp: object = None  # of those and of the environment, when it was made

    def run(self, *args: object) -> subprocess.CompletedProcess[str]:
        done = subprocess.run(
            [*self.command, *map(str, args)],
            cwd=self.cwd,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            check=False,
        )
        if done.returncode != 0:
            raise RuntimeError(done.stderr.strip() or f"ms ended with status {done.returncode}")
        return done

    def task(self, ir: object) -> list[object]:
        return ["tune", ir] if self.strategy is None else ["compile", ir, "--strategy", self.strategy, "--strict"]

    def build(self, kernel: Kernel, work: Path) -> subprocess.CompletedProcess[str]:
        """From the IR where llc can be trusted with it, and otherwise from Triton's assembly."""
        assembly, arch = work / "kernel.amdgcn", kernel.launch["arch"]
        top = ["--top", MOST_CANDIDATES] if self.strategy is None else []
        rest = ["-o", work / "best.s", *top, *self.args]
        if self.trusts_ir:
            # The baseline's assembly is tuned too, and competes.
            baseline = ["--baseline", assembly] if self.strategy is None else []
            try:
                return self.run(*self.task(work / "kernel.llir"), *baseline, *rest)
            except RuntimeError as error:
                if arch not in REORDERED:
                    raise
                note = f"ms_triton: {kernel.name} is made from Triton's assembly, as its IR failed: {error}\n"
        elif arch in REORDERED:
            note = ""
        else:
            raise RuntimeError(f"the IR of this Triton is not served, and assembly only for {', '.join(REORDERED)}")
        task = ["tune"] if self.strategy is None else ["schedule", "--strategy", self.strategy]
        done = self.run(*task, assembly, *rest)
        done.stderr = note + done.stderr
        return done

    def digest(self) -> str:
        """Of all that decides a result, other than the kernel: `ms`, its LLVM, plug-ins and what those read."""
        if self.stamp != stamp_of(self.files):
            try:
                answer = json.loads(self.run(*self.task("kernel.llir"), "--cache-key", *self.args).stdout)
            except (OSError, RuntimeError, ValueError):
                # Each kernel will then fail too, and say why.
                return "unavailable"
            self.key = digest_of(answer["key"], self.strategy, self.args, self.trusts_ir)
            self.files = answer["files"]
            self.stamp = stamp_of(self.files)
        return self.key

    def assembly(self, kernel: Kernel, rank: int | None) -> str:
        """The best code, or the candidate of this rank from 1 on. Where there are fewer, that is the best too."""
        digest = self.digest()
        kept = self.folder / f"{kernel.name[:150]}.{kernel.launch['arch']}.{digest_of(digest, kernel)}"
        if digest == "unavailable" or not is_whole(kept):
            self.make(kernel, kept)
        ranked = kept / f"best.{rank}.s"
        return (ranked if ranked.exists() else kept / "best.s").read_text(encoding="utf-8")

    def make(self, kernel: Kernel, kept: Path) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        # A result appears whole or not at all.
        with tempfile.TemporaryDirectory(dir=self.folder, prefix=".partial-") as temporary:
            work = Path(temporary) / kept.name
            work.mkdir()
            # As in Triton's own folder, from which `ms` takes the launch, and whose assembly it may deliver.
            for ending, text in ("llir", kernel.ir), ("json", json.dumps(kernel.launch)), ("amdgcn", kernel.baseline):
                (work / f"kernel.{ending}").write_text(text, encoding="utf-8")
            done = self.build(kernel, work)
            (work / "summary.txt").write_text(done.stdout, encoding="utf-8")
            # That there are fewer candidates than we asked for is no cause for a warning.
            lines = done.stderr.splitlines(keepends=True)
            sys.stderr.writelines(line for line in lines if "--top" not in line)
            if kernel.launch.get("launch_cooperative_grid"):
                self.keep_waves(kernel, work)
            (work / DIGESTS).write_text(digests_in(work), encoding="utf-8")
            # Another process, such as another rank of one job, may have been quicker.
            if not is_whole(kept):
                shutil.rmtree(kept, ignore_errors=True)
            try:
                work.rename(kept)
            except OSError:
                if not is_whole(kept):
                    raise

    def keep_waves(self, kernel: Kernel, work: Path) -> None:
        """All workgroups of a cooperative launch must be resident at once, so code with fewer waves may not start."""
        baseline, candidates = work / "kernel.amdgcn", sorted(work.glob("best*.s"))
        size = kernel.launch["num_warps"] * kernel.launch["warp_size"]
        launch = ["--lds", kernel.launch["shared"], "--workgroup-size", size, "--function", kernel.name]
        timed = json.loads(self.run("time", baseline, *candidates, *launch, "--json").stdout)["functions"]
        waves = {Path(function["file"]): function["waves"] for function in timed if function["name"] == kernel.name}
        for candidate in candidates:
            if waves[candidate] < waves[baseline]:
                shutil.copyfile(baseline, candidate)
