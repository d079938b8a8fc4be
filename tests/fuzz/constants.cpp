#include <algorithm>

#include "driver/tune/parameters.h"
#include "fuzzer.h"
#include "support/text.h"

namespace kettle {

/// The first line is the file's kind, as one letter, and then a `--param`.
void fuzz(std::string_view input) {
  const std::size_t end = input.find('\n');
  if (end == 0 || end == input.npos) return;
  const auto [name, values] = parse_axes({std::string(input.substr(1, end - 1))}).front();
  const char* file = input.front() == 'p' ? "/no/such/folder/k.py" : "/no/such/folder/k.cu";
  const Source source = parse_source(file, std::string(input.substr(end + 1)));
  const Source edited = with_parameters(source, {{name, values.front()}});
  const bool has_new_flag = edited.text.starts_with(source.text);
  require(has_new_flag ||
          std::ranges::count(edited.text, '\n') == std::ranges::count(source.text, '\n'));
}

}  // namespace kettle
