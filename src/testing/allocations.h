#pragma once

namespace lockon::testing {

/// How many times the calling thread has used `operator new`. Always 0 under AddressSanitizer.
long allocations();

}  // namespace lockon::testing
