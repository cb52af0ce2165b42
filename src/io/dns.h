/* Host names, resolved on workers and kept for a minute. Aborting a transfer that curl is resolving
 * for can block, so curl is only ever given addresses. */
#ifndef SP_IO_DNS_H
#define SP_IO_DNS_H

#include "io/loop.h"

typedef struct sp_dns sp_dns;

typedef struct {
    const char *list; /* with commas between, as CURLOPT_RESOLVE takes them */
    bool all_public;
} sp_addresses;

typedef struct sp_lookup {
    /* Gets one or the other, borrowed. It may be called before sp_dns_resolve() returns. */
    void (*done)(struct sp_lookup *lookup, const sp_addresses *addresses, const sp_error *error);
    struct sp_dns_entry *entry;
    sp_link link;
} sp_lookup;

sp_dns *sp_dns_new(sp_loop *loop);
void sp_dns_resolve(sp_dns *dns, const char *host, sp_lookup *lookup);

/* Does nothing if the look-up is not waiting. */
void sp_dns_cancel(sp_lookup *lookup);

/* No look-up may be waiting. A resolver that stalls is left to end in the background. */
void sp_dns_free(sp_dns *dns);

#endif
