/* The stdio transport: a message to a line. */
#include "brokers/mcp/program.h"
#include "brokers/mcp/server.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

#define READ_SIZE (64 * SP_KIB)
#define MAX_UNSENT (128 * SP_MIB)
#define LOG_SIZE (2 * SP_KIB)

/* A pipe can hold no more reads than this. */
enum { LAST_READS = 17 };
enum { INPUT, OUTPUT, ERRORS, CHILD, WATCHES };

typedef struct {
    sp_mcp_server *server; /* retained while a worker starts the program */
    sp_mcp_program program;
    sp_site *site;
    sp_work work;
    bool is_starting, is_closed, has_sent;
    sp_watch *watches[WATCHES];
    sp_buf unsent, line, log;
    size_t sent;
    bool log_is_cut; /* its first line lacks its start */
} connection;

static void unwatch(connection *self, int which)
{
    sp_watch_free(self->watches[which]);
    self->watches[which] = NULL;
}

static void on_ready(void *context, int fd, int events);

static bool watch(connection *self, int which, int fd)
{
    if (!self->watches[which])
        self->watches[which] = sp_watch_new(self->server->io->loop, fd, on_ready, self);
    if (self->watches[which])
        sp_watch_start(self->watches[which], which == INPUT ? SP_WRITABLE : SP_READABLE);
    return self->watches[which];
}

/* If the server has gone, reading will find that out, and also why. */
static void flush(connection *self)
{
    sp_buf *out = &self->unsent;
    if (self->is_starting || !out->length)
        return;
    ssize_t sent = send(self->program.input, out->data + self->sent, out->length - self->sent,
                        MSG_NOSIGNAL | MSG_DONTWAIT);
    self->sent += (size_t)SP_MAX(sent, 0);
    self->has_sent |= sent > 0;
    if (self->sent == out->length || (sent < 0 && errno != EAGAIN)) {
        sp_buf_free(out);
        self->sent = 0;
        unwatch(self, INPUT);
    } else if (!watch(self, INPUT, self->program.input)) {
        sp_mcp_lose(self->server, sp_error_no_memory());
    }
}

static void take_log(connection *self, sp_text bytes)
{
    sp_buf *log = &self->log;
    sp_mcp_overhear(self->server, bytes.length / 4);
    sp_buf_add_text(log, bytes);
    if (log->length <= LOG_SIZE)
        return;
    memmove(log->data, log->data + log->length - LOG_SIZE, LOG_SIZE);
    sp_buf_truncate(log, LOG_SIZE);
    self->log_is_cut = true;
}

/* One read at a time, so that a flood cannot hold up the loop. False if there was nothing. */
static bool read_some(connection *self, int which)
{
    char room[READ_SIZE];
    int fd = which == OUTPUT ? self->program.output : self->program.errors;
    ssize_t got = self->watches[which] ? read(fd, room, sizeof room) : -1;
    if (got > 0 && which == OUTPUT)
        sp_mcp_receive_lines(self->server, &self->line, (sp_text){room, (size_t)got});
    else if (got > 0)
        take_log(self, (sp_text){room, (size_t)got});
    else if (!got)
        unwatch(self, which);
    return got > 0;
}

static void note_end(connection *self)
{
    for (int i = 0; i < LAST_READS; i++) {
        read_some(self, OUTPUT);
        read_some(self, ERRORS);
    }
    if (self->line.length)
        sp_mcp_receive_lines(self->server, &self->line, sp_text_of("\n"));
    sp_mcp_lose(self->server, sp_error_new(SEEPIENT_IO_ERROR, "its program ended"));
}

static void on_ready(void *context, int fd, int events)
{
    connection *self = context;
    (void)events;
    if (fd == self->program.input)
        flush(self);
    else if (fd != self->program.child)
        read_some(self, fd == self->program.output ? OUTPUT : ERRORS);
    if (fd == self->program.child || !self->watches[OUTPUT])
        note_end(self);
}

static void free_connection(connection *self)
{
    sp_buf_free(&self->unsent);
    sp_buf_free(&self->line);
    sp_buf_free(&self->log);
    free(self);
}

static sp_error *bury(sp_work *work)
{
    sp_mcp_program_bury(&SP_OWNER(work, connection, work)->program);
    return NULL;
}

