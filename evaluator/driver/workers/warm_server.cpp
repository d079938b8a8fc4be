#include "driver/workers/warm_server.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <set>

#include "driver/machine/installation.h"
#include "driver/machine/torch_package.h"
#include "process/file_lock.h"
#include "protocol/server_requests.h"
#include "support/digest.h"
#include "support/error.h"
#include "support/folders.h"
#include "support/text.h"

namespace kettle {
namespace {

constexpr std::int64_t default_idle_seconds = 300;

/// A server answers only once its imports are done.
constexpr double answer_seconds = 60;

/// Binds or connects. The path goes by way of its folder's descriptor, since a socket's address
/// holds only 107 bytes.
Fd open_socket(const fs::path& path, int (*attach)(int, const sockaddr*, socklen_t)) {
  const Fd folder(open(path.parent_path().c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
  sockaddr_un address = {.sun_family = AF_UNIX};
  fmt::format("/proc/self/fd/{}/{}", folder.get(), path.filename().string())
      .copy(address.sun_path, sizeof address.sun_path - 1);
  Fd socket(checked(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0), "cannot open a socket"));
  if (attach(socket.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) != 0) return {};
  return socket;
}

/// Sockets are named `<kind>.<fingerprint>.socket`.
std::set<fs::path> server_sockets() {
  std::set<fs::path> sockets(fs::directory_iterator(runtime_folder()), {});
  std::erase_if(sockets, [](const fs::path& path) {
    std::error_code ignored;
    const std::string name = path.filename();
    return path.extension() != ".socket" || !fs::is_socket(fs::symlink_status(path, ignored)) ||
           !(name.starts_with("python-") || name.starts_with("native-"));
  });
  return sockets;
}

std::string kind_of(const fs::path& socket) {
  return socket.stem().stem();
}

fs::path log_of(const WarmServer::Identity& identity) {
  return runtime_folder() / (identity.kind + ".log");
}

/// Covers all that a server takes in when it starts, and that a job cannot change afterwards.
std::string fingerprint(const WarmServer::Identity& identity) {
  const Installation& parts = installation();
  Fingerprint fingerprint;
  for (const std::string& argument : identity.host.arguments) fingerprint.add(argument);
  fingerprint.add(identity.gpu_lock.native()).add(std::to_string(idle_seconds()));

  // The arguments name a worker in the cache, and `built-for` is written after one built ahead.
  // Installing or removing any package changes the stamp of the folder that holds torch.
  for (const fs::path& file :
       {fs::path("/proc/self/exe"), parts.local / "built-for", parts.python,
        installed_torch().folder / "version.py", installed_torch().folder.parent_path()}) {
    fingerprint.add(file_stamp(file));
  }
  for (const fs::path& file :
       std::set<fs::path>(fs::recursive_directory_iterator(parts.python_host), {})) {
    if (file.extension() == ".py") fingerprint.add(file_stamp(file));
  }

  for (const auto& [name, value] : start_up_variables(identity.host.environment)) {
    fingerprint.add(name).add(value);
  }
  for (const char* name : {"HOME", "LANG", "LC_ALL", "LC_CTYPE", "PATH", "TMPDIR"}) {
    fingerprint.add(environment_variable(name).value_or(""));
  }
  const std::string python_path = environment_variable("PYTHONPATH").value_or("/");
  for (const std::string_view entry : split(python_path, ':')) {
    fingerprint.add((fs::current_path() / entry).native());
  }

  cpu_set_t cores = {};
  sched_getaffinity(0, sizeof cores, &cores);
  fingerprint.add({reinterpret_cast<const char*>(&cores), sizeof cores});
  return fingerprint.add(try_read_file("/proc/self/limits").value_or("")).hex().substr(0, 16);
}

/// This process makes the socket, so that requests can queue while the server is still importing.
Fd start_server(const WarmServer::Identity& identity, const fs::path& socket) {
  // A server leaves once it finds its socket gone.
  for (const fs::path& other : server_sockets()) {
    if (kind_of(other) == identity.kind) fs::remove(other);
  }
  const Fd listener = open_socket(socket, bind);
  checked(listener ? listen(listener.get(), SOMAXCONN) : -1, "cannot create " + socket.string());

  Command command = identity.host;
  command.arguments.insert(command.arguments.end(),
                           {"serve", socket, std::to_string(idle_seconds())});
  if (!identity.gpu_lock.empty()) command.arguments.push_back(identity.gpu_lock);
  Fd connection = open_socket(socket, connect);
  command.start_detached(listener.get(), log_of(identity));
  return connection;
}

Fd connect_or_start(const WarmServer::Identity& identity) {
  const fs::path folder = runtime_folder();
  const fs::path socket =
      folder / fmt::format("{}.{}.socket", identity.kind, fingerprint(identity));
  if (Fd connection = open_socket(socket, connect)) return connection;

  FileLock starting(folder / "start.lock");
  starting.acquire(FileLock::Mode::Exclusive);
  if (Fd connection = open_socket(socket, connect)) return connection;
  return start_server(identity, socket);
}

}  // namespace

WarmServer::WarmServer(const Identity& identity, const WarmUp& work)
    : channel_(connect_or_start(identity)), log_(log_of(identity)) {
  prepare(work);
}

void WarmServer::prepare(const WarmUp& work) {
  channel_.send(std::string(request::prepare) + encode(work));
}

std::unique_ptr<Child> WarmServer::take(const Deadline& deadline) {
  if (!channel_.send(request::take) || !channel_.receive(deadline)) return nullptr;
  return std::make_unique<Child>(channel_.take_descriptors());
}

std::string WarmServer::last_words() const {
  CapturedOutput log;
  log.append(try_read_file(log_).value_or(""));
  return log.last_line();
}

std::int64_t idle_seconds() {
  return environment_count("KETTLE_IDLE_SECONDS", default_idle_seconds);
}

std::vector<ServerStatus> list_servers() {
  std::vector<ServerStatus> servers;
  for (const fs::path& socket : server_sockets()) {
    Channel channel(open_socket(socket, connect));
    channel.send(request::status);
    const std::string answer = channel.receive(Deadline(answer_seconds)).value_or("");
    if (const auto words = split_words(answer); words.size() == 2) {
      servers.push_back({kind_of(socket), static_cast<int>(parse_integer(words[0]).value_or(0)),
                         static_cast<int>(parse_integer(words[1]).value_or(0))});
    }
  }
  return servers;
}

int stop_servers() {
  int stopped = 0;
  for (const fs::path& socket : server_sockets()) {
    Channel channel(open_socket(socket, connect));
    if (channel.send(request::stop)) {
      channel.receive(Deadline(answer_seconds));
      ++stopped;
    }
    fs::remove(socket);
  }
  return stopped;
}

}  // namespace kettle
