// A GPU function's final code as assembly text, and edits to the lines of that text.
#pragma once

#include "messages.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/CodeGen/AsmPrinter.h"
#include "llvm/CodeGen/MachineInstrBuilder.h"
#include "llvm/CodeGen/MachineInstrBundle.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCInstPrinter.h"
#include "llvm/MC/MCStreamer.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Target/TargetMachine.h"

namespace ms {

class LineStreamer : public MCStreamer {
  const std::unique_ptr<MCInstPrinter> Printer;
  raw_ostream &Out;

public:
  LineStreamer(MCContext &Context, const TargetMachine &Machine, raw_ostream &Out)
      : MCStreamer(Context),
        Printer(Machine.getTarget().createMCInstPrinter(Machine.getTargetTriple(), 0, *Machine.getMCAsmInfo(),
                                                        *Machine.getMCInstrInfo(), *Machine.getMCRegisterInfo())),
        Out(Out) {}

  void emitInstruction(const MCInst &Inst, const MCSubtargetInfo &Subtarget) override {
    Printer->printInst(&Inst, 0, "", Subtarget, Out);
    Out << '\n';
  }
  bool emitSymbolAttribute(MCSymbol *, MCSymbolAttr) override { return true; }
  void emitCommonSymbol(MCSymbol *, uint64_t, Align) override {}
};

// Printing leaves no trace in the compile. A block would keep the first symbol that it is asked for, though its number
// may yet change, so labels are made up here.
class FinalCode {
  // What a line was printed from. Inline assembly has a line for each of its own.
  struct Origin {
    MachineInstr *Instr;
    unsigned Line;
  };

  MachineFunction &MF;
  std::string Text;
  raw_string_ostream Out{Text};
  std::unique_ptr<AsmPrinter> Printer;
  std::vector<Origin> Origins;

  void printLabel(const MachineBasicBlock &Block) { Out << ".LBB_" << Block.getNumber(); }

  void printAsmOperand(const MachineInstr &Instr, StringRef Reference) {
    auto [Digits, Modifier] = Reference.split(':');
    unsigned Number, Index = InlineAsm::MIOp_FirstOperand;
    if (Digits.getAsInteger(10, Number))
      return Printer->PrintSpecial(&Instr, Out, Modifier);
    auto IsGroup = [&] { return Index + 1 < Instr.getNumOperands() && Instr.getOperand(Index).isImm(); };
    for (; Number && IsGroup(); --Number)
      Index += InlineAsm::Flag(Instr.getOperand(Index).getImm()).getNumOperandRegisters() + 1;
    // LLVM reports a wrong reference when it prints the function.
    if (!IsGroup())
      return;
    if (const MachineOperand &Operand = Instr.getOperand(Index + 1); Operand.isMBB())
      printLabel(*Operand.getMBB());
    else
      Printer->PrintAsmOperand(&Instr, Index + 1, Modifier.empty() ? nullptr : Modifier.str().c_str(), Out);
  }

  static StringRef asmText(const MachineInstr &Instr) {
    return Instr.getOperand(InlineAsm::MIOp_AsmString).getSymbolName();
  }

  void printInlineAsm(const MachineInstr &Instr) {
    for (StringRef Rest = asmText(Instr); !Rest.empty();) {
      StringRef Plain = Rest.substr(0, Rest.find('$'));
      Out << Plain;
      Rest = Rest.substr(Plain.size() + 1);
      if (Rest.consume_front("$")) {
        Out << '$';
      } else if (!Rest.empty()) {
        bool IsBraced = Rest.consume_front("{");
        StringRef Reference = IsBraced ? Rest.substr(0, Rest.find('}')) : Rest.take_while(isDigit);
        if (!Reference.empty())
          printAsmOperand(Instr, Reference);
        Rest = Rest.substr(Reference.size() + IsBraced);
      }
    }
    Out << '\n';
  }

