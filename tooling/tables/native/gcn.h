// AMDGPU facts whose headers LLVM does not install. The static libraries define what is declared here.
#pragma once

#include "session.h"

namespace llvm {
namespace AMDGPU {
enum class OpName : uint8_t;
struct CanBeVOPD {
  bool x, y;
};
OpName getOperandIdxName(uint16_t opcode, int16_t index);
int16_t getNamedOperandIdx(uint16_t opcode, OpName);
CanBeVOPD getCanBeVOPD(unsigned opcode, unsigned family, bool vopd3);
unsigned getVOPDEncodingFamily(const MCSubtargetInfo &);
bool getMAIIsDGEMM(unsigned);
bool getMAIIsGFX940XDL(unsigned);
bool getWMMAIsXDL(unsigned);
bool getSMEMIsBuffer(unsigned);
bool isDPMACCInstruction(unsigned);

namespace IsaInfo {
unsigned getMaxWavesPerEU(const MCSubtargetInfo *);
unsigned getTotalNumVGPRs(const MCSubtargetInfo *);
unsigned getAddressableNumArchVGPRs(const MCSubtargetInfo *);
unsigned getAddressableNumVGPRs(const MCSubtargetInfo *, unsigned blockSize);
unsigned getMinNumVGPRs(const MCSubtargetInfo *, unsigned waves, unsigned blockSize);
unsigned getMaxNumVGPRs(const MCSubtargetInfo *, unsigned waves, unsigned blockSize);
unsigned getMinNumSGPRs(const MCSubtargetInfo *, unsigned waves);
unsigned getMaxNumSGPRs(const MCSubtargetInfo *, unsigned waves, bool addressable);
} // namespace IsaInfo
} // namespace AMDGPU

struct AMDGPUSubtarget {
  static const AMDGPUSubtarget &get(const MachineFunction &);
  std::pair<unsigned, unsigned> getOccupancyWithWorkGroupSizes(uint32_t lds, std::pair<unsigned, unsigned>) const;
};
struct GCNSubtarget {
  unsigned getOccupancyWithNumSGPRs(unsigned) const;
  unsigned getOccupancyWithNumVGPRs(unsigned, unsigned blockSize) const;
};
struct AMDGPUGenRegisterInfo {
  unsigned getRegPressureSetLimit(const MachineFunction &, unsigned) const;
};
} // namespace llvm

// The number of an operand's name, or -1. The names themselves are not in the libraries.
inline int gcnOperandName(unsigned opcode, unsigned index) {
  auto name = AMDGPU::getOperandIdxName(opcode, index);
  return AMDGPU::getNamedOperandIdx(opcode, name) == int(index) ? int(name) : -1;
}

inline json::Object gcnTraits(const Session &s) {
  unsigned count = s.subtarget->getInstrInfo()->getNumOpcodes();
  json::Object traits;
  auto add = [&](StringRef name, auto holds) {
    json::Array opcodes;
    for (unsigned opcode = 0; opcode < count; ++opcode)
      if (holds(opcode))
        opcodes.push_back(opcode);
    traits[name] = std::move(opcodes);
  };
  add("dgemm", AMDGPU::getMAIIsDGEMM);
  add("gfx940-xdl", AMDGPU::getMAIIsGFX940XDL);
  add("wmma-xdl", AMDGPU::getWMMAIsXDL);
  add("buffer-smem", AMDGPU::getSMEMIsBuffer);
  add("dpmacc", AMDGPU::isDPMACCInstruction);
  if (!s.subtarget->checkFeatures("+vopd"))
    return traits;
  unsigned family = AMDGPU::getVOPDEncodingFamily(*s.subtarget);
  add("vopd-x", [&](unsigned opcode) { return AMDGPU::getCanBeVOPD(opcode, family, false).x; });
  add("vopd-y", [&](unsigned opcode) { return AMDGPU::getCanBeVOPD(opcode, family, false).y; });
  if (!s.subtarget->checkFeatures("+gfx1250-insts"))
    return traits;
  add("vopd3-x", [&](unsigned opcode) { return AMDGPU::getCanBeVOPD(opcode, family, true).x; });
  add("vopd3-y", [&](unsigned opcode) { return AMDGPU::getCanBeVOPD(opcode, family, true).y; });
  return traits;
}

// Answers one question of occupancy arithmetic, named as the member of GcnSubtarget that must agree.
inline json::Value gcnLimit(const Session &s, StringRef name, const json::Array &args) {
  using namespace AMDGPU::IsaInfo;
  auto arg = [&](size_t i) { return unsigned(*args[i].getAsInteger()); };
  const MCSubtargetInfo *info = s.subtarget;
  auto *gcn = reinterpret_cast<const GCNSubtarget *>(s.subtarget);
  if (name == "maxWaves")
    return getMaxWavesPerEU(info);
  if (name == "totalVgprs")
    return getTotalNumVGPRs(info);
  if (name == "addressableArchVgprs")
    return getAddressableNumArchVGPRs(info);
  if (name == "addressableVgprs")
    return getAddressableNumVGPRs(info, arg(0));
  if (name == "minVgprs")
    return getMinNumVGPRs(info, arg(0), arg(1));
  if (name == "maxVgprs")
    return getMaxNumVGPRs(info, arg(0), arg(1));
  if (name == "minSgprs")
    return getMinNumSGPRs(info, arg(0));
  if (name == "maxSgprs")
    return getMaxNumSGPRs(info, arg(0), *args[1].getAsBoolean());
  if (name == "wavesWithSgprs")
    return gcn->getOccupancyWithNumSGPRs(arg(0));
  if (name == "wavesWithVgprs")
    return gcn->getOccupancyWithNumVGPRs(arg(0), arg(1));
  if (name != "wavesWithWorkgroups")
    reportFatalUsageError("unknown limit " + name);
  const json::Array &sizes = *args[1].getAsArray();
  auto [fewest, most] = AMDGPUSubtarget::get(*s.function)
                            .getOccupancyWithWorkGroupSizes(arg(0), {*sizes[0].getAsInteger(), *sizes[1].getAsInteger()});
  return json::Array{fewest, most};
}
