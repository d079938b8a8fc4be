#include "driver/build/source.h"
#include "driver/check/upload/rules.h"
#include "fuzzer.h"
#include "support/text.h"

namespace kettle {

void fuzz(std::string_view input) {
  const Directives directives = read_directives(input);
  require(read_directives(with_lf_endings(input)).board == directives.board);
  for (const char* name : {"k.py", "k.cu"}) {
    const Upload upload = {name, std::string(input)};
    check_file(upload);
    find_banned_word(upload.lines());
    check_directives(upload, nullptr);
    check_architectures(upload, nullptr);
  }
  parse_source("k.cu", std::string(input));
}

}  // namespace kettle
