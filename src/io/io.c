#include "io/io.h"

enum { DISK_THREADS = 4, SQL_THREADS = 16 };

sp_error *sp_io_open(sp_io *io)
{
    *io = (sp_io){0};
    sp_error *error = sp_loop_new(&io->loop);
    if (error)
        return error;
    io->disk = sp_workers_new(io->loop, "seepient-disk", DISK_THREADS);
    io->sql = sp_workers_new(io->loop, "seepient-sql", SQL_THREADS);
    io->http = sp_http_new(io->loop);
    io->forms = sp_json_forms_new();
    io->otlp = sp_otlp_new(io->loop, io->http);
    io->sandboxes = calloc(1, sizeof *io->sandboxes);
    io->mcp_servers = calloc(1, sizeof *io->mcp_servers);
    if (io->disk && io->sql && io->sandboxes && io->mcp_servers && io->otlp && io->http &&
        io->forms)
        return NULL;
    sp_io_close(io);
    return sp_error_no_memory();
}

static void free_kept(sp_kept *kept)
{
    if (kept && kept->release)
        kept->release(&kept->items);
    free(kept);
}

void sp_io_close(sp_io *io)
{
    sp_otlp_free(io->otlp);
    sp_limiter_free(&io->limiter);
    sp_workers_stop(io->disk);
    free_kept(io->mcp_servers);
    free_kept(io->sandboxes);
    sp_workers_free(io->sql);
    sp_http_free(io->http);
    sp_loop_free(io->loop);
    sp_json_forms_free(io->forms);
    sp_workers_free(io->disk); /* only now, since the loop's last tasks may offer it work */
    *io = (sp_io){0};
}
