#pragma once

#include <string>
#include <utility>
#include <vector>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "driver/report/html_markup.h"

// Reading a saved result for a page. Each of these throws if a field has the wrong type.

namespace kettle::html {

using Value = nlohmann::json;

/// A missing field is null, since most belong to only some commands.
const Value& field(const Value& object, const char* name);

/// Not escaped.
std::string plain(const Value& value);

/// All that comes from a result reaches the page through `escaped`, and most of it through here.
std::string text(const Value& object, const char* name);

/// From a field in seconds.
std::string time(const Value& object, const char* name);

/// A verdict or an outcome, in its colour.
std::string coloured(const Value& object, const char* name);

/// Charts take logarithms, and can show nothing else.
double positive(const Value& value);

/// Those that are there, in the order that they run in.
std::vector<std::pair<std::string, const Value*>> phases_in(const Value& runs);

}  // namespace kettle::html
