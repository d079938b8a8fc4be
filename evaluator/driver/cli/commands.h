#pragma once

#include <string>
#include <vector>

#include "support/error.h"

namespace kettle {

class Commands;

// Each is in the file of its name.
void add_evaluations(Commands& commands);
void add_new(Commands& commands);
void add_new_task(Commands& commands);
void add_pack(Commands& commands);
void add_completion(Commands& commands);
void add_compare(Commands& commands);
void add_sweep(Commands& commands);
void add_profile(Commands& commands);
void add_report(Commands& commands);
void add_log(Commands& commands);
void add_show(Commands& commands);
void add_boards(Commands& commands);
void add_doctor(Commands& commands);
void add_install(Commands& commands);
void add_stop(Commands& commands);
void add_serve(Commands& commands);

/// `words` start with the program's own name.
ExitCode run_command_line(const std::vector<std::string>& words);

}  // namespace kettle
