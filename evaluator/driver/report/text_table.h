#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "driver/report/console.h"

namespace kettle {

using Lines = std::vector<std::string>;
using Row = std::vector<std::string>;

/// After an empty line. The first row is the heading. A row's last cell sets no column's width.
void add_table(Lines& lines, const std::vector<Row>& rows, const Console& console);

/// After an empty line, and made `printable`.
void add_sentence(Lines& lines, std::string_view text);

/// At most `longest` bytes of `text`, cut between characters, and "…" if it has more.
std::string shortened(std::string_view text, std::size_t longest);

/// The start of its first line.
std::string in_one_line(std::string_view error);

/// "3.1% faster", "4.50× slower".
std::string change_text(double ratio);

}  // namespace kettle
