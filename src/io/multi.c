#include "io/multi.h"

/* curl's default follows the number of transfers, so it closes most of them after a burst. */
enum { KEPT_CONNECTIONS = 64, KEPT_BY_ANNEX = 4 };

/*
 * For each transfer, curl walks all of a handle's connections. And once an HTTP/2 connection is
 * full, which is commonly at 100 streams, it opens one for each further stream. So transfers past
 * that many go to annexes, which are more handles. Each must read the authorities, so it lingers.
 */
enum { MOST_TRANSFERS = 100, ANNEX_LINGERS_MS = 30000 };

struct sp_multi {
    sp_loop *loop;
    CURLM *curl;
    sp_timer *timer;
    sp_task kick;
    long transfers;
    CURL *unwatched; /* for want of memory */
    void (*finished)(CURL *easy, CURLcode code);

    sp_list annexes;

    sp_multi *main; /* from here on, only an annex's */
    sp_link link;
    sp_timer *disuse;
};

static void drive(sp_multi *multi, curl_socket_t fd, int events)
{
    int left;
    curl_multi_socket_action(multi->curl, fd, events, &left);
    for (const CURLMsg *message; (message = curl_multi_info_read(multi->curl, &left));)
        multi->finished(message->easy_handle, message->data.result);
    if (multi->unwatched)
        multi->finished(multi->unwatched, CURLE_OUT_OF_MEMORY);
}

static void on_ready(void *multi, int fd, int events)
{
    drive(multi, fd,
          (events & SP_READABLE ? CURL_CSELECT_IN : 0) |
              (events & SP_WRITABLE ? CURL_CSELECT_OUT : 0) |
              (events & SP_BROKEN ? CURL_CSELECT_ERR : 0));
}

static void on_timer(void *multi)
{
    drive(multi, CURL_SOCKET_TIMEOUT, 0);
}

static void on_kick(sp_task *task)
{
    on_timer(SP_OWNER(task, sp_multi, kick));
}

static int watch_socket(CURL *easy, curl_socket_t fd, int what, void *context, void *watch)
{
    sp_multi *multi = context;
    if (what == CURL_POLL_REMOVE) {
        sp_watch_free(watch);
        return 0;
    }
    if (!watch && (watch = sp_watch_new(multi->loop, fd, on_ready, multi)))
        curl_multi_assign(multi->curl, fd, watch);
    if (watch)
        sp_watch_start(watch, (what & CURL_POLL_IN ? SP_READABLE : 0) |
                                  (what & CURL_POLL_OUT ? SP_WRITABLE : 0));
    else /* Returning a failure would end every transfer. */
        multi->unwatched = easy;
    return 0;
}

static int set_timer(CURLM *curl, long delay_ms, void *context)
{
    sp_multi *multi = context;
    (void)curl;
    if (delay_ms < 0)
        sp_timer_stop(multi->timer);
    else
        sp_timer_start(multi->timer, delay_ms);
    return 0;
}

sp_multi *sp_multi_new(sp_loop *loop, void (*finished)(CURL *easy, CURLcode code))
{
    sp_multi *multi = malloc(sizeof *multi);
    if (!multi)
        return NULL;
    *multi = (sp_multi){.loop = loop, .kick.run = on_kick, .finished = finished};
    multi->curl = curl_multi_init();
    multi->timer = sp_timer_new(loop, on_timer, multi);
    if (!multi->curl || !multi->timer) {
        sp_multi_free(multi);
        return NULL;
    }
    curl_multi_setopt(multi->curl, CURLMOPT_SOCKETFUNCTION, watch_socket);
    curl_multi_setopt(multi->curl, CURLMOPT_SOCKETDATA, multi);
    curl_multi_setopt(multi->curl, CURLMOPT_TIMERFUNCTION, set_timer);
    curl_multi_setopt(multi->curl, CURLMOPT_TIMERDATA, multi);
    return multi;
}

static void count_transfers(sp_multi *multi, long change)
{
    multi->transfers += change;
    long kept = multi->main ? KEPT_BY_ANNEX : KEPT_CONNECTIONS;
    curl_multi_setopt(multi->curl, CURLMOPT_MAXCONNECTS, 2 * multi->transfers + kept);
    if (multi->main && !multi->transfers)
        sp_timer_start(multi->disuse, ANNEX_LINGERS_MS);
}

static void on_disuse(void *context)
{
    sp_multi *annex = context;
    if (annex->transfers)
        return;
    sp_list_remove(&annex->main->annexes, &annex->link);
    sp_multi_free(annex);
}

static sp_multi *find_room(sp_multi *multi)
{
    if (multi->transfers < MOST_TRANSFERS)
        return multi;
    for (sp_link *link = multi->annexes.first; link; link = link->next)
        if (SP_OWNER(link, sp_multi, link)->transfers < MOST_TRANSFERS)
            return SP_OWNER(link, sp_multi, link);

    sp_multi *annex = sp_multi_new(multi->loop, multi->finished);
    if (!annex || !(annex->disuse = sp_timer_new(multi->loop, on_disuse, annex))) {
        sp_multi_free(annex);
        return NULL;
    }
    annex->main = multi;
    sp_list_append(&multi->annexes, &annex->link);
    return annex;
}

long sp_multi_count(const sp_multi *multi)
{
    return multi->transfers;
}

sp_multi *sp_multi_add(sp_multi *pool, CURL *easy)
{
    sp_multi *multi = find_room(pool);
    if (!multi || curl_multi_add_handle(multi->curl, easy))
        return NULL;
    count_transfers(multi, 1);
    /* The request goes out in this turn of the loop, not after a timer in the next. */
    sp_loop_defer(multi->loop, &multi->kick);
    return multi;
}

void sp_multi_remove(sp_multi *multi, CURL *easy)
{
    curl_multi_remove_handle(multi->curl, easy);
    count_transfers(multi, -1);
    if (multi->unwatched == easy)
        multi->unwatched = NULL;
}

void sp_multi_free(sp_multi *multi)
{
    if (!multi)
        return;
    for (sp_link *link; (link = sp_list_shift(&multi->annexes));)
        sp_multi_free(SP_OWNER(link, sp_multi, link));
    curl_multi_cleanup(multi->curl);
    sp_timer_free(multi->disuse);
    sp_loop_undefer(multi->loop, &multi->kick);
    sp_timer_free(multi->timer);
    free(multi);
}
