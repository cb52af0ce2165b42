/* What the blocking calls that take options share. */
#ifndef SP_API_ADMIN_H
#define SP_API_ADMIN_H

#include "api/config.h"
#include "api/status.h"

#include <seepient/admin.h>

/* One call's arguments, and the JSON that it reports. */
typedef struct {
    sp_setup setup;
    const char *id, *text;
    int64_t after, limit;
    sp_buf out;
} sp_admin;

/* Runs `perform` on this thread while the runtime is held open. It gets the sp_admin. */
seepient_status sp_admin_here(const seepient_options *options, sp_error *(*perform)(void *admin),
                              sp_admin *admin, seepient_value **value, seepient_error **error);

/* The same on the store thread. */
seepient_status sp_admin_in_store(const seepient_options *options,
                                  sp_error *(*perform)(void *admin), sp_admin *admin,
                                  seepient_value **value, seepient_error **error);

/* The same for a list that starts at the latest. The sp_admin's `after` is never 0. */
seepient_status sp_admin_page(const seepient_options *options, sp_error *(*perform)(void *admin),
                              int64_t after, int64_t limit, seepient_value **value,
                              seepient_error **error);

#endif