  void print(const MachineInstr &Instr) {
    if (Instr.isInlineAsm())
      return printInlineAsm(Instr);
    if (!isTargetSpecificOpcode(Instr.getOpcode()))
      return;
    if (!Instr.isBranch() || !Instr.getNumOperands() || !Instr.getOperand(0).isMBB())
      return Printer->emitInstruction(&Instr);
    Out << '\t' << MF.getSubtarget().getInstrInfo()->getName(Instr.getOpcode()).lower() << ' ';
    printLabel(*Instr.getOperand(0).getMBB());
    Out << '\n';
  }

  // LLVM cannot print inline assembly inside a bundle, and nothing that is still to run needs the bundle.
  void unbundle(MachineInstr &Member) {
    MachineInstr &Head = *getBundleStart(Member.getIterator());
    for (auto Next = std::next(Head.getIterator()), End = getBundleEnd(Next); Next != End; ++Next) {
      Next->unbundleFromPred();
      for (MachineOperand &Operand : Next->all_uses())
        Operand.setIsInternalRead(false);
    }
    if (Head.isBundle())
      Head.eraseFromParent();
  }

  void edit(Origin At, bool Replaces, StringRef Line) {
    MachineInstr &Instr = *At.Instr;
    if (Instr.isInlineAsm()) {
      SmallVector<StringRef> Lines;
      asmText(Instr).split(Lines, '\n');
      Replaces ? void(Lines[At.Line] = Line) : void(Lines.insert(Lines.begin() + At.Line, Line));
      Instr.getOperand(InlineAsm::MIOp_AsmString).ChangeToES(MF.createExternalSymbolName(join(Lines, "\n")));
      return;
    }
    if (Instr.isBundled())
      unbundle(Instr);
    BuildMI(*Instr.getParent(), Instr, Instr.getDebugLoc(),
            MF.getSubtarget().getInstrInfo()->get(TargetOpcode::INLINEASM))
        .addExternalSymbol(MF.createExternalSymbolName(Line))
        .addImm(InlineAsm::Extra_HasSideEffects);
  }

public:
  FinalCode(MachineFunction &MF, TargetMachine &Machine) : MF(MF) {
    Printer.reset(
        Machine.getTarget().createAsmPrinter(Machine, std::make_unique<LineStreamer>(MF.getContext(), Machine, Out)));
    Printer->MF = &MF;
    for (MachineBasicBlock &Block : MF) {
      printLabel(Block);
      Out << ":\n";
      Origins.push_back({});
      for (MachineInstr &Instr : Block.instrs()) {
        size_t Start = Text.size();
        print(Instr);
        for (unsigned Line : seq<unsigned>(StringRef(Text).substr(Start).count('\n')))
          Origins.push_back({&Instr, Line});
      }
    }
  }

  StringRef text() const { return Text; }

  // Each edit is a line of "NUMBER insert TEXT" or "NUMBER replace TEXT", in the order of the code that results.
  void apply(StringRef Edits) {
    SmallVector<MachineInstr *> Replaced;
    DenseMap<MachineInstr *, unsigned> LinesAdded;
    for (StringRef Edit : split(Edits, '\n')) {
      size_t Number;
      if (Edit.consumeInteger(10, Number) || Number - 1 >= Origins.size() || !Origins[Number - 1].Instr)
        fail("the repair of " + MF.getName() + " names a line that holds no instruction");
      auto [Instr, Line] = Origins[Number - 1];
      auto [Kind, Text] = Edit.drop_front().split(' ');
      bool Replaces = Kind == "replace";
      // In inline assembly a single $ names an operand.
      SmallVector<StringRef> Parts;
      Text.split(Parts, '$');
      edit({Instr, Line + LinesAdded[Instr]}, Replaces, join(Parts, "$$"));
      LinesAdded[Instr] += !Replaces;
      if (Replaces && !Instr->isInlineAsm())
        Replaced.push_back(Instr);
    }
    for (MachineInstr *Instr : Replaced)
      Instr->eraseFromParent();
  }
};

} // namespace ms
