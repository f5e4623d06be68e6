// IR as text does not record the order in which a value lists its uses, and passes such as loop strength reduction go by it.
#pragma once

#include "llvm/ADT/DenseMap.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/InstIterator.h"

#include <tuple>

namespace ms {
using namespace llvm;

// Gives a function the lists that it would have if it had been printed and read again. The parser puts each use in front
// of the earlier ones. Uses above a definition wait on a placeholder, and are turned round once more when it is replaced.
inline void orderUsesAsParsed(Function &F) {
  DenseMap<const Value *, int> Places;
  int Count = 0;
  for (Instruction &Instr : instructions(F))
    Places[&Instr] = ++Count;
  auto Sort = [&](Value &Used) {
    // Arguments and blocks never need a placeholder, and have place 0.
    auto Key = [&, Defined = Places.lookup(&Used)](const Use &Each) {
      int Place = Places.lookup(Each.getUser()), Operand = Each.getOperandNo();
      return Place > Defined ? std::tuple(0, -Place, -Operand) : std::tuple(1, Place, Operand);
    };
    Used.sortUseList([&](const Use &A, const Use &B) { return Key(A) < Key(B); });
  };
  for (Argument &Each : F.args())
    Sort(Each);
  for (BasicBlock &Block : F) {
    Sort(Block);
    for (Instruction &Instr : Block)
      Sort(Instr);
  }
}

} // namespace ms
