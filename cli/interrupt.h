#pragma once

#include <stop_token>

namespace lockon::cli {

/// Makes Ctrl-C, SIGTERM and SIGHUP request the returned stop, so that files can be finished; a
/// second one, a second later, ends the program at once. A closed pipe or a file size limit becomes
/// a failed write. Call it before any thread starts.
std::stop_token catch_interrupts();

/// If one of those signals came, dies of it, which tells a shell to leave its loop too.
void end_if_interrupted();

}  // namespace lockon::cli
