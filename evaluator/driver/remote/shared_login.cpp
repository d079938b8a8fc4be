#include "driver/remote/shared_login.h"

#include <sys/un.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "driver/remote/messages.h"
#include "driver/workers/warm_server.h"
#include "process/child.h"
#include "support/digest.h"
#include "support/folders.h"
#include "support/text.h"

namespace kettle {
namespace {

constexpr const char* login_extension = ".ssh";

/// ssh first binds the path with a dot and 16 letters added, and gives up if that is too long.
constexpr std::size_t longest_socket_path = sizeof(sockaddr_un::sun_path) - 18;

/// The default of ServerAliveCountMax.
constexpr int unanswered_probes = 3;

struct SharedLogin {
  fs::path socket;
  /// The user's ServerAliveInterval. Zero is never.
  std::int64_t probe_seconds = 0;
};

/// `ssh -G` cannot tell `ControlMaster=no` or `ControlPath=none` from the defaults. The user's
/// `-S none` needs no care, since the last `-S` counts.
bool speaks_of_sharing(const std::string& word) {
  const std::string lower = lower_case(word);
  return lower.find("controlmaster") != lower.npos || lower.find("controlpath") != lower.npos;
}

/// Every setting that the command would run with, one a line. It connects to nothing.
std::string ssh_settings(const Machine& machine) {
  const auto ssh = find_program(machine.command.front());
  if (!ssh || fs::path(machine.command.front()).filename() != "ssh") return {};
  std::vector<std::string> query = machine.command;
  query.front() = *ssh;
  query.insert(query.begin() + 1, "-G");
  return printed_by(query);
}

/// ssh would expand `%` and `$`.
bool suits_ssh(const std::string& socket) {
  return socket.size() <= longest_socket_path && socket.find_first_of("%$") == socket.npos;
}

std::optional<SharedLogin> find_shared_login(const Machine& machine) try {
  if (std::ranges::any_of(machine.command, speaks_of_sharing)) return std::nullopt;
  const std::string printed = ssh_settings(machine);
  std::map<std::string_view, std::string_view> settings;
  for (const std::string_view line : split_lines(printed)) {
    if (const auto words = split_words(line); words.size() > 1) settings[words[0]] = words[1];
  }
  if (settings["controlmaster"] != "false" || settings["controlpersist"] != "no")
    return std::nullopt;
  // A connection that stayed would keep its forwarded ports from the user's own ssh.
  for (const char* name : {"controlpath", "localforward", "remoteforward", "dynamicforward"}) {
    if (settings.contains(name)) return std::nullopt;
  }
  // Not ssh's own %C, which is the same for two machines that differ only in their proxies.
  const fs::path socket = runtime_folder() / (digest(printed).substr(0, 16) + login_extension);
  if (!suits_ssh(socket)) return std::nullopt;
  return SharedLogin{socket, parse_integer(settings["serveraliveinterval"]).value_or(0)};
} catch (const std::runtime_error&) {  // There is no private folder.
  return std::nullopt;
}

void end_login_at(const fs::path& socket) {
  if (const auto ssh = find_program("ssh"))
    printed_by({*ssh, "-F", "/dev/null", "-S", socket, "-O", "stop", "unused.invalid"});
  std::error_code ignored;
  fs::remove(socket, ignored);
}

}  // namespace

std::vector<std::string> login_sharing_options(const Machine& machine) {
  // To ssh, zero would be for ever.
  const auto login = idle_seconds() > 0 ? find_shared_login(machine) : std::nullopt;
  if (!login) return {};
  std::vector<std::string> options = {"-S", login->socket, "-oControlMaster=auto",
                                      fmt::format("-oControlPersist={}", idle_seconds())};
  // Unprobed, a connection that died while a laptop slept would hold up every later command.
  const auto probe_seconds = std::llround(std::ceil(silence_limit_seconds() / unanswered_probes));
  if (login->probe_seconds == 0 || login->probe_seconds > probe_seconds)
    options.push_back(fmt::format("-oServerAliveInterval={}", probe_seconds));
  return options;
}

void end_shared_login(const Machine& machine) {
  if (const auto login = find_shared_login(machine)) end_login_at(login->socket);
}

void end_shared_logins() {
  for (const fs::path& path : std::set<fs::path>(fs::directory_iterator(runtime_folder()), {})) {
    std::error_code ignored;
    if (path.extension() == login_extension && fs::is_socket(fs::symlink_status(path, ignored)))
      end_login_at(path);
  }
}

}  // namespace kettle
