"""Prints what libLLVM 23.1's tables say of one target, as JSON in the shapes of answers.ts in @ms/machine-model.

Usage: read_llvm_23.py LIBRARY AMDGPU|AArch64|X86|RISCV

That LLVM comes without headers, so no program can be built against it. But it has its symbols, and TableGen's tables
are plain arrays. The layouts here are those of 23.1 on x86-64.
"""

import ctypes
import json
import re
import struct
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

Json = dict[str, Any]
LIBRARY, TARGET = sys.argv[1:]

FLAG_BITS = dict(
    isVariadic=1,
    isPseudo=3,
    isMeta=4,
    isReturn=5,
    isCall=7,
    isBarrier=8,
    isTerminator=9,
    isBranch=10,
    isIndirectBranch=11,
    isMoveImmediate=13,
    mayLoad=19,
    mayStore=20,
    mayRaiseFpException=21,
    isNotDuplicable=23,
    hasSideEffects=24,
    isRematerializable=29,
    isConvergent=36,
)
GCN_TRAITS = {
    "dgemm": "getMAIIsDGEMM",
    "gfx940-xdl": "getMAIIsGFX940XDL",
    "wmma-xdl": "getWMMAIsXDL",
    "buffer-smem": "getSMEMIsBuffer",
    "dpmacc": "isDPMACCInstruction",
}


def load_symbols() -> dict[str, tuple[int, int]]:
    """The address in this process and the size of each, by its name without `llvm::` and parameters."""
    listing = subprocess.run(["nm", "-SC", LIBRARY], capture_output=True, text=True, check=True).stdout
    rows = re.findall(rf"^(\w{{16}}) (\w{{16}}) . (.*{TARGET}.*|LLVMGetFirstTarget)$", listing, re.MULTILINE)
    places = {re.sub(r"llvm::|\(.*\)( const)?", "", name): (int(at, 16), int(size, 16)) for at, size, name in rows}
    known = ctypes.cast(ctypes.CDLL(LIBRARY).LLVMGetFirstTarget, ctypes.c_void_p).value or 0
    base = known - places["LLVMGetFirstTarget"][0]
    return {name: (base + offset, size) for name, (offset, size) in places.items()}


SYMBOLS = load_symbols()


def table(name: str) -> int:
    return SYMBOLS[TARGET + name][0]


def length(name: str, entry_size: int) -> int:
    return SYMBOLS[TARGET + name][1] // entry_size


def read(layout: str, address: int, index: int = 0) -> tuple[int, ...]:
    size = struct.calcsize("<" + layout)
    return struct.unpack("<" + layout, ctypes.string_at(address + index * size, size))


def number(layout: str, address: int, index: int = 0) -> int:
    return read(layout, address, index)[0]


def text(address: int) -> str:
    return ctypes.string_at(address).decode()


