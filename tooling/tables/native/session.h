// What every question is asked of: one subtarget, with an empty function to hold instructions.
#pragma once

#include "llvm/ADT/StringExtras.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineModuleInfo.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetRegisterInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/JSON.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

struct Session {
  LLVMContext context;
  Module module{"tables", context};
  std::unique_ptr<TargetMachine> machine;
  std::unique_ptr<MachineModuleInfo> moduleInfo;
  MachineFunction *function;
  const TargetSubtargetInfo *subtarget;

  Session(const Triple &triple, StringRef cpu, StringRef features) {
    std::string error;
    const Target *target = TargetRegistry::lookupTarget(triple, error);
    if (!target)
      reportFatalUsageError(error.c_str());
    machine.reset(target->createTargetMachine(triple, cpu, features, {}, std::nullopt));
    module.setTargetTriple(triple);
    module.setDataLayout(machine->createDataLayout());
    moduleInfo = std::make_unique<MachineModuleInfo>(machine.get());
    auto *type = FunctionType::get(Type::getVoidTy(context), false);
    auto *empty = Function::Create(type, Function::ExternalLinkage, "empty", module);
    function = &moduleInfo->getOrCreateMachineFunction(*empty);
    function->push_back(function->CreateMachineBasicBlock());
    subtarget = &function->getSubtarget();
  }

  bool isGcn() const { return machine->getTargetTriple().isAMDGCN(); }
};
