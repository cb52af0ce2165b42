/* Each file here stands in for parts that the engine-only build leaves out, and refuses them. */
#ifndef SP_CORE_LEFT_OUT_H
#define SP_CORE_LEFT_OUT_H

#include "base/error.h"

static inline sp_error *sp_left_out(const char *part)
{
    return sp_error_new(SEEPIENT_UNSUPPORTED,
                        "This is seepient-core, the engine-only build, which has no %s. Use the "
                        "full seepient, which is built without SEEPIENT_CORE.",
                        part);
}

#endif
