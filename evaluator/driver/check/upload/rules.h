#pragma once

#include <optional>
#include <string>
#include <vector>

#include "boards/board_gpu.h"
#include "boards/catalog.h"
#include "driver/build/local_files.h"
#include "driver/check/upload/lines.h"
#include "result/finding.h"

// What kernelbot, the server, and popcorn-cli, its client, require of an upload.

namespace kettle {

struct Upload {
  fs::path path;
  /// Exactly as the server would get them.
  std::string bytes;
  /// What popcorn-cli would be given as `--leaderboard` and `--gpu`. Empty for nothing.
  std::string board;
  std::string gpu;

  bool is_python() const { return path.extension() == ".py"; }
  std::vector<Line> lines() const { return numbered_lines(bytes, is_python()); }
};

/// Its name, size and encoding.
Findings check_file(const Upload& upload);

std::optional<Finding> check_name_for_rudeness(const std::string& name);

/// The finding for a text file that is too large for Kettle even to read.
std::optional<Finding> check_size_unread(const fs::path& file);

Findings find_banned_word(const std::vector<Line>& lines);

/// The rules on text, for the headers that would be packed with a native source.
Findings check_headers(const LocalFiles& local);

/// `board` is the one that it would go to, if that is known.
Findings check_directives(const Upload& upload, const Board* board);

/// Whether the code is built for the named GPU, or with none named for any of the board's.
Findings check_architectures(const Upload& upload, const Board* board);

/// Whether its own flags surely give code that runs on the one GPU and not on the other.
bool builds_only_for(const Upload& upload, Capability one, Capability other);

std::optional<Finding> check_deadline(const Board& board);

/// The server's reasons to refuse it that take no time to find, as warnings, one of each code.
Findings warn_of_refusal(const Upload& upload, const Board& board);

}  // namespace kettle
