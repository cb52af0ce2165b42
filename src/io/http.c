#include "io/http.h"

#include "base/header.h"
#include "io/address.h"
#include "io/authorities.h"
#include "io/dns.h"
#include "io/multi.h"

#include <errno.h>

enum { SPARE_TRANSFERS = 16 };

/* curl's buffer for receiving is most of what an idle stream costs, which counts in a crowd. */
enum { CROWD = 64, CROWDED_BUFFER_SIZE = 2048 };

/* curl waits for the socket after each buffer that it sends, and a long history fills many. */
enum { LARGEST_SEND_BUFFER = 256 * 1024 };

struct sp_http {
    sp_loop *loop;
    sp_dns *dns;
    /* A reused connection skips the address check, so public-only traffic has its own pool. */
    sp_multi *anywhere, *public_only;
    sp_list spare;
    size_t spare_count;
};

struct sp_transfer {
    sp_http *http;
    CURL *easy;
    sp_timer *deadline;
    sp_link link;

    sp_http_request request;
    sp_lookup lookup;
    sp_multi *multi; /* once it is in one */
    struct curl_slist *headers, *pinned;
    int64_t started_at, heard_at;
    bool lacks_descriptor, sent, heard;
    sp_error *error;
};

const sp_shape sp_network_shape = {
    .fields = (const sp_field[]){SP_FIELD("proxy", STRING, sp_network, proxy),
                                 SP_FIELD("caFile", STRING, sp_network, ca_file),
                                 {0}},
    .size = sizeof(sp_network),
};

static void destroy(sp_transfer *transfer)
{
    curl_easy_cleanup(transfer->easy);
    sp_timer_free(transfer->deadline);
    free(transfer);
}

static void detach(sp_transfer *transfer)
{
    sp_dns_cancel(&transfer->lookup);
    sp_timer_stop(transfer->deadline);
    if (transfer->multi)
        sp_multi_remove(transfer->multi, transfer->easy);
    transfer->multi = NULL;
}

static void recycle(sp_transfer *transfer)
{
    sp_http *http = transfer->http;
    curl_slist_free_all(transfer->headers);
    curl_slist_free_all(transfer->pinned);
    sp_error_free(transfer->error);
    if (http->spare_count == SPARE_TRANSFERS) {
        destroy(transfer);
        return;
    }
    curl_easy_reset(transfer->easy);
    *transfer = (sp_transfer){.http = http, .easy = transfer->easy, .deadline = transfer->deadline};
    sp_list_append(&http->spare, &transfer->link);
    http->spare_count++;
}

static void finish(sp_transfer *transfer, sp_error *error)
{
    detach(transfer);
    transfer->request.on_done(transfer->request.context, transfer, error);
    recycle(transfer);
}

static sp_error *describe(const sp_transfer *transfer, CURLcode code)
{
    const char *remedy = "try again";
    bool retryable = true;
    switch (code) {
    case CURLE_OK:
    case CURLE_OUT_OF_MEMORY:
        return sp_error_if_failed(code);
    case CURLE_COULDNT_CONNECT:
    case CURLE_OPERATION_TIMEDOUT:
        remedy = transfer->lacks_descriptor
                     ? "no descriptor is left, so raise `ulimit -n` or start fewer runs at once"
                     : "check that the server is running there";
        break;
    case CURLE_COULDNT_RESOLVE_PROXY:
    case CURLE_PROXY:
        remedy = "check network.proxy";
        break;
    case CURLE_SSL_CONNECT_ERROR:
        remedy = "check that the server speaks HTTPS on that port";
        break;
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CACERT_BADFILE:
        remedy = "set network.caFile to a PEM file with the authority that signed its certificate";
        retryable = false;
        break;
    default:
        break;
    }
    return sp_error_retryable(
        sp_error_new(SEEPIENT_IO_ERROR, "the connection to %s failed (%s); %s",
                     transfer->request.url->origin, curl_easy_strerror(code), remedy),
        retryable);
}

static void on_finished(CURL *easy, CURLcode code)
{
    char *private;
    curl_easy_getinfo(easy, CURLINFO_PRIVATE, &private);
    sp_transfer *transfer = (void *)private;
    finish(transfer, transfer->error ? sp_error_retain(transfer->error) : describe(transfer, code));
}

