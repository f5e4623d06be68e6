// Hands each function's MIR to another process at the scheduler's place, and applies the answer in memory.
//
// A message is "<kind> <bytes>\n" and that many bytes. For each function and phase:
//   -> pre-ra | post-ra   the module's IR and the function, as a MIR file
//   <- order              numbers: for each block a count and that many instructions, then a count and that many
//                         triples of instruction, operand and flags (1 dead, 2 kill, 4 undef); empty for no change
//   -> applied            the function as it is now
// Instructions are numbered in the order of the text that was sent, members of bundles included.

#include "llvm/CodeGen/LiveIntervals.h"
#include "llvm/CodeGen/MIRPrinter.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/CodeGen/MachineModuleInfo.h"
#include "llvm/CodeGen/Passes.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Signals.h"
#include "llvm/Target/RegisterTargetPassConfigCallback.h"

#include <cerrno>
#include <spawn.h>
#include <sstream>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;

namespace {

cl::opt<bool> PreRa("ms-pre-ra", cl::desc("Let ms schedule before register allocation"));
cl::opt<bool> PostRa("ms-post-ra", cl::desc("Let ms schedule after register allocation"));
cl::list<std::string> AfterLlvm("ms-after-llvm", cl::desc("In this phase, hand ms the result of LLVM's scheduler"));
cl::list<std::string> LeftToLlvm("ms-leave", cl::desc("FUNCTION=SCHEDULER: leave the function to LLVM"));
cl::opt<bool> Renumber("ms-renumber", cl::desc("Close the gaps that moved and deleted instructions leave"));
cl::opt<std::string> Server("ms-server", cl::desc("The program that schedules (default: whoever holds descriptor 3)"));

constexpr int ChannelDescriptor = 3;
enum OperandFlag { Dead = 1, Kill = 2, Undef = 4 };

// Not report_fatal_error, which clang presents as a crash of its own. The handlers remove unfinished output.
[[noreturn]] void fail(const Twine &Cause) {
  errs() << "error: ms bridge: " << Cause << "\n";
  sys::RunInterruptHandlers();
  _exit(1);
}

class Channel {
  pid_t Child = 0;
  int Socket = Server.empty() ? ChannelDescriptor : startServer();

  // The server ends when this process does, which closes the socket.
  int startServer() {
    int Ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, Ends))
      fail("cannot open a socket");
    posix_spawn_file_actions_t Actions;
    posix_spawn_file_actions_init(&Actions);
    posix_spawn_file_actions_adddup2(&Actions, Ends[1], ChannelDescriptor);
    // The compiler may be writing its output to standard output.
    posix_spawn_file_actions_adddup2(&Actions, STDERR_FILENO, STDOUT_FILENO);
    char *Args[] = {Server.getValue().data(), nullptr};
    if (posix_spawn(&Child, Args[0], &Actions, nullptr, Args, environ))
      fail("cannot start " + Server + "; ask ms for the flags again");
    posix_spawn_file_actions_destroy(&Actions);
    close(Ends[1]);
    return Ends[0];
  }

  template <typename Transfer> void transferAll(char *Data, size_t Size, Transfer Step) {
    while (Size) {
      ssize_t Done = Step(Data, Size);
      if (Done < 0 && errno == EINTR)
        continue;
      if (Done <= 0) {
        // The server's own message comes first.
        if (Child)
          waitpid(Child, nullptr, 0);
        fail("the scheduler ended without an answer");
      }
      Data += Done;
      Size -= Done;
    }
  }

  std::string read(size_t Size) {
    std::string Data(Size, 0);
    transferAll(Data.data(), Size, [&](char *At, size_t Left) { return recv(Socket, At, Left, 0); });
    return Data;
  }

public:
  void send(StringRef Kind, StringRef Payload) {
    std::string Data = (Kind + " " + Twine(Payload.size()) + "\n" + Payload).str();
    transferAll(Data.data(), Data.size(), [&](char *At, size_t Left) { return ::send(Socket, At, Left, MSG_NOSIGNAL); });
  }

  std::string receive(StringRef Kind) {
    std::string Header;
    while (Header.empty() || Header.back() != '\n')
      Header += read(1);
    auto [Received, Length] = StringRef(Header).trim().split(' ');
    size_t Size;
    if (Received != Kind || Length.getAsInteger(10, Size))
      fail("the scheduler's answer is garbled");
    return read(Size);
  }
};

