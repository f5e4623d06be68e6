// Which compiles and phases the plug-in takes part in.
#pragma once

#include "channel.h"

#include "llvm/IR/Module.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Path.h"

#include <dlfcn.h>

namespace ms {

static cl::list<std::string> Words("ms-bridge", cl::CommaSeparated, cl::desc("The phases that ms takes part in"));

// llc gets these as -ms-bridge. clang would hand such an option to its assembler and linker too, which refuse it. So a
// build loads the plug-in through a link in its server's folder, and the words are in the file `settings` there.
struct Settings {
  // Empty in llc.
  std::string ServerFolder;
  bool PreRa, PostRa;
  // A compile that cannot be scheduled fails.
  bool IsStrict;
  // LLVM's verifier runs around its scheduler.
  bool IsVerified;
  // The answers may depend on the environment.
  bool ReadsEnvironment;
  // The schedules are saved ones.
  bool IsSaved;
  // An answer may ask for LLVM's software pipeliner.
  bool MayPipeline;
  // The linker loads the plug-in too.
  bool CoversLto;

  static const Settings &get() {
    static const Settings Only;
    return Only;
  }

  void cannotSchedule(const Twine &Cause) const {
    if (IsStrict)
      fail(Cause);
    warnOnce(Cause);
  }

private:
  Settings() {
    std::string Text = join(Words.begin(), Words.end(), ",");
    if (Dl_info Self; Text.empty() && dladdr(&Words, &Self)) {
      ServerFolder = sys::path::parent_path(Self.dli_fname);
      Text = readFile(ServerFolder + "/settings");
    }
    if (Text.empty())
      fail("the plug-in was loaded without its settings; ask 'ms compile --clang-flags' again");
    auto Has = [&](StringRef Word) { return is_contained(split(Text, ','), Word); };
    PreRa = Has("pre-ra");
    PostRa = Has("post-ra");
    IsStrict = Has("strict");
    IsVerified = Has("verify");
    ReadsEnvironment = Has("environment");
    IsSaved = Has("saved");
    MayPipeline = IsSaved || Has("pipeliner");
    CoversLto = Has("lto");
  }
};

// clang marks both sides of a HIP compile with globals of such names.
inline bool isHip(const Module &M) {
  return any_of(M.global_values(), [](const GlobalValue &Global) { return Global.getName().starts_with("__hip_"); });
}

} // namespace ms