/* When the transfer is overdue, if nothing more is heard. */
static int64_t due_at(const sp_transfer *transfer)
{
    const sp_http_request *request = &transfer->request;
    int64_t quiet_ms = transfer->heard ? request->silence_ms : request->first_byte_ms;
    return SP_MIN(quiet_ms ? transfer->heard_at + quiet_ms : INT64_MAX,
                  request->total_ms ? transfer->started_at + request->total_ms : INT64_MAX);
}

static void arm_deadline(sp_transfer *transfer)
{
    sp_timer_start(transfer->deadline, due_at(transfer) - sp_loop_now(transfer->http->loop));
}

/* The timer is not moved for each read, so it may fire early. */
static void on_deadline(void *context)
{
    sp_transfer *transfer = context;
    const sp_http_request *request = &transfer->request;
    int64_t now = sp_loop_now(transfer->http->loop);
    if (transfer->error) {
        finish(transfer, sp_error_retain(transfer->error));
    } else if (now < due_at(transfer)) {
        arm_deadline(transfer);
    } else {
        bool whole = request->total_ms && now >= transfer->started_at + request->total_ms;
        const char *what = whole             ? "did not finish within"
                           : transfer->heard ? "went silent for"
                                             : "did not begin to answer within";
        int64_t limit = due_at(transfer) - (whole ? transfer->started_at : transfer->heard_at);
        sp_error *error =
            sp_error_new(SEEPIENT_IO_ERROR, "%s %s %lld ms; try again, or raise the timeout",
                         request->url->origin, what, (long long)limit);
        finish(transfer, sp_error_retryable(error, true));
    }
}

/* Reports the error from the timer, since the caller may still be inside sp_http_start(). */
static void fail_soon(sp_transfer *transfer, sp_error *error)
{
    transfer->error = error;
    sp_timer_start(transfer->deadline, 0);
}

static size_t on_body(char *bytes, size_t one, size_t length, void *context)
{
    sp_transfer *transfer = context;
    transfer->heard_at = sp_loop_now(transfer->http->loop);
    if (!transfer->heard) {
        transfer->heard = true;
        arm_deadline(transfer);
    }
    if (!transfer->error)
        transfer->error = transfer->request.on_data(transfer->request.context, transfer,
                                                    (sp_text){bytes, one * length});
    return transfer->error ? 0 : one * length;
}

static bool has_proxy(const sp_http_request *request)
{
    return request->network && request->network->proxy && *request->network->proxy;
}

static bool is_guarded(const sp_http_request *request)
{
    return request->public_only && !has_proxy(request);
}

static curl_socket_t open_socket(void *context, curlsocktype purpose, struct curl_sockaddr *to)
{
    sp_transfer *transfer = context;
    (void)purpose;
    if (is_guarded(&transfer->request) && !sp_address_is_public(&to->addr))
        return CURL_SOCKET_BAD;
    int fd = socket(to->family, to->socktype | SOCK_CLOEXEC, to->protocol);
    transfer->lacks_descriptor = fd < 0 && (errno == EMFILE || errno == ENFILE);
    return fd;
}

static int on_connected(void *context, char *peer, char *local, int peer_port, int local_port)
{
    sp_transfer *transfer = context;
    (void)peer, (void)local, (void)peer_port, (void)local_port;
    bool again = transfer->sent;
    transfer->sent = true;
    return again && transfer->request.at_most_once ? CURL_PREREQFUNC_ABORT : CURL_PREREQFUNC_OK;
}

static bool append_line(struct curl_slist **lines, const char *line)
{
    struct curl_slist *longer = curl_slist_append(*lines, line);
    if (longer)
        *lines = longer;
    return longer;
}

bool sp_network_apply(const sp_network *network, void *easy)
{
    sp_network given = network ? *network : (sp_network){0};
    const char *system = sp_authorities_elsewhere();
    const char *ca_file = given.ca_file ? given.ca_file : system;
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    /* With a directory of authorities as well, curl would read the bundle for each connection. */
    curl_easy_setopt(easy, CURLOPT_CAPATH, NULL);
    return !curl_easy_setopt(easy, CURLOPT_PROXY, sp_text_of(given.proxy).data) &&
           !curl_easy_setopt(easy, CURLOPT_NOPROXY, "") &&
           (!system || !curl_easy_setopt(easy, CURLOPT_PROXY_CAINFO, system)) &&
           (!ca_file || !curl_easy_setopt(easy, CURLOPT_CAINFO, ca_file));
}

