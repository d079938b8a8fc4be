#pragma once

#include <memory>
#include <optional>

#include "driver/remote/connection.h"
#include "driver/remote/messages.h"

namespace kettle {

/// The Kettle on another machine. It is started for the first call, and kept for later ones.
class RemoteKettle {
 public:
  explicit RemoteKettle(Machine machine) : machine_(std::move(machine)) {}

  const std::string& name() const { return machine_.name; }

  void begin(Work work, std::shared_ptr<const Parcel> parcel);

  /// Waits a moment, and passes on what has come. Gives the answer once there is one: `not-run` if
  /// the machine is out of reach or is lost. Ctrl-C is passed on. Only a sweep needs `points`.
  std::optional<Answer> advance(Observer& observer, PointKeeper* points = nullptr);

 private:
  /// How far the present call has come.
  enum class Stage : std::uint8_t { Unsent, Connecting, Sent, Heard };

  std::optional<Answer> exchange(Observer& observer, PointKeeper* points);
  void send_call();
  void keep_alive();
  std::optional<FromMachine> understand(std::string_view line);
  std::optional<Answer> pass_on(FromMachine message, Observer& observer, PointKeeper* points);
  Answer complete(message::Done done);
  /// Throws, unless there is another way to try.
  void on_closed();
  void drop_connection();
  UserError needs_installing(std::string_view reason) const;
  UserError lost(std::string_view reason) const;

  Machine machine_;
  double silence_limit_ = silence_limit_seconds();
  std::unique_ptr<Connection> connection_;

  Work work_;
  std::shared_ptr<const Parcel> parcel_;
  Stage stage_ = Stage::Unsent;
  bool is_connection_reused_ = false;
  /// What is known of the run, should it never end.
  Result so_far_;
  Stopwatch since_pulse_;
  std::optional<Deadline> last_words_due_;
};

}  // namespace kettle
