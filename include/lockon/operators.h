#pragma once

// All of the image operators. lockon/output.h says what they have in common.

#include "lockon/color.h"
#include "lockon/corners.h"
#include "lockon/filter.h"
#include "lockon/geometry.h"
#include "lockon/hog.h"
#include "lockon/match_template.h"
#include "lockon/matching.h"
#include "lockon/mean_shift.h"
#include "lockon/pixel.h"
#include "lockon/reduce.h"
#include "lockon/spectrum.h"
#include "lockon/stereo.h"
#include "lockon/surf.h"