def set_bits(address: int, limit: int) -> list[int]:
    bits = int.from_bytes(ctypes.string_at(address, (limit + 7) // 8), "little")
    return [place for place, digit in enumerate(bin(bits)[:1:-1][:limit]) if digit == "1"]


@cache
def function(name: str, result: Any) -> Callable[..., int]:
    """Each argument is a number or an address. No method that is called here looks at its object."""
    call = ctypes.CFUNCTYPE(result, *[ctypes.c_size_t] * 5)(SYMBOLS[name][0])
    return lambda *arguments: int(call(*arguments, *[0] * (5 - len(arguments))))


def keyed(name: str, entry_size: int) -> Iterator[tuple[str, int]]:
    """The keys' strings follow the entries, and each entry starts with the distance to its own."""
    entry, strings = table(name), sys.maxsize
    while entry + entry_size <= strings:
        key = entry + number("H", entry)
        yield text(key), entry
        entry, strings = entry + entry_size, min(strings, key)


def catalog() -> Json:
    names = {number("I", entry + 4): key for key, entry in keyed("FeatureKVStorage", 56)}

    def named(address: int) -> list[str]:
        return sorted(names[bit] for bit in set_bits(address, 384) if bit in names)

    return {
        "features": {key: named(entry + 8) for key, entry in keyed("FeatureKVStorage", 56)},
        "processors": {
            key: {"features": named(entry + 8), "tuning": named(entry + 56), "model": number("I", entry + 4)}
            for key, entry in keyed("SubTypeKVStorage", 104)
        },
    }


@cache
def named_places(row: int) -> dict[int, int]:
    places = read("140b", table("::getNamedOperandIdx::OperandMap"), row)
    return {index: name for name, index in enumerate(places)}


def operand_names(opcode: int, operands: int) -> list[int]:
    if TARGET != "AMDGPU":
        return [-1] * operands
    names = named_places(number("H", table("::getInstructionIndexForOpLookup::InstructionIndex"), opcode))
    return [names.get(index, -1) for index in range(operands)]


def opcodes() -> Iterator[Json]:
    total = length("InstrNameIndices", 4)
    end = table("Descs") + 32 * total
    for opcode in range(total):
        own, size, defs, _, sched, uses, results, operands_at, implicit_at, flags, low, high = read(
            "IHBBHBBHHQII", end, -1 - opcode
        )
        assert own == opcode, "the layout of MCInstrDesc has changed"
        implicit = read(f"{uses + results}H", end + 2 * implicit_at)
        operands = [read("hBBH", end, operands_at + index) for index in range(size)]
        yield {
            "name": text(table("InstrNameData") + number("I", table("InstrNameIndices"), opcode)),
            "numDefs": defs,
            "flags": [name for name, bit in FLAG_BITS.items() if flags >> bit & 1],
            "targetFlagsLow": low,
            "targetFlagsHigh": high,
            "schedClass": sched,
            "operands": [
                dict(name=name, type=kind, regClass=rc, isByMode=bits & 1 == 1, tiedTo=tie >> 4 & 15 if tie & 1 else -1)
                for name, (rc, bits, kind, tie) in zip(operand_names(opcode, size), operands, strict=True)
            ],
            "implicitUses": implicit[:uses],
            "implicitDefs": implicit[uses:],
        }


def traits() -> dict[str, list[int]]:
    """Those that hold on every subtarget."""
    every = range(length("InstrNameIndices", 4))
    if TARGET == "AMDGPU":
        tests = {trait: function("AMDGPU::" + name, ctypes.c_bool) for trait, name in GCN_TRAITS.items()}
        return {trait: [opcode for opcode in every if test(opcode)] for trait, test in tests.items()}
    if TARGET != "AArch64":
        is_slow = function(TARGET + "InstrInfo::isHighLatencyDef", ctypes.c_bool)
        return {"high-latency": [opcode for opcode in every if is_slow(0, opcode)]}
    found: dict[str, list[int]] = {}
    describe, room = function("AArch64InstrInfo::getMemOpInfo", ctypes.c_bool), ctypes.create_string_buffer(64)
    scale, width, least, most = (ctypes.addressof(room) + 16 * place for place in range(4))
    for opcode in every:
        for name, address in (
            (("scale", scale), ("width", width)) if describe(opcode, scale, width, least, most) else ()
        ):
            size, is_scalable = read("Q?", address)
            found.setdefault(f"{'scalable-' if is_scalable else ''}{name}-{size}", []).append(opcode)
    return found


def register_classes() -> Iterator[Json]:
    start = table("MCRegisterClassStorage")
    for entry in range(start, start + number("I", start), 64):
        members, name, size, is_allocatable, lanes = read("I4xI4xH5x?16xQ", entry)
        yield {
            "name": text(table("RegClassStrings") + name).lower(),
            "isAllocatable": is_allocatable,
            "laneMask": f"{lanes:x}",
            "members": read(f"{size}H", entry + members),
        }


def register_names() -> list[str]:
    offsets = (number("I20x", table("RegDesc"), register) for register in range(1, length("RegDesc", 24)))
    return [text(table("RegStrings") + offset).lower() for offset in offsets]


@cache
def timing(bits: int, *ranges: int) -> Json | str:
    if bits & 0x1FFF >= 0x1FFE:
        return "invalid" if bits & 1 else "variant"
    resources, writes, reads = (range(ranges[at], ranges[at] + ranges[at + 1]) for at in (0, 2, 4))
    uses = (read("3H", table("WriteProcResTable"), index) for index in resources)
    return {
        "microOps": bits & 0x1FFF,
        "beginsGroup": bits >> 13 & 1 == 1,
        "endsGroup": bits >> 14 & 1 == 1,
        "writes": [read("hH", table("WriteLatencyTable"), index) for index in writes],
        "readAdvances": [read("IIi", table("ReadAdvanceTable"), index) for index in reads],
        "resources": [(resource, acquire, release) for resource, release, acquire in uses],
    }


def resource(address: int) -> Json:
    name, units, buffer, members = read("QI4xi4xQ", address)
    return dict(name=text(name), units=units, bufferSize=buffer, members=read(f"{units}I", members) if members else [])


def plainest(opcode: Json, place: int, timings: list[Json | str], model_id: int) -> int:
    """The class of an MCInst with zeros and registers that all differ, on a subtarget without features; 0 for none."""
    resolve = function(TARGET + "_MC::resolveVariantSchedClassImpl", ctypes.c_uint)
    values = [(1, at + 1) if it["regClass"] >= 0 else (2, 0) for at, it in enumerate(opcode["operands"])]
    operands = ctypes.create_string_buffer(b"".join(struct.pack("QQ", *value) for value in values), 1024)
    instr = ctypes.create_string_buffer(struct.pack("I12xQI", place, ctypes.addressof(operands), len(values)), 256)
    zeros = ctypes.create_string_buffer(4096)
    found: int = opcode["schedClass"]
    while timings[found] == "variant":
        found = resolve(found, ctypes.addressof(instr), ctypes.addressof(zeros), ctypes.addressof(zeros), model_id)
    return found


def model(index: int) -> Json:
    width, buffer, load, high, post_ra, intervals, own_id, resources, classes, kinds, total = read(
        "II4xII4x?x?xIQQII24x", table("SchedModels"), index
    )
    timings = [timing(*read("4x7H2x", classes, place)) for place in range(total)]
    varying = [(place, it) for place, it in enumerate(OPCODES) if timings and timings[it["schedClass"]] == "variant"]
    return {
        "issueWidth": width,
        "microOpBufferSize": buffer,
        "loadLatency": load,
        "highLatency": high,
        "postRaScheduler": post_ra,
        "enableIntervals": intervals,
        "resources": [resource(resources + 32 * kind) for kind in range(1, kinds)],
        "classes": timings,
        "plainest": {opcode["name"]: plainest(opcode, place, timings, own_id) for place, opcode in varying},
    }


def class_names() -> list[str]:
    models = (read("40xQ4xI24x", table("SchedModels"), index) for index in range(length("SchedModels", 80)))
    classes, total = next((classes, total) for classes, total in models if total > 0)
    return [text(table("SchedClassNamesStorage") + number("I16x", classes, index)) for index in range(total)]


OPCODES = list(opcodes())
answers = {
    "catalog": catalog(),
    "opcodes": OPCODES,
    "traits": traits(),
    "registers": register_names(),
    "classes": list(register_classes()),
    "models": [model(index) for index in range(length("SchedModels", 80))],
    "classNames": class_names(),
}
print(json.dumps(answers))
