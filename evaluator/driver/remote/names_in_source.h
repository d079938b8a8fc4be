#pragma once

#include <string>
#include <string_view>
#include <vector>

// What a source may mean as a file or a folder. Most of these names will be neither.

namespace kettle {

/// In `#include` lines, even inside Python's strings, and in `// kettle:` lines.
std::vector<std::string> names_included(std::string_view text);

/// In strings, and in imports: `import a.b` gives "a/b.py" and "a/__init__.py", among others.
std::vector<std::string> names_in_python(std::string_view text);

}  // namespace kettle