/* With an error the workers had stopped, so it is still to do. */
static void on_buried(sp_work *work, sp_error *error)
{
    if (error)
        bury(work);
    sp_error_free(error);
    free_connection(SP_OWNER(work, connection, work));
}

static void dispose(connection *self, const sp_io *io)
{
    sp_mcp_program_hang_up(&self->program);
    self->work = (sp_work){bury, on_buried};
    sp_workers_submit(io->disk, &self->work);
}

static sp_error *start(sp_work *work)
{
    connection *self = SP_OWNER(work, connection, work);
    return sp_mcp_program_start(&self->program, &self->server->target, self->site);
}

static void leave_site(connection *self)
{
    if (self->site)
        sp_site_release(self->site);
    self->site = NULL;
}

static void on_started(sp_work *work, sp_error *error)
{
    connection *self = SP_OWNER(work, connection, work);
    sp_mcp_server *server = self->server;
    const sp_mcp_program *program = &self->program;
    self->is_starting = false;
    leave_site(self);
    if (self->is_closed) {
        sp_error_free(error);
        dispose(self, server->io);
    } else if (error || !watch(self, OUTPUT, program->output) ||
               !watch(self, ERRORS, program->errors) ||
               (program->child >= 0 && !watch(self, CHILD, program->child))) {
        sp_mcp_lose(server, error ? error : sp_error_no_memory());
    } else {
        flush(self);
    }
    sp_mcp_release(server);
}

static sp_error *open_connection(sp_mcp_server *server)
{
    connection *self = server->rpc.connection = malloc(sizeof *self);
    if (!self)
        return sp_error_no_memory();
    *self = (connection){server, SP_MCP_NO_PROGRAM, .work = {start, on_started}};
    sp_mcp_program_preface(&server->target, &self->unsent);
    if (server->target.sandbox.is_on &&
        !(self->site = sp_site_acquire(server->io, &server->target.workspace)))
        return sp_error_no_memory();
    self->is_starting = true;
    sp_refs_add(&server->refs);
    sp_workers_submit(server->io->disk, &self->work);
    return NULL;
}

static sp_error *send_message(sp_mcp_server *server, sp_mcp_request *request, sp_buf *message)
{
    connection *self = server->rpc.connection;
    (void)request;
    if (self->unsent.length - self->sent > MAX_UNSENT)
        return sp_error_new(SEEPIENT_LIMIT_EXCEEDED, "it does not read its input");
    sp_buf_add_text(&self->unsent, sp_buf_text(message));
    sp_buf_add_char(&self->unsent, '\n');
    if (self->unsent.failed)
        return sp_error_no_memory();
    flush(self);
    return NULL;
}

static bool forget(sp_mcp_server *server, int64_t id, bool is_answered)
{
    (void)id, (void)is_answered;
    return ((const connection *)server->rpc.connection)->has_sent;
}

/* Whole lines only, since the redactor would not know half of a secret. */
static void explain(const sp_mcp_server *server, sp_buf *out)
{
    const connection *self = server->rpc.connection;
    const char *log = sp_buf_string(&self->log);
    log += self->log_is_cut ? strcspn(log, "\n") : 0;
    log += strspn(log, "\r\n");
    size_t length = strlen(log);
    while (length && strchr(" \r\n", log[length - 1]))
        length--;
    if (length)
        sp_buf_format(out, ". It last wrote: %.*s", (int)length, log);
}

static connection *detach(sp_mcp_server *server)
{
    connection *self = server->rpc.connection;
    server->rpc.connection = NULL;
    self->is_closed = true;
    for (int i = 0; i < WATCHES; i++)
        unwatch(self, i);
    return self;
}

static void close_connection(sp_mcp_server *server)
{
    connection *self = detach(server);
    if (!self->is_starting)
        dispose(self, server->io);
}

static void leave(sp_mcp_server *server)
{
    sp_mcp_program_hang_up(&((connection *)server->rpc.connection)->program);
}

/* The workers have stopped, so nothing else touches the program. */
static void finish(sp_mcp_server *server)
{
    connection *self = detach(server);
    sp_mcp_program_bury(&self->program);
    leave_site(self);
    if (!self->is_starting)
        free_connection(self);
}

const sp_mcp_transport sp_mcp_stdio = {.open = open_connection,
                                       .send = send_message,
                                       .forget = forget,
                                       .explain = explain,
                                       .close = close_connection,
                                       .leave = leave,
                                       .finish = finish};
