// Puts another process in the place of LLVM's machine scheduler. It holds no scheduling logic.
//
// One pass stands before the scheduler, asks ms about the function, and lets the scheduler run or not as the answer
// says. Another stands behind it and applies the order that ms gave. In a clang build for a GPU, a last one has
// ms check the final code, and repairs it. src/protocol.ts describes the conversation.

#include "adjust.h"
#include "apply-order.h"
#include "final-code.h"
#include "function-text.h"
#include "settings.h"
#include "use-lists.h"

#include "llvm/CodeGen/LiveIntervals.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/CodeGen/MachineModuleInfo.h"
#include "llvm/CodeGen/MachinePipeliner.h"
#include "llvm/CodeGen/MachineScheduler.h"
#include "llvm/CodeGen/Passes.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Target/RegisterTargetPassConfigCallback.h"
#if __has_include("llvm/Plugins/PassPlugin.h")
#include "llvm/Plugins/PassPlugin.h"
#else
#include "llvm/Passes/PassPlugin.h"
#endif

#include <shared_mutex>

namespace ms {
namespace {

void setOption(StringRef Name, StringRef Value) {
  if (cl::getRegisteredOptions()[Name]->addOccurrence(0, Name, Value))
    fail("LLVM does not take -" + Name + "=" + Value);
}

StringRef nameOf(const MachineFunction &MF) { return GlobalValue::dropLLVMManglingEscape(MF.getName()); }

// While it lives, LLVM's scheduler passes over the function, as over any that is not to be optimized.
class SchedulerOff {
  Function &F;
  const AttributeList Attributes;

public:
  explicit SchedulerOff(Function &F) : F(F), Attributes(F.getAttributes()) { F.addFnAttr(Attribute::OptimizeNone); }
  ~SchedulerOff() { F.setAttributes(Attributes); }
};

// While it lives, -misched has this value, or the user's if it is empty. A linker's threads share that option.
class SchedulerChoice {
  using Option = cl::opt<MachineSchedRegistry::ScheduleDAGCtor, false, RegisterPassParser<MachineSchedRegistry>>;
  static inline std::shared_mutex Lock;
  Option &Choice = *static_cast<Option *>(cl::getRegisteredOptions()["misched"]);
  MachineSchedRegistry::ScheduleDAGCtor Replaced = nullptr;

public:
  explicit SchedulerChoice(StringRef Name) {
    if (Name.empty()) {
      Lock.lock_shared();
      return;
    }
    Lock.lock();
    Replaced = Choice;
    setOption("misched", Name);
  }

  ~SchedulerChoice() {
    if (Replaced)
      Choice = Replaced;
    Replaced ? Lock.unlock() : Lock.unlock_shared();
  }
};

// While it lives, the verifier passes over the function. What LLVM's scheduler leaves is not yet the result.
class VerifierOff {
  MachineFunctionProperties &Properties;
  const bool WasOff = Properties.hasFailsVerification();

public:
  explicit VerifierOff(MachineFunction &MF) : Properties(MF.getProperties()) { Properties.setFailsVerification(); }
  ~VerifierOff() {
    if (!WasOff)
      Properties.resetFailsVerification();
  }
};

// One phase of one compile. Each function enters and leaves before the next.
class Passage {
  const std::shared_ptr<Channel> Ms;
  FunctionPrinter Printer;
  // By processor: an answer to `meet` that holds for every function.
  StringMap<Answer> Standing;
  Answer Plan;
  std::optional<SentFunction> Sent;
  std::optional<SchedulerOff> Off;
  std::optional<SchedulerChoice> Choice;
  std::optional<VerifierOff> Unverified;

  void post(StringRef Kind, const MachineFunction &MF, StringRef Mir) {
    Ms->post(Kind, {phase(), nameOf(MF), MF.getTarget().getTargetTriple().str(), MF.getSubtarget().getCPU(), Mir});
  }

  Answer ask(StringRef Kind, const MachineFunction &MF, StringRef Mir = "") {
    post(Kind, MF, Mir);
    return Ms->collect();
  }

