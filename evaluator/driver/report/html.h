#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kettle {

/// One result's part of a page, from its JSON. Throws `std::runtime_error` if that is not a result.
std::string html_section(std::string_view result_json);

/// A page that needs no network and runs no script.
std::string html_page(const std::vector<std::string>& sections);

}  // namespace kettle
