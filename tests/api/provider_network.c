/* HTTPS, proxies and HTTP/2, which needs the programs nghttpx and openssl. */
#include "asking.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static struct sockaddr_in loopback(int port)
{
    return (struct sockaddr_in){AF_INET, htons((uint16_t)port), {htonl(INADDR_LOOPBACK)}};
}

static int listen_anywhere(int *port)
{
    struct sockaddr_in address = loopback(0);
    socklen_t size = sizeof address;
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    assert_int_equal(bind(fd, (struct sockaddr *)&address, size), 0);
    assert_int_equal(listen(fd, 8), 0);
    assert_int_equal(getsockname(fd, (struct sockaddr *)&address, &size), 0);
    *port = ntohs(address.sin_port);
    return fd;
}

static int connect_to(int port)
{
    struct sockaddr_in address = loopback(port);
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (connect(fd, (struct sockaddr *)&address, sizeof address) == 0)
        return fd;
    close(fd);
    return -1;
}

static seepient_options *trusting(seepient_options *options, const char *ca_file)
{
    return with(options, format("'network':{'caFile':'%s'}", ca_file));
}

TEST(https_needs_an_authority_that_signed_the_certificate)
{
    test_server *server = server_start_tls();
    const char *refused = ask(options_for(server));
    assert_at(refused, "error.code", "PROVIDER_ERROR");
    assert_at(refused, "error.retryable", "false");
    assert_contains(at(refused, "error.message"), "network.caFile");

    model_says(server, "Secure.");
    assert_at(ask(trusting(options_for(server), server_ca_file(server))), "text", "Secure.");
    /* One run's trust does not pass to the next through the connection that they could share. */
    assert_at(ask(options_for(server)), "error.code", "PROVIDER_ERROR");
    assert_int_equal(server_count(server, SERVER_REQUESTS), 1);
    server_stop(server);
}

TEST(the_authorities_are_read_once_for_a_runtime)
{
    test_server *server = server_start_tls();
    const char *directory = temp_dir();
    write_text(directory, "ca.pem", read_bytes(server_ca_file(server), NULL));
    for (int i = 0; i < 3; i++) {
        server_reply reply = model_reply(&(model_turn){.text = "Secure."});
        reply.close = true;
        server_queue(server, reply);
        assert_at(ask(trusting(options_for(server), format("%s/ca.pem", directory))), "text",
                  "Secure.");
        write_text(directory, "ca.pem", "no longer a certificate");
    }
    assert_int_equal(server_count(server, SERVER_CONNECTIONS), 3);
    server_stop(server);
}

/* A proxy for one CONNECT, which it joins to the test's server. */
typedef struct {
    int listener, server_port;
    char request[1024];
} tunnel;

static void *serve_tunnel(void *argument)
{
    static const char accepted[] = "HTTP/1.1 200 OK\r\n\r\n";
    tunnel *proxy = argument;
    struct pollfd ends[] = {{accept(proxy->listener, NULL, NULL), POLLIN},
                            {connect_to(proxy->server_port), POLLIN}};
    bool open = read(ends[0].fd, proxy->request, sizeof proxy->request - 1) > 0 &&
                send(ends[0].fd, accepted, strlen(accepted), MSG_NOSIGNAL) > 0;
    while (open && poll(ends, 2, -1) > 0) {
        char bytes[4096];
        int from = !ends[0].revents;
        ssize_t length = read(ends[from].fd, bytes, sizeof bytes);
        open = length > 0 && send(ends[!from].fd, bytes, (size_t)length, MSG_NOSIGNAL) == length;
    }
    close(ends[0].fd);
    close(ends[1].fd);
    return NULL;
}

TEST(a_proxy_is_used_if_the_options_name_it_and_sees_no_key)
{
    test_server *server = server_start_tls();
    int port;
    tunnel proxy = {listen_anywhere(&port), server_port(server)};
    pthread_t thread;
    pthread_create(&thread, NULL, serve_tunnel, &proxy);
    model_says(server, "Through.");
    const char *result =
        ask(with(options_for(server), format("'apiKey':'sk-0123456789','network':{'caFile':'%s',"
                                             "'proxy':'http://127.0.0.1:%d'}",
                                             server_ca_file(server), port)));
    assert_at(result, "text", "Through.");
    server_stop(server);
    shutdown(proxy.listener, SHUT_RDWR);
    pthread_join(thread, NULL);
    close(proxy.listener);
    assert_contains(proxy.request, format("CONNECT 127.0.0.1:%d ", proxy.server_port));
    assert_lacks(proxy.request, "sk-0123456789");
}

/* Its output goes to a file in `directory`. 0 if it is not installed. */
static pid_t spawn(const char *directory, const char *const *argv)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, 2, format("%s/errors", directory),
                                     O_WRONLY | O_CREAT | O_APPEND, 0600);
    pid_t pid;
    int failure = posix_spawnp(&pid, argv[0], &actions, NULL, (char *const *)argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    return failure ? 0 : pid;
}

static pid_t front_pid;

TEST(running_out_of_descriptors_is_not_blamed_on_the_server)
{
    test_server *first = server_start(), *second = server_start();
    model_says(first, "The runtime is up.");
    assert_at(ask(options_for(first)), "finishReason", "stop");

    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_NOFILE, &usual), 0);
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &(struct rlimit){3, usual.rlim_max}), 0);
    const char *refused = ask(options_for(second));
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &usual), 0);
    assert_contains(at(refused, "error.message"), "raise `ulimit -n`");
    server_stop(first);
    server_stop(second);
}