Channel &channel() {
  static Channel Only;
  return Only;
}

class Answer {
  std::istringstream Numbers;

public:
  explicit Answer(const std::string &Text) : Numbers(Text) {}

  size_t nextBelow(size_t Limit) {
    size_t Number;
    if (!(Numbers >> Number) || Number >= Limit)
      fail("the scheduler's answer does not fit the function");
    return Number;
  }
};

bool followsDirectly(const MachineInstr &Instr, MachineBasicBlock &Block, MachineBasicBlock::iterator Place) {
  return Place != Block.begin() && &*prev_nodbg(Place, Block.begin()) == &Instr;
}

// Fills each block from the bottom. Only an instruction that really moves gets a new slot, as in LLVM's scheduler:
// the gaps between slots are part of the lengths by which the allocator ranks intervals.
void applyOrder(MachineFunction &MF, ArrayRef<MachineInstr *> Instrs, SlotIndexes *Slots, Answer &Order) {
  std::vector<bool> Placed(Instrs.size());
  for (MachineBasicBlock &Block : MF) {
    std::vector<size_t> Ids(Order.nextBelow(Instrs.size() + 1));
    for (size_t &Id : Ids)
      Id = Order.nextBelow(Instrs.size());
    MachineBasicBlock::iterator Bottom = Block.end();
    for (size_t Id : reverse(Ids)) {
      MachineInstr &Instr = *Instrs[Id];
      if (Placed[Id] || Instr.isInsideBundle())
        fail("the scheduler's answer repeats an instruction or splits a bundle");
      Placed[Id] = true;
      bool NeedsSlot = Slots && !Instr.isDebugOrPseudoInstr() && !followsDirectly(Instr, Block, Bottom);
      Block.splice(Bottom, Instr.getParent(), Instr);
      Bottom = Instr;
      if (NeedsSlot) {
        Slots->removeMachineInstrFromMaps(Instr);
        Slots->insertMachineInstrInMaps(Instr);
      }
    }
  }
  for (size_t Id = 0; Id < Instrs.size(); ++Id)
    if (!Placed[Id] && !Instrs[Id]->isInsideBundle())
      fail("the scheduler's answer leaves an instruction out");
}

void applyFlags(ArrayRef<MachineInstr *> Instrs, Answer &Edits) {
  for (size_t Left = Edits.nextBelow(SIZE_MAX); Left; --Left) {
    MachineInstr &Instr = *Instrs[Edits.nextBelow(Instrs.size())];
    MachineOperand &Operand = Instr.getOperand(Edits.nextBelow(Instr.getNumOperands()));
    size_t Flags = Edits.nextBelow(8);
    if (!Operand.isReg())
      fail("the scheduler's answer flags an operand that is no register");
    Operand.setIsUndef(Flags & Undef);
    if (Operand.isDef())
      Operand.setIsDead(Flags & Dead);
    else
      Operand.setIsKill(Flags & Kill);
  }
}

// Empty unless the function is left to LLVM.
StringRef llvmSchedulerFor(const MachineFunction &MF) {
  for (StringRef Entry : LeftToLlvm)
    if (auto [Function, Scheduler] = Entry.rsplit('='); Function == MF.getName())
      return Scheduler;
  return {};
}

void setOption(StringRef Name, StringRef Value) {
  if (cl::getRegisteredOptions()[Name]->addOccurrence(0, Name, Value))
    fail("LLVM does not take -" + Name + "=" + Value);
}

void switchOffReplacedSchedulers() {
  if (PreRa && !is_contained(AfterLlvm, "pre-ra"))
    setOption("enable-misched", "false");
  if (PostRa && !is_contained(AfterLlvm, "post-ra"))
    setOption("enable-post-misched", "false");
}

// LLVM's scheduler reads these options for each function, so a pass ahead of it can choose.
class ChooseScheduler : public MachineFunctionPass {
public:
  static inline char ID;
  ChooseScheduler() : MachineFunctionPass(ID) {}

  void getAnalysisUsage(AnalysisUsage &Usage) const override {
    Usage.setPreservesAll();
    MachineFunctionPass::getAnalysisUsage(Usage);
  }