/* Options that copy a string can fail. */
static bool set_target(sp_transfer *transfer)
{
    const sp_http_request *request = &transfer->request;
    bool usual_method = sp_equal(request->method, request->body.data ? "POST" : "GET");
    CURL *easy = transfer->easy;

    bool ok = append_line(&transfer->headers, "Expect:");
    for (size_t i = 0; i < request->headers.count; i++)
        ok = ok && append_line(&transfer->headers, request->headers.items[i]);
    return ok && !curl_easy_setopt(easy, CURLOPT_HTTPHEADER, transfer->headers) &&
           !curl_easy_setopt(easy, CURLOPT_URL, request->url->url) &&
           sp_network_apply(request->network, easy) &&
           (usual_method || !curl_easy_setopt(easy, CURLOPT_CUSTOMREQUEST, request->method)) &&
           (!request->decompress || !curl_easy_setopt(easy, CURLOPT_ACCEPT_ENCODING, ""));
}

static void set_behaviour(sp_transfer *transfer)
{
    const sp_http_request *request = &transfer->request;
    CURL *easy = transfer->easy;
    curl_easy_setopt(easy, CURLOPT_PRIVATE, transfer);
    curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT_MS, (long)request->connect_ms);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, transfer);
    curl_easy_setopt(easy, CURLOPT_OPENSOCKETFUNCTION, open_socket);
    curl_easy_setopt(easy, CURLOPT_OPENSOCKETDATA, transfer);
    curl_easy_setopt(easy, CURLOPT_PREREQFUNCTION, on_connected);
    curl_easy_setopt(easy, CURLOPT_PREREQDATA, transfer);
    /* An idle connection may have died unnoticed, and there will be no second try. */
    curl_easy_setopt(easy, CURLOPT_FRESH_CONNECT, (long)request->at_most_once);
    /* Or each such request would leave one more connection idle. */
    curl_easy_setopt(easy, CURLOPT_FORBID_REUSE, (long)request->at_most_once);
    curl_easy_setopt(easy, CURLOPT_NOBODY, (long)sp_equal(request->method, "HEAD"));
    /* Wait to see whether a connection being made can multiplex, rather than open another. */
    curl_easy_setopt(easy, CURLOPT_PIPEWAIT, (long)!strncmp(request->url->origin, "https", 5));
    if (request->body.data) {
        curl_easy_setopt(easy, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)request->body.length);
        curl_easy_setopt(easy, CURLOPT_POSTFIELDS, request->body.data);
        curl_easy_setopt(easy, CURLOPT_UPLOAD_BUFFERSIZE,
                         (long)SP_MIN(request->body.length + SP_KIB, LARGEST_SEND_BUFFER));
    }
}

static void launch(sp_transfer *transfer)
{
    sp_http *http = transfer->http;
    sp_multi **pool = is_guarded(&transfer->request) ? &http->public_only : &http->anywhere;
    if (!*pool)
        *pool = sp_multi_new(http->loop, on_finished);
    set_behaviour(transfer);
    if (*pool && transfer->request.trickles && sp_multi_count(*pool) >= CROWD)
        curl_easy_setopt(transfer->easy, CURLOPT_BUFFERSIZE, (long)CROWDED_BUFFER_SIZE);
    if (!*pool || !set_target(transfer) || !(transfer->multi = sp_multi_add(*pool, transfer->easy)))
        fail_soon(transfer, sp_error_no_memory());
}

static void refuse_private(sp_transfer *transfer)
{
    fail_soon(transfer,
              sp_error_new(SEEPIENT_DENIED, "%s leads to a private address, which was not approved",
                           transfer->request.url->origin));
}

static bool pin(sp_transfer *transfer, const sp_addresses *addresses)
{
    const sp_url *url = transfer->request.url;
    sp_buf entry = {0};
    /* A model can name any number of hosts, and without a plus curl keeps each for ever. */
    sp_buf_format(&entry, "%s%s:%d:%s", transfer->request.public_only ? "+" : "", url->host,
                  url->port, addresses->list);
    bool ok = !entry.failed && append_line(&transfer->pinned, entry.data);
    sp_buf_free(&entry);
    return ok && !curl_easy_setopt(transfer->easy, CURLOPT_RESOLVE, transfer->pinned);
}