/* Starts nghttpx before the server, with the certificate cert.pem, and gives its port. */
static int start_front(const test_server *server, const char *directory)
{
    const char *key = format("%s/key.pem", directory);
    const char *certificate = format("%s/cert.pem", directory);
    pid_t maker =
        spawn(directory, (const char *[]){"openssl", "req", "-x509", "-nodes", "-newkey", "ec",
                                          "-pkeyopt", "ec_paramgen_curve:P-256", "-subj",
                                          "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1",
                                          "-keyout", key, "-out", certificate, NULL});
    int port;
    close(listen_anywhere(&port));
    if (maker && waitpid(maker, NULL, 0) == maker)
        front_pid =
            spawn(directory,
                  (const char *[]){"/usr/sbin/nghttpx", "--conf=/dev/null", "--single-process",
                                   "--no-ocsp", "--add-forwarded=for", "--forwarded-for=obfuscated",
                                   format("--frontend=127.0.0.1,%d", port),
                                   format("--backend=127.0.0.1,%d", server_port(server)), key,
                                   certificate, NULL});
    if (!front_pid)
        skip_test("nghttpx is missing");
    int fd;
    while ((fd = connect_to(port)) < 0) {
        if (waitpid(front_pid, NULL, WNOHANG)) {
            front_pid = 0;
            fail_msg("nghttpx stopped: %s", read_text(directory, "errors"));
        }
        poll(NULL, 0, 10);
    }
    close(fd);
    return port;
}

static int stop_front(void **state)
{
    (void)state;
    if (front_pid && kill(front_pid, SIGKILL) == 0)
        waitpid(front_pid, NULL, 0);
    front_pid = 0;
    return 0;
}

/* Starts runs through an HTTP/2 front, and waits until all are held. Returns their options. */
static seepient_options *hold_streams_open(test_server *server, seepient_queue *queue,
                                           seepient_run **runs, int count)
{
    const char *directory = temp_dir();
    seepient_options *options =
        trusting(options_of(format("'baseUrl':'https://127.0.0.1:%d/v1','model':'m'",
                                   start_front(server, directory))),
                 format("%s/cert.pem", directory));
    for (int i = 0; i < count; i++)
        model_answers(server, .text = "Shared.", .send.stall = SERVER_HOLD);
    for (int i = 0; i < count; i++)
        runs[i] = start(options, queue);
    server_wait(server, SERVER_REQUESTS, count);
    return options;
}

TEST(runs_share_one_http2_connection_and_an_abort_resets_only_its_stream)
{
    enum { RUNS = 20 };
    test_server *server = server_start();
    seepient_queue *queue = seepient_queue_new();
    seepient_run *runs[RUNS];
    seepient_options *options = hold_streams_open(server, queue, runs, RUNS);
    seepient_run_abort(runs[0]);
    assert_at(await_event(queue, SEEPIENT_EVENT_DONE), "finishReason", "aborted");
    server_release(server);
    for (int i = 1; i < RUNS; i++)
        assert_at(await_event(queue, SEEPIENT_EVENT_DONE), "finishReason", "stop");

    /* nghttpx makes up a name for each connection that it accepts. */
    const char *connection = server_header(server_request_at(server, 0), "Forwarded");
    assert_contains(connection, "for=_");
    for (int i = 0; i < RUNS; i++) {
        assert_contains(server_header(server_request_at(server, i), "Via"), "2 nghttpx");
        assert_string_equal(server_header(server_request_at(server, i), "Forwarded"), connection);
    }
    free_runs(runs, RUNS);
    seepient_queue_free(queue);
    seepient_options_free(options);
    server_stop(server);
}

/* nghttpx takes 100 streams on a connection, as most servers do. */
TEST(streams_past_one_http2_connection_fill_the_next)
{
    enum { RUNS = 250 };
    test_server *server = server_start();
    seepient_queue *queue = seepient_queue_new();
    seepient_run *runs[RUNS];
    seepient_options *options = hold_streams_open(server, queue, runs, RUNS);
    server_release(server);

    const char *connections = "";
    int count = 0;
    for (int i = 0; i < RUNS; i++) {
        assert_at(await_event(queue, SEEPIENT_EVENT_DONE), "finishReason", "stop");
        const char *connection = server_header(server_request_at(server, i), "Forwarded");
        if (!strstr(connections, connection)) {
            connections = format("%s %s", connections, connection);
            count++;
        }
    }
    assert_int_equal(count, 3);
    free_runs(runs, RUNS);
    seepient_queue_free(queue);
    seepient_options_free(options);
    server_stop(server);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(https_needs_an_authority_that_signed_the_certificate),
        cmocka_unit_test(the_authorities_are_read_once_for_a_runtime),
        cmocka_unit_test(a_proxy_is_used_if_the_options_name_it_and_sees_no_key),
        cmocka_unit_test(running_out_of_descriptors_is_not_blamed_on_the_server),
        cmocka_unit_test_teardown(
            runs_share_one_http2_connection_and_an_abort_resets_only_its_stream, stop_front),
        cmocka_unit_test_teardown(streams_past_one_http2_connection_fill_the_next, stop_front),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
