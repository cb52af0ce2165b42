#include "io/dns.h"

#include "io/address.h"
#include "io/workers.h"

#include <netdb.h>

enum { KEEP_MS = 60 * 1000, RESOLVER_THREADS = 4 };

struct sp_dns {
    sp_loop *loop;
    sp_workers *workers;
    sp_list entries;
};

typedef struct sp_dns_entry {
    sp_dns *dns; /* NULL if that was freed before the answer was heard */
    sp_link link;
    sp_work work;
    sp_list waiting;
    bool resolving, all_public;
    int64_t expires_at;
    sp_buf addresses;
    char host[];
} dns_entry;

sp_dns *sp_dns_new(sp_loop *loop)
{
    sp_dns *dns = malloc(sizeof *dns);
    sp_workers *workers = dns ? sp_workers_new(loop, "seepient-dns", RESOLVER_THREADS) : NULL;
    if (!workers) {
        free(dns);
        return NULL;
    }
    *dns = (sp_dns){.loop = loop, .workers = workers};
    return dns;
}

static void free_entry(dns_entry *entry)
{
    if (entry->dns)
        sp_list_remove(&entry->dns->entries, &entry->link);
    sp_buf_free(&entry->addresses);
    free(entry);
}

static sp_error *resolve(sp_work *work)
{
    dns_entry *entry = SP_OWNER(work, dns_entry, work);
    struct addrinfo *found;
    int failure =
        getaddrinfo(entry->host, NULL, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (failure)
        return sp_error_retryable(
            sp_error_new(SEEPIENT_IO_ERROR,
                         "the name %s was not found (%s); check it and the network", entry->host,
                         gai_strerror(failure)),
            true);

    entry->all_public = true;
    for (const struct addrinfo *each = found; each; each = each->ai_next) {
        char text[NI_MAXHOST];
        if (getnameinfo(each->ai_addr, each->ai_addrlen, text, sizeof text, NULL, 0,
                        NI_NUMERICHOST))
            continue;
        entry->all_public &= sp_address_is_public(each->ai_addr);
        sp_buf_format(&entry->addresses, each->ai_family == AF_INET6 ? "%s[%s]" : "%s%s",
                      entry->addresses.length ? "," : "", text);
    }
    freeaddrinfo(found);
    return sp_error_if_failed(entry->addresses.failed);
}

static void answer(const dns_entry *entry, sp_lookup *lookup, const sp_error *error)
{
    sp_addresses addresses = {sp_buf_string(&entry->addresses), entry->all_public};
    lookup->entry = NULL;
    lookup->done(lookup, error ? NULL : &addresses, error);
}

static void on_resolved(sp_work *work, sp_error *error)
{
    dns_entry *entry = SP_OWNER(work, dns_entry, work);
    for (sp_link *link; (link = sp_list_shift(&entry->waiting));)
        answer(entry, SP_OWNER(link, sp_lookup, link), error);
    entry->resolving = false;
    if (error || !entry->dns)
        free_entry(entry);
    else
        entry->expires_at = sp_loop_now(entry->dns->loop) + KEEP_MS;
    sp_error_free(error);
}

/* Also drops what has expired. */
static dns_entry *find_entry(sp_dns *dns, const char *host)
{
    SP_LIST_EACH (link, &dns->entries) {
        dns_entry *entry = SP_OWNER(link, dns_entry, link);
        if (!entry->resolving && entry->expires_at <= sp_loop_now(dns->loop))
            free_entry(entry);
        else if (sp_equal(entry->host, host))
            return entry;
    }
    return NULL;
}

static dns_entry *start_entry(sp_dns *dns, const char *host)
{
    size_t size = strlen(host) + 1;
    dns_entry *entry = calloc(1, sizeof *entry + size);
    if (!entry)
        return NULL;
    memcpy(entry->host, host, size);
    entry->dns = dns;
    entry->resolving = true;
    entry->work = (sp_work){.perform = resolve, .done = on_resolved};
    sp_list_append(&dns->entries, &entry->link);
    sp_workers_submit(dns->workers, &entry->work);
    return entry;
}

void sp_dns_resolve(sp_dns *dns, const char *host, sp_lookup *lookup)
{
    dns_entry *entry = find_entry(dns, host);
    if (!entry && !(entry = start_entry(dns, host))) {
        lookup->done(lookup, NULL, sp_error_no_memory());
    } else if (entry->resolving) {
        lookup->entry = entry;
        sp_list_append(&entry->waiting, &lookup->link);
    } else {
        answer(entry, lookup, NULL);
    }
}

void sp_dns_cancel(sp_lookup *lookup)
{
    if (lookup->entry)
        sp_list_remove(&lookup->entry->waiting, &lookup->link);
    lookup->entry = NULL;
}

void sp_dns_free(sp_dns *dns)
{
    if (!dns)
        return;
    for (sp_link *link; (link = sp_list_shift(&dns->entries));) {
        dns_entry *entry = SP_OWNER(link, dns_entry, link);
        entry->dns = NULL;
        if (!entry->resolving)
            free_entry(entry);
    }
    sp_workers_abandon(dns->workers);
    free(dns);
}
