#include "boards/image.h"

#include <fnmatch.h>

#include <algorithm>

#include "boards/yaml.h"
#include "support/text.h"

namespace kettle {
namespace {

bool matches_any(const std::string& name, const std::vector<std::string>& patterns) {
  return std::ranges::any_of(patterns, [&](const std::string& pattern) {
    return fnmatch(pattern.c_str(), name.c_str(), FNM_PATHNAME | FNM_LEADING_DIR) == 0;
  });
}

}  // namespace

bool Image::has_module(const std::string& name) const {
  return matches_any(name, modules);
}

bool Image::lacks_standard_module(const std::string& name) const {
  return matches_any(name, lacking_standard_modules);
}

bool Image::has_header(const std::string& name) const {
  const bool is_standard_cpp = name.find_first_of("./") == std::string::npos;
  return is_standard_cpp || matches_any(name, headers);
}

bool Image::has_library(const std::string& name) const {
  return matches_any(name, libraries);
}

std::optional<Image> find_image(const fs::path& task_specs, std::string_view gpu) {
  const Yaml runners = Yaml::load(task_specs / "runners.yml");
  const auto is_it = [&](const std::string& name) { return lower_case(name) == lower_case(gpu); };
  if (std::ranges::none_of(runners.texts_at("gpus"), is_it)) return std::nullopt;
  return Image{.python = runners.at("python").text(),
               .date = runners.at("date").text(),
               .modules = runners.texts_at("modules"),
               .lacking_standard_modules = runners.texts_at("lacking_standard_modules"),
               .headers = runners.texts_at("headers"),
               .libraries = runners.texts_at("libraries")};
}

}  // namespace kettle
