#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kettle {

/// One result's part of a page, from its JSON. Throws `std::runtime_error` if that is not a result.
std::string html_section(std::string_view result_json);

struct PageScript {
  std::string_view code;
  /// Of `code`, in base64.
  std::string_view sha256;
};

/// A page that needs no network. The browser is told to run no script but this one.
std::string html_page(const std::vector<std::string>& sections, const PageScript& script = {});

}  // namespace kettle
