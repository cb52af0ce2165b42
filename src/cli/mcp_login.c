/* seepient mcp login and logout. The command is the host, so it is the one that listens. */
#include "command.h"
#include "output.h"
#include "signals.h"

#include <arpa/inet.h>
#include <poll.h>
#include <unistd.h>

enum { LINE_SIZE = 16 * 1024, VISIT_MS = 2000, CHECK_MS = 250 };

typedef struct {
    int listener; /* or -1 */
    int port;
} porch;

/* On loopback. Port 0 is any. */
static porch open_porch(int port)
{
    struct sockaddr_in address = {AF_INET, htons((uint16_t)port), {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd < 0)
        return (porch){-1};
    if (!setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) &&
        !bind(fd, (struct sockaddr *)&address, size) && !listen(fd, 16) &&
        !getsockname(fd, (struct sockaddr *)&address, &size))
        return (porch){fd, ntohs(address.sin_port)};
    close(fd);
    return (porch){-1};
}

static void close_porch(const porch *self)
{
    if (self->listener >= 0)
        close(self->listener);
}

/* 0 unless the URI is one that we could listen at. */
static int port_of(const char *uri)
{
    static const char *const starts[] = {"http://127.0.0.1:", "http://localhost:"};
    for (size_t i = 0; i < 2; i++)
        if (!strncmp(uri, starts[i], strlen(starts[i])))
            return (uint16_t)strtol(uri + strlen(starts[i]), NULL, 10);
    return 0;
}

/* Up to and with `end`, or until the input ends or stalls. */
static size_t read_until(int fd, const char *end, int timeout_ms, char line[LINE_SIZE])
{
    size_t length = 0;
    *line = '\0';
    while (length < LINE_SIZE - 1 && !strstr(line, end) && signals_await(fd, POLLIN, timeout_ms)) {
        ssize_t count = read(fd, line + length, LINE_SIZE - 1 - length);
        if (count <= 0)
            break;
        line[length += (size_t)count] = '\0';
    }
    return length;
}

/* Anything on this machine can visit, so only a visit with the state counts. */
static void take_visit(int listener, seepient_event *request)
{
    char head[LINE_SIZE];
    int fd = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
    if (fd < 0)
        return;
    read_until(fd, "\r\n\r\n", VISIT_MS, head);
    char *target = head + strcspn(head, "/");
    target[strcspn(target, " \r\n")] = '\0';
    bool is_ours = strstr(target, string_at(seepient_event_data(request), "state"));
    char *reply = text_format(
        "HTTP/1.1 %s\r\nContent-Type: text/plain\r\nConnection: close\r\n\r\n%s\n",
        is_ours ? "200 OK" : "404 Not Found",
        is_ours ? "You can close this page, and go back to the terminal." : "Not found.");
    /* A SIGPIPE from a visitor who has left would end the sign-in. */
    send(fd, reply, strlen(reply), MSG_NOSIGNAL);
    free(reply);
    close(fd);
    if (is_ours)
        seepient_event_answer(request, target);
}

/* False at the end of the input. */
static bool take_paste(seepient_event *request)
{
    char line[LINE_SIZE];
    size_t length = read_until(STDIN_FILENO, "\n", -1, line);
    text_trim(line);
    if (*line)
        seepient_event_answer(request, line);
    return length;
}

static void on_login(seepient_event *request, void *user)
{
    porch *self = user;
    int port = port_of(string_at(seepient_event_data(request), "redirectUri"));
    if (port != self->port) {
        close_porch(self);
        *self = port ? open_porch(port) : (porch){-1};
    }
    fputs("Open this address in a browser, and sign in:\n\n  ", stderr);
    put_safe(stderr, seepient_event_text(request));
    fputs("\n\nIf the browser ends on a page that does not load, paste that page's address here.\n",
          stderr);
    struct pollfd ways[] = {{self->listener, POLLIN}, {STDIN_FILENO, POLLIN}};
    while (seepient_event_is_open(request) && !signals_caught()) {
        if (ways[0].fd < 0 && ways[1].fd < 0)
            seepient_event_fail(request, "no address was pasted, and the redirect URI is not at a "
                                         "free port of 127.0.0.1");
        else if (poll(ways, 2, CHECK_MS) <= 0)
            continue;
        else if (ways[0].revents)
            take_visit(self->listener, request);
        else if (!take_paste(request))
            ways[1].fd = -1;
    }
}

/* Gives the file's mcpLogin a redirect URI. */
static seepient_error *set_redirect(cli_call *call, const seepient_value *given, int port)
{
    char *name = text_quote(string_at(given, "clientName"));
    char *url = text_quote(string_at(given, "clientMetadataUrl"));
    char *json = text_format("{\"clientName\":%s,\"clientMetadataUrl\":%s,"
                             "\"redirectUri\":\"http://127.0.0.1:%d/callback\"}",
                             name, url, port);
    free(url);
    free(name);
    return set_option(call, "mcpLogin", json);
}

static seepient_error *log_in(cli_call *call)
{
    const seepient_value *given = seepient_value_get(call->file, "mcpLogin");
    seepient_error *error = mcp_prepare(call);
    if (error)
        return error;
    porch door = open_porch(0);
    if (!string_at(given, "redirectUri"))
        error = door.port
                    ? set_redirect(call, given, door.port)
                    : error_format(SEEPIENT_IO_ERROR, "There is no free port on 127.0.0.1. "
                                                      "Set mcpLogin.redirectUri in --options.");
    seepient_options_on(call->options, SEEPIENT_REQUEST_LOGIN, on_login, &door, NULL);
    if (!error && seepient_mcp_login(call->options, call->operands[0], &error) == SEEPIENT_OK)
        fputs("Signed in.\n", stderr);
    close_porch(&door);
    return error;
}

static seepient_error *log_out(cli_call *call)
{
    seepient_error *error = mcp_prepare(call);
    if (!error)
        seepient_mcp_logout(call->options, call->operands[0], &error);
    return error;
}

const cli_command mcp_login_command = {
    .name = "mcp login",
    .operands = "SERVER",
    .flags = TAKES(MCP),
    .summary = "Sign in to an MCP server, with a browser",
    .details = "It prints an address to open, and waits for the redirect, or for you to paste it.",
    .saves = true,
    .run = log_in,
};

const cli_command mcp_logout_command = {
    .name = "mcp logout",
    .operands = "SERVER",
    .flags = TAKES(MCP),
    .summary = "Remove an MCP server's stored tokens",
    .saves = true,
    .run = log_out,
};
