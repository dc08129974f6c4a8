#include "features/surf_describe.h"
#include "features/surf_detect.h"

namespace lockon {

LOCKON_OPERATOR(SurfDetectJob, surf::run_detect)
LOCKON_OPERATOR(SurfRankJob, surf::run_rank)
LOCKON_OPERATOR(SurfDescribeJob, surf::run_describe)

}  // namespace lockon
