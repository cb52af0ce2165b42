/* What the two halves of the process broker share. */
#ifndef SP_BROKERS_PROCESS_VENTURE_H
#define SP_BROKERS_PROCESS_VENTURE_H

#include "brokers/process/probe.h"
#include "brokers/process/site.h"
#include "brokers/stream.h"

/* One resolve or perform. It is the job's `state`. */
typedef struct {
    sp_job *job;
    sp_site *site;
    sp_level level;
    sp_work work;
    sp_command *running; /* the probe's or the program's, or NULL */
    bool cancelled;

    sp_probe probe;

    sp_command command;
    sp_stage *stage;
    sp_strings masked;
    sp_stream stream;
    sp_timer *meter;
    bool is_metering;
    int64_t began_ns, metered_at;
    sp_error *error; /* the program's, while the meter finishes */
} sp_venture;

/* For the loop's thread. The first two start one; the last frees it, and takes the error. */
void sp_venture_choose_level(sp_venture *venture);
void sp_venture_run(sp_venture *venture);
void sp_venture_end(sp_venture *venture, sp_error *error);

#endif
