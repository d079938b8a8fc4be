#pragma once

#include <string>
#include <vector>

#include "driver/remote/machines.h"

// Logging in takes longer than a warm run, so ssh is asked to keep its connection between commands:
// see ControlMaster in ssh_config(5). It listens on a socket in the runtime folder, and leaves when
// it has been idle for as long as a warm worker would.

namespace kettle {

/// What goes straight after the first word of the machine's command. Empty unless that is OpenSSH,
/// and the user's own settings leave sharing to Kettle.
std::vector<std::string> login_sharing_options(const Machine& machine);

/// Commands that are using a connection finish first.
void end_shared_login(const Machine& machine);
void end_shared_logins();

}  // namespace kettle
