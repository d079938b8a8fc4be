#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace kettle {

std::string_view trim(std::string_view text);
std::string_view without_bom(std::string_view text);
std::string lower_case(std::string_view text);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

/// With LF in place of each CRLF or CR.
std::string with_lf_endings(std::string_view text);

/// Splits at every `separator`, keeping empty pieces.
std::vector<std::string_view> split(std::string_view text, char separator);

/// Splits at LF, CRLF or CR. A final line ending starts no further line.
std::vector<std::string_view> split_lines(std::string_view text);

/// Splits at runs of white space.
std::vector<std::string_view> split_words(std::string_view text);

/// The whole of `text` as a decimal integer with an optional sign, if it is one that fits.
std::optional<std::int64_t> parse_integer(std::string_view text);

/// The offset of the first byte that is not valid UTF-8, if there is one.
std::optional<std::size_t> find_invalid_utf8(std::string_view text);

/// The candidate that takes the fewest edits to reach from `name`; empty if there are none.
std::string nearest_name(std::string_view name, std::span<const std::string> candidates);

/// Whether `name` differs from `known` only in letter case, or by a slip of one or two keys.
bool is_near_miss(std::string_view name, std::string_view known);

/// "1 element", "2 elements".
std::string counted(std::int64_t count, std::string_view noun);

/// "256 MiB" or "62.5 GiB".
std::string binary_size(std::int64_t bytes);

/// "0.042%", "4.2%" or "420%".
std::string percent(double share);

/// `repr(value)` in Python, which is how the official harness prints numbers.
std::string python_float(double value);

/// `repr(tuple(values))` in Python: `()`, `(1,)` or `(1, 2)`.
std::string python_tuple(std::span<const std::int64_t> values);

/// A command as a user would type it into a shell. For display only.
std::string shell_line(std::span<const std::string> arguments);

}  // namespace kettle
