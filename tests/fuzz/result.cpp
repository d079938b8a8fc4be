#include "driver/report/html.h"
#include "fuzzer.h"

namespace kettle {

void fuzz(std::string_view input) {
  try {
    require(html_section(input).find("<script") == std::string::npos);
  } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): that is how it refuses.
  }
}

}  // namespace kettle
