#include "faults/mock.h"

#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

typedef struct {
    uv_tcp_t socket;
    uv_timer_t delay;
    sp_buf input;
    mock_reply reply;
} client;

static uv_tcp_t listener;
static mock_handler *handle;
static size_t activity;

static void free_client(uv_handle_t *delay)
{
    client *self = SP_OWNER(delay, client, delay);
    sp_buf_free(&self->input);
    sp_buf_free(&self->reply.body);
    free(self);
}

static void on_closed(uv_handle_t *socket)
{
    uv_close((uv_handle_t *)&SP_OWNER(socket, client, socket)->delay, free_client);
}

/* A reset leaves no socket in TIME_WAIT, where a long campaign would use up the ports. */
static void hang_up(client *self, bool resets)
{
    uv_timer_stop(&self->delay);
    if (!resets || uv_tcp_close_reset(&self->socket, on_closed))
        uv_close((uv_handle_t *)&self->socket, on_closed);
}

/* Replies are small enough for the socket to take at once. */
static void send_reply(uv_timer_t *delay)
{
    client *self = SP_OWNER(delay, client, delay);
    mock_reply *reply = &self->reply;
    char head[128];
    int length = snprintf(
        head, sizeof head, "HTTP/1.1 %d -\r\nContent-Type: %s\r\nContent-Length: %zu\r\n\r\n",
        reply->status ? reply->status : 200,
        reply->status ? "application/json" : "text/event-stream", reply->body.length);
    uv_buf_t parts[] = {{head, (size_t)length},
                        {reply->body.data, reply->ending ? reply->breaks_at : reply->body.length}};
    if (!reply->ending || reply->breaks_at)
        uv_try_write((uv_stream_t *)&self->socket, parts, 2);
    if (reply->ending == MOCK_CLOSE || reply->ending == MOCK_RESET)
        hang_up(self, reply->ending == MOCK_RESET);
}

static void answer_if_whole(client *self)
{
    char *head = self->input.data, *end = strstr(head, "\r\n\r\n");
    if (!end)
        return;
    const char *size = memmem(head, (size_t)(end - head), "Content-Length:", 15);
    sp_text body = {end + 4, size ? strtoul(size + 15, NULL, 10) : 0};
    if (body.data + body.length > head + self->input.length)
        return;
    char *path = strchr(head, ' ') + 1;
    *strchr(path, ' ') = '\0';
    sp_buf_truncate(&self->reply.body, 0);
    self->reply = (mock_reply){.body = self->reply.body};
    handle(path, body, &self->reply);
    sp_buf_truncate(&self->input, 0);
    if (self->reply.delay_ms)
        uv_timer_start(&self->delay, send_reply, (uint64_t)self->reply.delay_ms, 0);
    else
        send_reply(&self->delay);
}

static void lend_room(uv_handle_t *socket, size_t wanted, uv_buf_t *room)
{
    static char bytes[65536];
    (void)socket, (void)wanted;
    *room = uv_buf_init(bytes, sizeof bytes);
}

static void on_read(uv_stream_t *socket, ssize_t length, const uv_buf_t *room)
{
    client *self = SP_OWNER(socket, client, socket);
    activity++;
    if (length < 0) {
        hang_up(self, true);
    } else if (length) {
        sp_buf_append(&self->input, room->base, (size_t)length);
        answer_if_whole(self);
    }
}

static void on_connection(uv_stream_t *server, int failure)
{
    client *self = calloc(1, sizeof *self);
    require(self && !failure, "the mock cannot accept a connection");
    activity++;
    uv_tcp_init(server->loop, &self->socket);
    uv_timer_init(server->loop, &self->delay);
    uv_accept(server, (uv_stream_t *)&self->socket);
    uv_read_start((uv_stream_t *)&self->socket, lend_room, on_read);
}

int mock_listen(uv_loop_t *loop, mock_handler *handler)
{
    struct sockaddr_in address;
    int size = sizeof address;
    signal(SIGPIPE, SIG_IGN);
    handle = handler;
    uv_ip4_addr("127.0.0.1", 0, &address);
    require(!uv_tcp_init(loop, &listener) &&
                !uv_tcp_bind(&listener, (struct sockaddr *)&address, 0) &&
                !uv_listen((uv_stream_t *)&listener, SOMAXCONN, on_connection) &&
                !uv_tcp_getsockname(&listener, (struct sockaddr *)&address, &size),
            "the mock cannot listen");
    return ntohs(address.sin_port);
}

void mock_catch_up(void)
{
    for (size_t before = activity - 1; before != activity;) {
        before = activity;
        uv_run(listener.loop, UV_RUN_NOWAIT);
    }
}

int mock_start_apart(mock_handler *handler)
{
    int ends[2], port = 0;
    require(!pipe(ends), "no pipe");
    fflush(stdout);
    if (!fork()) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        port = mock_listen(uv_default_loop(), handler);
        if (write(ends[1], &port, sizeof port) > 0)
            uv_run(uv_default_loop(), UV_RUN_DEFAULT);
        _exit(EXIT_FAILURE);
    }
    close(ends[1]);
    require(read(ends[0], &port, sizeof port) == sizeof port, "the mock did not start");
    close(ends[0]);
    return port;
}
