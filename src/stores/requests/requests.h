/* Stores whose methods are requests to the host, for hosts that would rather not be called. */
#ifndef SP_STORES_REQUESTS_REQUESTS_H
#define SP_STORES_REQUESTS_REQUESTS_H

#include "io/queue.h"
#include "stores/store.h"

/* NULL if memory runs out. */
seepient_store *sp_store_new_requests(sp_store_kind kind, sp_queue *queue, uint64_t tag);

#endif
