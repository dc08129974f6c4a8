#pragma once

#include "arrays.h"

namespace lockon::python {

/// Borrows `source` through DLPack or the buffer protocol. The result is not valid if it offers
/// neither, or refuses.
nb::ndarray<nb::ro> import_memory(nb::handle source, Access access, const ChooseStream& choose);

/// The device that DLPack's numbers stand for. Throws if lockon cannot read its memory.
Device dlpack_device(int type, int index);

}  // namespace lockon::python
