// What differs between operating systems.
#pragma once

namespace heddle::cli {

bool standard_error_is_terminal();

// From now on the first Ctrl-C only sets `interrupted`. A second ends the program.
void catch_interrupts();
bool interrupted();

}  // namespace heddle::cli
