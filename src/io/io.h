/* The I/O services of one runtime. */
#ifndef SP_IO_IO_H
#define SP_IO_IO_H

#include "base/json_forms.h"
#include "io/http.h"
#include "io/limiter.h"
#include "io/otlp.h"
#include "io/workers.h"

/* What a broker keeps from one job to the next. It sets `release`, which is called on closing. */
typedef struct {
    sp_list items;
    void (*release)(sp_list *items);
} sp_kept;

typedef struct {
    sp_loop *loop;
    sp_workers *disk;
    sp_workers *sql; /* for tools' statements, which can take long */
    sp_http *http;
    sp_json_forms *forms; /* of the events that models stream */
    sp_otlp *otlp;
    sp_limiter limiter;
    sp_kept *sandboxes, *mcp_servers;
} sp_io;

sp_error *sp_io_open(sp_io *io);

/* On the thread that ran the loop, after it has stopped. */
void sp_io_close(sp_io *io);

#endif
