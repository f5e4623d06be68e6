// The connection to ms. src/protocol.ts describes the messages.
#pragma once

#include "messages.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/xxhash.h"

#include <cerrno>
#include <cstring>
#include <fcntl.h>
#include <optional>
#include <spawn.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/un.h>

namespace ms {

// The parts of an answer, by kind.
using Answer = StringMap<std::string>;

// Where llc finds its channel, and a server its listening socket.
constexpr int InheritedDescriptor = 3;

inline std::string readFile(const Twine &Path) {
  auto Buffer = MemoryBuffer::getFile(Path);
  return Buffer ? (*Buffer)->getBuffer().str() : "";
}

// The server outlives this compile, so it must hold none of the build's pipes and be out of reach of its Ctrl-C.
inline void startServer(const std::string &Folder, int Listener) {
  std::string Script = Folder + "/serve", Log = Folder + "/log";
  posix_spawn_file_actions_t Actions;
  posix_spawn_file_actions_init(&Actions);
  posix_spawn_file_actions_adddup2(&Actions, Listener, InheritedDescriptor);
  posix_spawn_file_actions_addopen(&Actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&Actions, STDERR_FILENO, Log.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0600);
  posix_spawn_file_actions_adddup2(&Actions, STDERR_FILENO, STDOUT_FILENO);
  for (int Descriptor = InheritedDescriptor + 1; Descriptor < FD_SETSIZE; ++Descriptor)
    if (fcntl(Descriptor, F_GETFD) == 0)
      posix_spawn_file_actions_addclose(&Actions, Descriptor);
  posix_spawnattr_t Attributes;
  posix_spawnattr_init(&Attributes);
  posix_spawnattr_setflags(&Attributes, POSIX_SPAWN_SETSID);
  char Shell[] = "/bin/sh";
  char *Args[] = {Shell, Script.data(), nullptr};
  if (int Error = posix_spawn(nullptr, Shell, &Actions, &Attributes, Args, environ))
    fail("cannot start " + Script + ": " + strerror(Error));
  posix_spawnattr_destroy(&Attributes);
  posix_spawn_file_actions_destroy(&Actions);
}

// Tells environments apart, but for what the shell and make change from one compile of a build to the next.
inline uint64_t environmentDigest() {
  const StringRef Passing[] = {"_", "PWD", "OLDPWD", "SHLVL", "MAKELEVEL", "MAKEFLAGS", "MFLAGS"};
  uint64_t Digest = 0;
  for (char **Entry = environ; *Entry; ++Entry)
    if (!is_contained(Passing, StringRef(*Entry).split('=').first))
      Digest += xxh3_64bits(StringRef(*Entry));
  return Digest;
}

// Connects to the folder's server, starting one if none listens. Its socket is opened here, so that nobody has to wait
// and see whether it has come up: connections queue until it has.
inline int connectToServer(const std::string &Folder, const std::string &SocketName) {
  int Directory = open(Folder.c_str(), O_DIRECTORY | O_CLOEXEC);
  if (Directory < 0)
    fail("cannot open " + Folder + "; ask 'ms compile --clang-flags' again");
  flock(Directory, LOCK_EX);
  // The path of a socket has room for 107 bytes, which the folder's own may exceed.
  sockaddr_un Address{};
  Address.sun_family = AF_UNIX;
  snprintf(Address.sun_path, sizeof Address.sun_path, "/proc/self/fd/%d/%s", Directory, SocketName.c_str());
  auto *Name = reinterpret_cast<sockaddr *>(&Address);
  int Socket = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (connect(Socket, Name, sizeof Address)) {
    int Listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    unlink(Address.sun_path);
    if (bind(Listener, Name, sizeof Address) || listen(Listener, SOMAXCONN) || connect(Socket, Name, sizeof Address))
      fail("cannot open a socket in " + Folder + ": " + strerror(errno));
    startServer(Folder, Listener);
    close(Listener);
  }
  close(Directory);
  return Socket;
}

class Channel {
  static constexpr int ServersTried = 4;
  const std::string Folder, SocketName;
  int Socket = -1;
  std::string Unread, Request;
  bool IsSent = false;

  bool readMore() {
    char Buffer[1 << 16];
    ssize_t Count = recv(Socket, Buffer, sizeof Buffer, 0);
    if (Count > 0)
      Unread.append(Buffer, Count);
    return Count > 0 || (Count < 0 && errno == EINTR);
  }

  std::optional<Answer> receive() {
    Answer Parts;
    while (!Parts.count("end")) {
      size_t HeaderEnd, Size;
      while ((HeaderEnd = Unread.find('\n')) == std::string::npos)
        if (!readMore())
          return {};
      std::string Header = Unread.substr(0, HeaderEnd);
      auto [Kind, Length] = StringRef(Header).split(' ');
      if (Length.getAsInteger(10, Size))
        fail("the scheduler's answer is garbled");
      while (Unread.size() <= HeaderEnd + Size)
        if (!readMore())
          return {};
      Parts[Kind] = Unread.substr(HeaderEnd + 1, Size);
      Unread.erase(0, HeaderEnd + 1 + Size);
    }
    return Parts;
  }

  bool send(StringRef Data) {
    while (!Data.empty()) {
      ssize_t Count = ::send(Socket, Data.data(), Data.size(), MSG_NOSIGNAL);
      if (Count < 0 && errno != EINTR)
        return false;
      Data = Data.drop_front(std::max<ssize_t>(Count, 0));
    }
    return true;
  }

  void disconnect() {
    if (!Folder.empty() && Socket >= 0)
      close(Socket);
    Socket = -1;
    Unread.clear();
  }

  void sendRequest() {
    if (Socket < 0)
      Socket = Folder.empty() ? InheritedDescriptor : connectToServer(Folder, SocketName);
    IsSent = send(Request);
  }

  // No request depends on an earlier one, so a new server can take over from one that died.
  Answer awaitAnswer() {
    for (int Left = Folder.empty() ? 1 : ServersTried; Left;) {
      if (std::optional<Answer> Parts = IsSent ? receive() : std::nullopt)
        return std::move(*Parts);
      disconnect();
      if (--Left)
        sendRequest();
    }
    fail("the scheduler ended without an answer\n" + (Folder.empty() ? "" : readFile(Folder + "/log")));
  }

public:
  // Without a server's folder, the other end is the process that started this one.
  Channel(std::string Folder, bool IsByEnvironment)
      : Folder(std::move(Folder)), SocketName("socket" + (IsByEnvironment ? utohexstr(environmentDigest()) : "")) {}
  ~Channel() { disconnect(); }

  Answer ask(StringRef Kind, ArrayRef<StringRef> Fields) {
    post(Kind, Fields);
    return collect();
  }

  // The two halves of `ask`. Nothing else may be asked between them.
  void post(StringRef Kind, ArrayRef<StringRef> Fields) {
    std::string Payload = join(Fields, StringRef("\0", 1));
    Request = (Kind + " " + Twine(Payload.size()) + "\n" + Payload).str();
    sendRequest();
  }

  Answer collect() {
    Answer Parts = awaitAnswer();
    errs() << Parts.lookup("print");
    if (Parts.count("warn"))
      warnOnce(Parts["warn"]);
    if (Parts.count("fail"))
      fail(Parts["fail"]);
    return Parts;
  }
};

} // namespace ms
