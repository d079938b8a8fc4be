#include "worker/hosts/server.h"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <deque>
#include <list>

#include "protocol/server_requests.h"
#include "worker/hosts/worker.h"

namespace kettle {
namespace {

/// One for each phase of a leaderboard run.
constexpr std::size_t spare_count = 3;

constexpr int poll_milliseconds = 500;

/// Whether CUDA has started here, which would make it unusable in every forked worker.
bool has_opened_cuda() {
  for (const auto& entry : fs::directory_iterator("/proc/self/fd")) {
    std::error_code ignored;
    if (fs::read_symlink(entry, ignored).native().starts_with("/dev/nvidia")) return true;
  }
  return false;
}

class Server {
 public:
  Server(Host& host, Fd listener, const ServerOptions& options)
      : host_(host), options_(options), listener_(std::move(listener)) {}

  void run() {
    while (!stopping_ && is_needed()) {
      wait_for_clients();
      for (Client& client : clients_) answer(client);
      forget_gone_clients();
    }
    if (owns_socket()) unlink(options_.socket.c_str());
    listener_.close();
    spares_.clear();
  }

 private:
  struct Client {
    Channel channel;
    bool is_running = false;
    /// How many more workers it expects to take.
    std::size_t wanted = 0;
  };

  bool owns_socket() const { return file_stamp(options_.socket) == socket_stamp_; }

  /// One that has been replaced still sees its runs through.
  bool is_needed() const {
    return std::ranges::any_of(clients_, &Client::is_running) ||
           (owns_socket() && idle_.seconds() <= options_.idle_seconds);
  }

  std::size_t wanted_in_all() const {
    std::size_t count = 0;
    for (const Client& client : clients_) count += client.wanted;
    return count;
  }

  void wait_for_clients() {
    std::vector<pollfd> events = {{listener_.get(), POLLIN, 0}};
    for (const Client& client : clients_) events.push_back({client.channel.fd(), POLLIN, 0});
    if (poll(events.data(), events.size(), poll_milliseconds) <= 0 || !events[0].revents) return;
    if (Fd socket(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC)); socket) {
      clients_.push_back({Channel(std::move(socket))});
    }
  }

  void answer(Client& client) {
    client.channel.read_available();
    while (const auto line = client.channel.take_line()) {
      if (line->starts_with(request::prepare)) {
        client.is_running = true;
        warm_up_ = decode_warm_up(line->substr(request::prepare.size()));
        client.wanted = warm_up_.workers;
        refill(std::max(wanted_in_all(), spares_.empty() ? spare_count : 0));
      } else if (*line == request::take) {
        hand_over_spare(client.channel);
        if (client.wanted > 0) --client.wanted;
      } else if (*line == request::status) {
        forget_dead_spares();
        client.channel.send(fmt::format("{} {}", getpid(), spares_.size()));
      } else if (*line == request::stop) {
        stopping_ = true;
      }
    }
  }

  /// Spares are replaced only when a run is over, since starting CUDA slows others' calls to it.
  void forget_gone_clients() {
    bool run_ended = false;
    for (const Client& client : clients_) {
      if (client.is_running) idle_ = Stopwatch();
      run_ended |= client.is_running && !client.channel.is_open();
    }
    clients_.remove_if([](const Client& client) { return !client.channel.is_open(); });
    if (!run_ended || stopping_) return;
    refill(spare_count);
    if (std::ranges::none_of(clients_, &Client::is_running)) spares_.resize(spare_count);
  }

  void hand_over_spare(Channel& client) {
    forget_dead_spares();
    if (spares_.empty()) add_spare();
    if (!client.send("worker", spares_.front()->descriptors())) return;
    spares_.front()->release();
    spares_.pop_front();
  }

  void refill(std::size_t count) {
    forget_dead_spares();
    while (spares_.size() < count) add_spare();
  }

  void add_spare() {
    spares_.push_back(
        host_.fork([this]() -> int { run_warm_worker(host_, warm_up_, options_.gpu_lock); }));
  }

  void forget_dead_spares() {
    std::erase_if(spares_, [](const auto& spare) { return spare->has_ended(); });
  }

  Host& host_;
  const ServerOptions& options_;
  Fd listener_;
  std::string socket_stamp_ = file_stamp(options_.socket);
  std::list<Client> clients_;
  std::deque<std::unique_ptr<Child>> spares_;
  WarmUp warm_up_;
  Stopwatch idle_;
  bool stopping_ = false;
};

}  // namespace

void serve(Host& host, Fd listener, const ServerOptions& options) {
  if (has_opened_cuda()) {
    std::fputs("An import started CUDA, so workers cannot be forked.\n", stderr);
    return;
  }
  if (!fs::exists(options.socket)) return;  // It was replaced while it was still importing.
  prctl(PR_SET_NAME, "kettle-server");
  std::signal(SIGCHLD, SIG_IGN);  // Reaps the keepers of the workers that it hands over.
  fs::current_path("/");
  Server(host, std::move(listener), options).run();
}

}  // namespace kettle