  void askForOrder(MachineFunction &MF, const MachineModuleInfo &Info) {
    Sent.emplace(MF);
    post("schedule", MF, Printer.print(MF, Info));
  }

public:
  const bool IsPostRa;
  bool IsInPipeline = false;
  bool IsModuleLeftAlone = false;

  Passage(std::shared_ptr<Channel> Ms, bool IsPostRa) : Ms(std::move(Ms)), IsPostRa(IsPostRa) {}

  // A saved schedule fits only code that was selected from the same IR, and under the same options, as when it was tuned.
  void prepare(Module &M, const TargetMachine &Machine) {
    std::string Names;
    for (const Function &F : M)
      if (!F.isDeclaration())
        Names += (GlobalValue::dropLLVMManglingEscape(F.getName()) + "\n").str();
    Answer Parts = Ms->ask("module", {phase(), "", Machine.getTargetTriple().str(), Machine.getTargetCPU(), Names});
    StringSet<> FromText(from_range, split(Parts["fromText"], '\n'));
    for (Function &F : M)
      if (FromText.contains(GlobalValue::dropLLVMManglingEscape(F.getName())))
        orderUsesAsParsed(F);
    static std::mutex Lock;
    std::lock_guard Guard(Lock);
    for (StringRef Flag : split(Parts["options"], '\n')) {
      auto [Name, Value] = Flag.ltrim('-').split('=');
      if (cl::Option *Known = cl::getRegisteredOptions().lookup(Name); Known && !Known->getNumOccurrences())
        setOption(Name, Value);
    }
  }

  StringRef phase() const { return IsPostRa ? "post-ra" : "pre-ra"; }

  void enter(MachineFunction &MF, const MachineModuleInfo &Info, LiveIntervals *Intervals) {
    StringRef Cpu = MF.getSubtarget().getCPU();
    Plan = Standing.contains(Cpu) ? Standing[Cpu] : ask("meet", MF);
    if (Plan.count("always"))
      Standing[Cpu] = Plan;
    while (true) {
      if (Plan.count("dropHints"))
        dropHints(MF, Intervals);
      if (!Plan.count("ask"))
        break;
      askForOrder(MF, Info);
      if (Plan["ask"] == "meanwhile")
        break;
      Plan = Ms->collect();
    }
    if (Plan.count("llvm"))
      Choice.emplace(Plan["llvm"]);
    else
      Off.emplace(MF.getFunction());
    if (Plan.count("llvm") && (Plan.count("order") || Plan.count("ask")))
      Unverified.emplace(MF);
  }

  bool leave(MachineFunction &MF, const MachineModuleInfo &Info, LiveIntervals *Intervals) {
    Off.reset();
    Choice.reset();
    Unverified.reset();
    if (Plan.lookup("ask") == "meanwhile")
      Plan = Ms->collect();
    SlotIndexes *Slots = Intervals ? Intervals->getSlotIndexes() : nullptr;
    bool IsChanged = Plan.count("order") && Sent->apply(Plan["order"], Slots, Plan.count("llvm"));
    if (Slots && Plan.count("renumber")) {
      Slots->reanalyze(MF);
      IsChanged = true;
    }
    // Updating live intervals move by move cannot cross blocks, so they are computed afresh.
    if (Intervals && IsChanged)
      Intervals->reanalyze(MF);
    if (Plan.count("report"))
      ask("applied", MF, Printer.print(MF, Info));
    setAttributes(MF.getFunction(), Plan.lookup("attributes"));
    Plan.clear();
    Sent.reset();
    return IsChanged;
  }
};

template <bool IsPostRa, bool IsBefore> class Bridge : public MachineFunctionPass {
  const std::shared_ptr<Passage> Shared;

public:
  static inline char ID;
  explicit Bridge(std::shared_ptr<Passage> Shared) : MachineFunctionPass(ID), Shared(std::move(Shared)) {}
  StringRef getPassName() const override { return IsBefore ? "ms: ask for a schedule" : "ms: apply the schedule"; }
  void preparePassManager(PMStack &) override { Shared->IsInPipeline = true; }

  void getAnalysisUsage(AnalysisUsage &Usage) const override {
    IsBefore ? Usage.setPreservesAll() : Usage.setPreservesCFG();
    if (!IsPostRa) {
      Usage.addRequired<SlotIndexesWrapperPass>().addRequired<LiveIntervalsWrapperPass>();
      Usage.addPreserved<SlotIndexesWrapperPass>().addPreserved<LiveIntervalsWrapperPass>();
    }
    MachineFunctionPass::getAnalysisUsage(Usage);
  }

  bool runOnMachineFunction(MachineFunction &MF) override {
    const MachineModuleInfo &Info = getAnalysis<MachineModuleInfoWrapperPass>().getMMI();
    LiveIntervals *Intervals = IsPostRa ? nullptr : &getAnalysis<LiveIntervalsWrapperPass>().getLIS();
    if (!IsBefore)
      return Shared->leave(MF, Info, Intervals);
    // LLVM makes a function such as a retpoline thunk without virtual registers, and fills it in after allocation.
    bool IsThunk = !IsPostRa && MF.getProperties().hasNoVRegs();
    if (!Shared->IsModuleLeftAlone && !IsThunk && !skipFunction(MF.getFunction()))
      Shared->enter(MF, Info, Intervals);
    return false;
  }
};

// It follows LLVM's passes for waits and hazards, and passes over no function.
class Repair : public MachineFunctionPass {
  const std::shared_ptr<Channel> Ms;
  TargetMachine &Machine;

public:
  static inline char ID;
  Repair(std::shared_ptr<Channel> Ms, TargetMachine &Machine)
      : MachineFunctionPass(ID), Ms(std::move(Ms)), Machine(Machine) {}
  StringRef getPassName() const override { return "ms: check and repair the final code"; }