  bool runOnMachineFunction(MachineFunction &MF) override {
    StringRef Scheduler = llvmSchedulerFor(MF);
    setOption("misched", Scheduler.empty() ? "default" : Scheduler);
    if (Scheduler.empty())
      switchOffReplacedSchedulers();
    else
      for (StringRef Switch : {"enable-misched", "enable-post-misched"})
        cl::getRegisteredOptions()[Switch]->reset();
    return false;
  }
};

class Bridge : public MachineFunctionPass {
  const bool IsPostRa;

  std::string print(const MachineFunction &MF, bool WithModule) {
    std::string Text;
    raw_string_ostream Out(Text);
    if (WithModule)
      printMIR(Out, *MF.getFunction().getParent());
    printMIR(Out, getAnalysis<MachineModuleInfoWrapperPass>().getMMI(), MF);
    return Text;
  }

public:
  static inline char ID;
  bool IsInPipeline = false;

  explicit Bridge(bool IsPostRa) : MachineFunctionPass(ID), IsPostRa(IsPostRa) {}
  StringRef getPassName() const override { return "ms scheduler"; }
  StringRef phase() const { return IsPostRa ? "post-ra" : "pre-ra"; }
  void preparePassManager(PMStack &) override { IsInPipeline = true; }

  void getAnalysisUsage(AnalysisUsage &Usage) const override {
    Usage.setPreservesCFG();
    if (!IsPostRa) {
      Usage.addRequired<SlotIndexesWrapperPass>().addRequired<LiveIntervalsWrapperPass>();
      Usage.addPreserved<SlotIndexesWrapperPass>().addPreserved<LiveIntervalsWrapperPass>();
    }
    MachineFunctionPass::getAnalysisUsage(Usage);
  }

  bool runOnMachineFunction(MachineFunction &MF) override {
    if (skipFunction(MF.getFunction()) || !llvmSchedulerFor(MF).empty())
      return false;
    std::vector<MachineInstr *> Instrs;
    for (MachineBasicBlock &Block : MF)
      for (MachineInstr &Instr : Block.instrs())
        Instrs.push_back(&Instr);

    channel().send(phase(), print(MF, true));
    std::string Numbers = channel().receive("order");
    if (!Numbers.empty()) {
      Answer Schedule(Numbers);
      applyOrder(MF, Instrs, IsPostRa ? nullptr : &getAnalysis<SlotIndexesWrapperPass>().getSI(), Schedule);
      applyFlags(Instrs, Schedule);
      if (!IsPostRa && Renumber)
        getAnalysis<SlotIndexesWrapperPass>().getSI().reanalyze(MF);
      // Updating live intervals move by move cannot cross blocks, so they are computed afresh.
      if (!IsPostRa)
        getAnalysis<LiveIntervalsWrapperPass>().getLIS().reanalyze(MF);
    }
    channel().send("applied", print(MF, false));
    return !Numbers.empty();
  }
};

// LLVM drops an inserted pass in silence when the pass that it follows is absent.
class RequireBridge : public ImmutablePass {
  const Bridge &Required;

public:
  static inline char ID;
  explicit RequireBridge(const Bridge &Required) : ImmutablePass(ID), Required(Required) {}

  bool doInitialization(Module &) override {
    if (!Required.IsInPipeline)
      fail("this compile has no " + Required.phase() + " scheduler to replace; optimize with -O1 or higher");
    return false;
  }
};

RegisterTargetPassConfigCallback Hook([](TargetMachine &, legacy::PassManagerBase &Passes, TargetPassConfig *Config) {
  auto Replace = [&](char &Scheduler, bool IsPostRa) {
    auto *Pass = new Bridge(IsPostRa);
    Config->insertPass(&Scheduler, Pass);
    Passes.add(new RequireBridge(*Pass));
  };
  if (!PreRa && !PostRa)
    fail("the plug-in is loaded without -ms-pre-ra or -ms-post-ra");
  switchOffReplacedSchedulers();
  if (!LeftToLlvm.empty())
    Config->insertPass(&RenameIndependentSubregsID, new ChooseScheduler());
  if (PreRa)
    Replace(MachineSchedulerID, false);
  if (PostRa) {
    setOption("misched-postra", "true");
    Replace(PostMachineSchedulerID, true);
  }
});

} // namespace
