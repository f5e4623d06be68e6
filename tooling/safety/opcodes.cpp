// Prints what LLVM knows of every AMDGPU opcode that has an encoding, as one JSON object to a line.
#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCInst.h"
#include "llvm/MC/MCInstPrinter.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCRegisterInfo.h"
#include "llvm/MC/MCTargetOptions.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;

int main() {
  LLVMInitializeAMDGPUTargetInfo();
  LLVMInitializeAMDGPUTargetMC();
  Triple triple("amdgcn-amd-amdhsa");
  std::string error;
  const Target *target = TargetRegistry::lookupTarget(triple, error);
  auto *registers = target->createMCRegInfo(triple);
  auto *opcodes = target->createMCInstrInfo();
  auto *syntax = target->createMCAsmInfo(*registers, triple, MCTargetOptions());
  auto *printer = target->createMCInstPrinter(triple, 0, *syntax, *opcodes, *registers);
  auto names = [&](ArrayRef<MCPhysReg> list) {
    json::Array result;
    for (MCPhysReg reg : list)
      result.push_back(registers->getName(reg));
    return result;
  };
  for (unsigned opcode = 0; opcode < opcodes->getNumOpcodes(); opcode++) {
    MCInst instruction;
    instruction.setOpcode(opcode);
    const char *mnemonic = printer->getMnemonic(instruction).first;
    const MCInstrDesc &desc = opcodes->get(opcode);
    if (!mnemonic || desc.isPseudo())
      continue;
    bool isTied = false;
    for (unsigned index = 0; index < desc.getNumOperands(); index++)
      isTied |= desc.getOperandConstraint(index, MCOI::TIED_TO) >= 0;
    outs() << json::Object{{"name", opcodes->getName(opcode)},
                           {"mnemonic", mnemonic},
                           {"results", desc.getNumDefs()},
                           {"mayLoad", desc.mayLoad()},
                           {"mayStore", desc.mayStore()},
                           {"isTied", isTied},
                           {"flags", std::to_string(desc.TSFlags)},
                           {"writes", names(desc.implicit_defs())},
                           {"reads", names(desc.implicit_uses())}}
           << "\n";
  }
}