  bool runOnMachineFunction(MachineFunction &MF) override {
    const TargetSubtargetInfo &Subtarget = MF.getSubtarget();
    StringRef Wave = Subtarget.checkFeatures("+wavefrontsize64") ? "+wavefrontsize64" : "+wavefrontsize32";
    StringRef Given = Subtarget.getFeatureString();
    std::string Features = (Given + (Given.empty() ? "" : ",") + Wave).str();
    FinalCode Code(MF, Machine);
    Answer Parts = Ms->ask("final", {nameOf(MF), Subtarget.getCPU(), Features, Code.text()});
    if (Parts.count("edits"))
      Code.apply(Parts["edits"]);
    return Parts.count("edits");
  }
};

// LLVM's pipeliner, for the functions that ms names. Its own option can only be set for a whole compile.
class ChosenPipeliner : public MachinePipeliner {
  const std::shared_ptr<Channel> Ms;

public:
  explicit ChosenPipeliner(std::shared_ptr<Channel> Ms) : Ms(std::move(Ms)) {}

  bool runOnMachineFunction(MachineFunction &MF) override {
    std::string Triple = MF.getTarget().getTargetTriple().str();
    return Ms->ask("pipeline", {"pre-ra", nameOf(MF), Triple, MF.getSubtarget().getCPU(), ""}).count("pipelined") &&
           MachinePipeliner::runOnMachineFunction(MF);
  }
};

// False if the target has no pipeliner, or the user has an opinion of it.
bool claimPipeliner(const Triple &Target) {
  StringRef Name = Target.isAArch64() ? "aarch64-enable-pipeliner" : Target.isRISCV() ? "riscv-enable-pipeliner" : "";
  cl::Option *Switch = cl::getRegisteredOptions().lookup(Name);
  if (Name.empty() || !Switch || Switch->getNumOccurrences())
    return false;
  setOption(Name, "true");
  return true;
}

// LLVM drops a pass in silence when the one whose place it takes is absent.
class InspectCompile : public ImmutablePass {
  const std::shared_ptr<Passage> Shared;
  const TargetMachine &Machine;

public:
  static inline char ID;
  InspectCompile(std::shared_ptr<Passage> Shared, const TargetMachine &Machine)
      : ImmutablePass(ID), Shared(std::move(Shared)), Machine(Machine) {}

