# Gives `target` the header NAME_js.h, which defines the script NAME.js as the `PageScript` NAME_js.
function(embed_script target script)
  cmake_path(ABSOLUTE_PATH script)
  cmake_path(GET script STEM name)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${script})
  file(READ ${script} code)

  # A page's policy names its script by this. CMake has no base64.
  execute_process(COMMAND ${Python_EXECUTABLE} -c [[
import base64, hashlib, pathlib, sys
code = pathlib.Path(sys.argv[1]).read_text(encoding="utf-8")
print(base64.b64encode(hashlib.sha256(code.encode()).digest()).decode(), end="")
]] ${script} OUTPUT_VARIABLE sha256 COMMAND_ERROR_IS_FATAL ANY)

  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/embedded/${name}_js.h @ONLY CONTENT [[
#pragma once
#include "driver/report/html.h"
namespace kettle {
inline constexpr PageScript @name@_js = {R"script(@code@)script", "@sha256@"};
}
]])
  target_include_directories(${target} PRIVATE ${PROJECT_BINARY_DIR}/embedded)
endfunction()
