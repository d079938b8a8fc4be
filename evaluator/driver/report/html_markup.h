#pragma once

#include <string>
#include <string_view>
#include <vector>

// Only `escaped` takes a user's text. The others take HTML.

namespace kettle::html {

/// Safe as HTML text, and inside a quoted attribute.
std::string escaped(std::string_view text);

std::string row(const std::vector<std::string>& cells, const char* tag = "td");

/// Nothing if there are no rows.
std::string table(const std::vector<std::string>& heading, const std::string& rows);

/// Nothing if there is no body.
std::string titled(std::string_view title, const std::string& body);

}  // namespace kettle::html
