/* Where a run's middleware comes from. */
#ifndef SP_API_MIDDLEWARE_H
#define SP_API_MIDDLEWARE_H

#include "api/options.h"

/* Sets a document's `middleware` to the runtime's, whose `defaults` may be NULL, and then the
 * options' own, so that a run can add to what its runtime demands and never drop it. An entry that
 * is there already is not repeated. False if memory runs out. */
bool sp_gather_middleware(sp_json *document, const seepient_options *options,
                          const sp_json *defaults);

#endif
