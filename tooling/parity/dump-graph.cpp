// Prints LLVM's dependence graph of each region, after its mutations, as one line of JSON on standard error:
//   {"function": NAME, "nodes": [[INSTRUCTION, [[PREDECESSOR, KIND, LATENCY], ...], [SUCCESSOR, ...]], ...]}
// Instructions are numbered by their place in the function before scheduling; the exit node is -1 and comes last.
// GCN schedulers set all mutations aside for a region with IGLP_OPT or group barriers, so those print nothing.
//
// llc -load=dump-graph.so -passes=machine-scheduler -misched=dump-graph -dump-graph-of=STRATEGY|default|post-ra

#include "llvm/CodeGen/MachineScheduler.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/JSON.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace {

cl::opt<std::string> Strategy("dump-graph-of", cl::init("default"));

const char *kindOf(const SDep &Edge) {
  switch (Edge.getKind()) {
  case SDep::Data:
    return "data";
  case SDep::Anti:
    return "anti";
  case SDep::Output:
    return "output";
  case SDep::Order:
    break;
  }
  if (Edge.isWeak())
    return Edge.isCluster() ? "cluster" : "weak";
  if (Edge.isArtificial())
    return "artificial";
  return Edge.isBarrier() ? "barrier" : "memory";
}

class DumpGraph : public ScheduleDAGMutation {
  DenseMap<const MachineInstr *, int> Ids;
  DenseSet<const MachineInstr *> Dumped;

public:
  explicit DumpGraph(const MachineFunction &MF) {
    int Next = 0;
    for (const MachineBasicBlock &Block : MF)
      for (const MachineInstr &Instr : Block)
        Ids[&Instr] = Next++;
  }

  void apply(ScheduleDAGInstrs *Graph) override {
    // Later stages build a region's graph again, from an order that is no longer the input's.
    bool IsFirst = true;
    for (const SUnit &Node : Graph->SUnits)
      IsFirst &= Dumped.insert(Node.getInstr()).second;
    if (!IsFirst || Graph->SUnits.empty())
      return;

    auto IdOf = [&](const SUnit *Node) { return Node->isBoundaryNode() ? -1 : Ids.lookup(Node->getInstr()); };
    json::Array Nodes;
    auto Add = [&](const SUnit &Node) {
      json::Array Preds, Succs;
      for (const SDep &Edge : Node.Preds)
        Preds.push_back(json::Array{IdOf(Edge.getSUnit()), kindOf(Edge), Edge.getLatency()});
      for (const SDep &Edge : Node.Succs)
        Succs.push_back(IdOf(Edge.getSUnit()));
      Nodes.push_back(json::Array{IdOf(&Node), std::move(Preds), std::move(Succs)});
    };
    for (const SUnit &Node : Graph->SUnits)
      Add(Node);
    Add(Graph->ExitSU);

    std::string Line;
    raw_string_ostream(Line) << json::Value(json::Object{{"function", Graph->MF.getName()}, {"nodes", std::move(Nodes)}});
    errs() << Line << "\n";
  }
};

ScheduleDAGInstrs *createScheduler(MachineSchedContext *Context) {
  // No registry leads to the scheduler after allocation, so it runs in the place of the one before.
  if (Strategy == "post-ra") {
    Context->LIS = nullptr;
    ScheduleDAGInstrs *Own = Context->TM->createPostMachineScheduler(Context);
    return Own ? Own : createSchedPostRA(Context);
  }
  if (Strategy == "default") {
    ScheduleDAGInstrs *Own = Context->TM->createMachineScheduler(Context);
    return Own ? Own : createSchedLive(Context);
  }
  for (MachineSchedRegistry *Entry = MachineSchedRegistry::getList(); Entry; Entry = Entry->getNext())
    if (Entry->getName() == Strategy)
      return Entry->getCtor()(Context);
  report_fatal_error("no scheduler is named " + Twine(Strategy), false);
}

MachineSchedRegistry Entry("dump-graph", "Print each region's graph", [](MachineSchedContext *Context) {
  ScheduleDAGInstrs *Scheduler = createScheduler(Context);
  static_cast<ScheduleDAGMI *>(Scheduler)->addMutation(std::make_unique<DumpGraph>(*Context->MF));
  return Scheduler;
});

} // namespace