  bool doInitialization(Module &M) override {
    const Settings &Wanted = Settings::get();
    Shared->IsModuleLeftAlone = !Wanted.ServerFolder.empty() && !Machine.getTargetTriple().isAMDGCN() && isHip(M);
    if (Wanted.IsSaved && !Shared->IsPostRa && !Shared->IsModuleLeftAlone)
      Shared->prepare(M, Machine);
    if (!Shared->IsInPipeline && !Shared->IsModuleLeftAlone)
      Wanted.cannotSchedule(Twine("this compile has no ") + (Wanted.PreRa ? "pre-ra" : "post-ra") +
                            " scheduler to replace; optimize with -O1 or higher");
    return false;
  }
};

template <bool IsPostRa>
void surround(char &Scheduler, std::shared_ptr<Channel> Ms, legacy::PassManagerBase &Passes, TargetPassConfig &Config) {
  auto Shared = std::make_shared<Passage>(std::move(Ms), IsPostRa);
  // A pass can be inserted only behind another. So the first takes the scheduler's place, and the scheduler follows.
  Config.substitutePass(&Scheduler, new Bridge<IsPostRa, true>(Shared));
  Config.insertPass(&Bridge<IsPostRa, true>::ID, &Scheduler);
  Config.insertPass(&Scheduler, new Bridge<IsPostRa, false>(Shared));
  Passes.add(new InspectCompile(Shared, Config.getTM<TargetMachine>()));
}

RegisterTargetPassConfigCallback Hook([](TargetMachine &Machine, legacy::PassManagerBase &Passes,
                                         TargetPassConfig *Config) {
  const Settings &Wanted = Settings::get();
  bool IsForGpu = Machine.getTargetTriple().isAMDGCN();
  // What is left to LLVM must get the scheduler of a plain compile, which after allocation on X86 is an older one.
  bool HasListScheduler =
      Machine.getTargetTriple().isX86() && !cl::getRegisteredOptions()["misched-postra"]->getNumOccurrences();
  static std::once_flag OptionsSet;
  std::call_once(OptionsSet, [&] {
    setOption("mir-debug-loc", "false");
    if (Wanted.PostRa && !HasListScheduler)
      setOption("misched-postra", "true");
    if (Wanted.IsVerified)
      setOption("verify-misched", "true");
  });
  auto Ms = std::make_shared<Channel>(Wanted.ServerFolder, Wanted.ReadsEnvironment);
  if (Wanted.PreRa)
    surround<false>(MachineSchedulerID, Ms, Passes, *Config);
  if (Wanted.PostRa)
    surround<true>(HasListScheduler ? PostRASchedulerID : PostMachineSchedulerID, Ms, Passes, *Config);
  if (!IsForGpu && Wanted.MayPipeline) {
    static const bool IsClaimed = claimPipeliner(Machine.getTargetTriple());
    if (IsClaimed)
      Config->substitutePass(&MachinePipelinerID, new ChosenPipeliner(Ms));
  }
  // llc's caller has the assembly to check. A repair may put a branch out of reach, so it comes before their relaxation.
  if (IsForGpu && !Wanted.ServerFolder.empty()) {
    Config->substitutePass(&BranchRelaxationPassID, new Repair(Ms, Machine));
    Config->insertPass(&Repair::ID, &BranchRelaxationPassID);
  }
});

// Runs where clang writes bitcode for the linker. The linker of HIP's device code always gets the plug-in.
struct RequireLinker : PassInfoMixin<RequireLinker> {
  PreservedAnalyses run(Module &M, ModuleAnalysisManager &) {
    const Settings &Wanted = Settings::get();
    if (!Wanted.CoversLto && !isHip(M))
      Wanted.cannotSchedule("with -flto the linker makes the code; link with lld, and add --lto to --clang-flags");
    return PreservedAnalyses::all();
  }
};

void watchForLto(PassBuilder &Builder) {
  Builder.registerOptimizerLastEPCallback([](ModulePassManager &Passes, OptimizationLevel, ThinOrFullLTOPhase Phase) {
    if (Phase == ThinOrFullLTOPhase::FullLTOPreLink || Phase == ThinOrFullLTOPhase::ThinLTOPreLink)
      Passes.addPass(RequireLinker());
  });
}

} // namespace
} // namespace ms

// What lets clang and lld load this file.
extern "C" llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "ms", "1", ms::watchForLto};
}
