#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "driver/history/history.h"

namespace kettle {

inline constexpr std::size_t max_page_source_bytes = std::size_t{16} << 20;

/// The runs' files, as diff_picker.js reads them. Each is stored once, as its changes from a like
/// one, so the page grows with the edits rather than with the runs.
///
/// `sources` has, for each file, the index of its base or -1, and then its steps: a new line, or
/// `[first, count]` of the base's. `others` has lists of `[name, index in sources]`.
class SourceStore {
 public:
  explicit SourceStore(const History& history) : history_(history) {}

  /// Indices into `sources`, of the submission, and into `others`, of the rest.
  struct Files {
    std::size_t source = 0;
    std::size_t others = 0;
  };

  /// Leaves the run out if a file of it is lost. Once one has not fitted, takes no new file.
  void add(const PastRun& run);
  std::optional<Files> files_of(std::int64_t id) const;
  bool is_full() const { return is_full_; }

  /// An element that holds it all as inert JSON.
  std::string html() const;

 private:
  std::optional<std::size_t> add_file(const std::string& hash, const std::string& base_hash);
  /// Adds an item to a JSON list, if there is room.
  bool append(std::string& list, const std::string& item);

  const History& history_;
  std::string sources_;
  std::string others_;
  bool is_full_ = false;
  std::map<std::string, std::size_t> source_by_hash_;
  std::map<std::string, std::size_t> others_by_json_;
  std::map<std::int64_t, Files> runs_;
  /// The hash of the last file stored with each path, and with each name: the next one's base.
  std::map<fs::path, std::string> last_at_path_;
  std::map<std::string, std::string> last_with_name_;
  /// The last file stored, which saves reading most bases again.
  std::string last_hash_;
  std::string last_text_;
};

}  // namespace kettle