static void on_resolved(sp_lookup *lookup, const sp_addresses *addresses, const sp_error *error)
{
    sp_transfer *transfer = SP_OWNER(lookup, sp_transfer, lookup);
    if (error)
        fail_soon(transfer, sp_error_retain(error));
    else if (transfer->request.public_only && !addresses->all_public)
        refuse_private(transfer);
    else if (!pin(transfer, addresses))
        fail_soon(transfer, sp_error_no_memory());
    else
        launch(transfer);
}

static sp_transfer *obtain(sp_http *http)
{
    if (http->spare.first) {
        http->spare_count--;
        return SP_OWNER(sp_list_shift(&http->spare), sp_transfer, link);
    }
    sp_transfer *transfer = calloc(1, sizeof *transfer);
    if (!transfer)
        return NULL;
    transfer->http = http;
    transfer->easy = curl_easy_init();
    transfer->deadline = sp_timer_new(http->loop, on_deadline, transfer);
    if (transfer->easy && transfer->deadline)
        return transfer;
    destroy(transfer);
    return NULL;
}

sp_transfer *sp_http_start(sp_http *http, const sp_http_request *request)
{
    sp_transfer *transfer = obtain(http);
    if (!transfer)
        return NULL;
    transfer->request = *request;
    transfer->lookup.done = on_resolved;
    transfer->started_at = transfer->heard_at = sp_loop_now(http->loop);
    arm_deadline(transfer);

    sp_host_kind host = sp_host_classify(request->url->host);
    if (request->public_only && host == SP_HOST_PRIVATE)
        refuse_private(transfer);
    else if (host == SP_HOST_NAME && (request->public_only || !has_proxy(request)))
        sp_dns_resolve(http->dns, request->url->host, &transfer->lookup);
    else
        launch(transfer);
    return transfer;
}

void sp_transfer_cancel(sp_transfer *transfer)
{
    detach(transfer);
    recycle(transfer);
}

bool sp_transfer_was_sent(const sp_transfer *transfer)
{
    return transfer->sent;
}

int sp_transfer_status(sp_transfer *transfer)
{
    long status = 0;
    curl_easy_getinfo(transfer->easy, CURLINFO_RESPONSE_CODE, &status);
    return (int)status;
}

const char *sp_transfer_header(sp_transfer *transfer, const char *name)
{
    /* A recycled handle keeps the headers of its last response until it gets another. */
    struct curl_header *header;
    bool found = sp_transfer_status(transfer) &&
                 !curl_easy_header(transfer->easy, name, 0, CURLH_HEADER, -1, &header);
    return found ? header->value : NULL;
}

void sp_transfer_headers(sp_transfer *transfer,
                         void (*each)(void *context, const char *name, const char *value),
                         void *context)
{
    for (struct curl_header *header = NULL;
         (header = curl_easy_nextheader(transfer->easy, CURLH_HEADER, -1, header));)
        each(context, header->name, header->value);
}

sp_error *sp_http_header(sp_arena *arena, const char *name, const char *value, const char **line)
{
    sp_error *error = sp_header_check(name, value);
    if (error)
        return error;
    /* To curl, "Name:" means no such header, and "Name;" an empty one. */
    sp_buf text = {0};
    sp_buf_add(&text, name);
    sp_buf_add(&text, *value ? ": " : ";");
    sp_buf_add(&text, value);
    *line = sp_arena_adopt_secret(arena, &text).data;
    return sp_error_if_failed(arena->failed);
}

sp_http *sp_http_new(sp_loop *loop)
{
    /* Counted and thread-safe. It is never undone, since the host may use curl too. */
    if (curl_global_init(CURL_GLOBAL_DEFAULT))
        return NULL;
    sp_http *http = malloc(sizeof *http);
    sp_dns *dns = http ? sp_dns_new(loop) : NULL;
    if (!dns) {
        free(http);
        return NULL;
    }
    *http = (sp_http){.loop = loop, .dns = dns};
    return http;
}

void sp_http_free(sp_http *http)
{
    if (!http)
        return;
    for (sp_link *link; (link = sp_list_shift(&http->spare));)
        destroy(SP_OWNER(link, sp_transfer, link));
    sp_multi_free(http->anywhere);
    sp_multi_free(http->public_only);
    sp_dns_free(http->dns);
    free(http);
}
